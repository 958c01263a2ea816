package io.flusstiering.iceberg.write;

import static java.util.Objects.requireNonNull;

import io.flusstiering.arrow.KeyEncoder;
import io.flusstiering.iceberg.table.History;
import io.flusstiering.iceberg.table.LiveFiles;
import io.flusstiering.write.KeyIndex;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.apache.iceberg.DataFile;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;
import org.roaringbitmap.longlong.Roaring64NavigableMap;

/**
 * Knows where the rows of each key are, for one Fluss bucket.
 *
 * <p>It holds every live row of its files, and may hold dead ones too, since deleting those again
 * does no harm. So it needs no news of other engines' deletes, equality deletes included. If a key
 * has several rows, the next change of that key deletes them all.
 *
 * <p>A row's place is one number. Each file covers a range of places that is never used again, so
 * forgetting a file costs nothing.
 */
final class RowIndex implements AutoCloseable {
  private static final long PLACES_AT_A_TIME = 1L << 32;

  private final String id;
  private final KeyIndex newest;

  /** From a row's place to the place of another row of the same key. */
  private final KeyIndex older;

  private final NavigableMap<Long, DataFile> files = new TreeMap<>();

  /** By location, how many of a file's rows the index held when this round began. */
  private final Map<String, Long> rowsLeft = new HashMap<>();

  private Roaring64NavigableMap deleted = new Roaring64NavigableMap();
  private long unusedPlaces;
  private long snapshotId = History.NO_SNAPSHOT;

  /** The last round wrote these. If the table holds any of them, that round was committed. */
  private List<String> lastWritten = List.of();

  /** The last round took rows of these files out of the index. */
  private Set<String> lastDeletedFrom = Set.of();

  RowIndex(String id, Path tempDirectory) throws IOException {
    this.id = id;
    newest = new KeyIndex(tempDirectory);
    older = new KeyIndex(tempDirectory);
  }

  String id() {
    return id;
  }

  long bytes() {
    return newest.bytes() + older.bytes();
  }

  /** False after a rollback, which revives rows, or if little of the index is still of use. */
  boolean canCatchUp(LiveFiles live, List<DataFile> inScope) {
    long liveRows = inScope.stream().mapToLong(DataFile::recordCount).sum();
    return live.descendsFrom(snapshotId) && newest.size() + older.size() <= 2 * liveRows;
  }

  /** Forgets the files that have gone, and reads those that are new. */
  void catchUp(LiveFiles live, List<DataFile> inScope, StoredKeys keys) throws IOException {
    Map<String, DataFile> unknown = new LinkedHashMap<>();
    inScope.forEach(file -> unknown.put(file.location(), file));
    Set<String> stale = lastWritten.stream().anyMatch(live::contains) ? Set.of() : lastDeletedFrom;
    files
        .values()
        .removeIf(file -> stale.contains(file.location()) || !unknown.containsKey(file.location()));
    files.replaceAll((place, file) -> requireNonNull(unknown.remove(file.location())));
    rowsLeft
        .keySet()
        .retainAll(files.values().stream().map(DataFile::location).collect(Collectors.toSet()));
    for (DataFile file : unknown.values()) {
      long first = newPlaces();
      files.put(first, file);
      rowsLeft.put(file.location(), keys.read(file, (key, position) -> add(key, first + position)));
    }
    snapshotId = live.snapshotId();
  }

  private void add(KeyEncoder key, long place) throws IOException {
    long other = newest.put(key.bytes(), key.length(), place);
    while (other != KeyIndex.ABSENT && fileAt(other) == null) {
      other = older.remove(other);
    }
    if (other != KeyIndex.ABSENT) {
      older.put(place, other);
    }
  }

  /** The first of more places than a round or a file has rows. */
  long newPlaces() {
    unusedPlaces += PLACES_AT_A_TIME;
    return unusedPlaces - PLACES_AT_A_TIME;
  }

  void replace(KeyEncoder key, long place) throws IOException {
    deleteFrom(newest.put(key.bytes(), key.length(), place));
  }

  void delete(KeyEncoder key) {
    deleteFrom(newest.remove(key.bytes(), key.length()));
  }

  private void deleteFrom(long first) {
    for (long place = first; place != KeyIndex.ABSENT; place = older.remove(place)) {
      deleted.addLong(place);
    }
  }

  /** Says which file the rows from this place on went to. */
  void register(long firstPlace, DataFile file) {
    files.put(firstPlace, file.copyWithoutStats());
    rowsLeft.put(file.location(), file.recordCount());
  }

  /** Whether these are the file's last rows. Rows that others have deleted may still count. */
  boolean areLast(DataFile file, RoaringBitmap rows) {
    return rowsLeft.getOrDefault(file.location(), -1L) == rows.getLongCardinality();
  }

  /** The positions that this round has deleted, by file. */
  Map<DataFile, RoaringBitmap> deletedRows() {
    Map<DataFile, RoaringBitmap> rows = new LinkedHashMap<>();
    deleted.forEach(
        place -> {
          Map.Entry<Long, DataFile> file = fileAt(place);
          if (file != null) {
            rows.computeIfAbsent(file.getValue(), unused -> new RoaringBitmap())
                .add((int) (place - file.getKey()));
          }
        });
    return rows;
  }

  /** Whether the round will be committed is not known yet. The next one finds out. */
  void endRound(List<String> writtenFiles) {
    lastWritten = writtenFiles;
    Map<DataFile, RoaringBitmap> rows = deletedRows();
    rows.forEach(
        (file, gone) -> rowsLeft.merge(file.location(), -gone.getLongCardinality(), Long::sum));
    lastDeletedFrom = rows.keySet().stream().map(DataFile::location).collect(Collectors.toSet());
    deleted = new Roaring64NavigableMap();
  }

  private Map.@Nullable Entry<Long, DataFile> fileAt(long place) {
    Map.Entry<Long, DataFile> file = files.floorEntry(place);
    return file != null && place - file.getKey() < file.getValue().recordCount() ? file : null;
  }

  @Override
  public void close() {
    newest.close();
    older.close();
  }
}
