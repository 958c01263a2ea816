package io.flusstiering.merge;

import io.flusstiering.lake.TableFiles;
import io.flusstiering.merge.MergeMark.NoteFile;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/**
 * What a late record must know of a key, and the table's rows do not show: that it was deleted, or
 * which of its nulls and defaults are gaps. A note is a row with the key and, in a further cell,
 * the time at which it was made.
 *
 * <p>Without a note, only the columns that the table got later have gaps.
 */
final class Notes implements AutoCloseable {

  /** The kind of a note that ends an earlier one. */
  private static final byte ENDED = Row.BEFORE;

  private final Rules rules;
  private final Merger merger;
  private final List<String> columns;
  private final Path directory;
  private final boolean[] identifies;
  private final boolean[] gapUnlessNoted;
  private final Row note = new Row();
  private final Row result = new Row();
  private RowStore known;
  private List<NoteFile> loaded = List.of();

  Notes(Rules rules, Path directory) throws IOException {
    this.rules = rules;
    this.directory = directory;
    merger = new Merger(rules);
    columns = Stream.concat(rules.columns.getFieldNames().stream(), Stream.of("")).toList();
    identifies = new boolean[rules.columnCount()];
    gapUnlessNoted = new boolean[rules.columnCount()];
    for (int i = 0; i < identifies.length; i++) {
      identifies[i] = rules.isKey(i) || i == rules.ordering;
      gapUnlessNoted[i] = !identifies[i] && !rules.hadFromTheStart(i);
    }
    known = new RowStore(rules.key, directory);
  }

  List<NoteFile> listUnloaded(List<NoteFile> notes) {
    return notes.stream().filter(file -> !loaded.contains(file)).toList();
  }

  /** Reads the files that are new. A folded file repeats its parts, which does no harm. */
  void load(List<NoteFile> wanted, TableFiles files, Runnable alive) throws IOException {

    if (!loaded.isEmpty() && (wanted.isEmpty() || !wanted.get(0).equals(loaded.get(0)))) {
      loaded = List.of();
      known.close();
      known = new RowStore(rules.key, directory);
    }
    for (NoteFile file : wanted) {
      if (!loaded.contains(file)) {
        RowFile.read(
            files,
            file.name(),
            columns,
            row -> {
              alive.run();
              if (row.kind() == ENDED) {
                known.remove(row);
              } else {
                known.put(row);
              }
            });
      }
    }
    loaded = wanted;
  }

  /** A stored row with its gaps. The result is valid until the next call. */
  Row withGaps(Row stored) {
    boolean noted = known.find(stored, note) && note.kind() != Row.DELETE;
    result.start(stored.kind());
    for (int i = 0; i < identifies.length; i++) {
      if ((noted ? note.isGap(i) : gapUnlessNoted[i]) && stored.sameCell(i, rules.defaults, i)) {
        result.putGap();
      } else {
        result.putCell(stored, i);
      }
    }
    return result;
  }

  /** Loads the delete that still holds for a key, if there is one. */
  boolean findDelete(Row like, Row into, long now) {
    return known.find(like, into) && into.kind() == Row.DELETE && !hasExpired(into, now);
  }

  /** Puts into {@code changed} the note that a key needs with this new row, if any. */
  void describe(Row row, long now, RowStore changed) throws IOException {
    boolean needed = row.kind() == Row.DELETE ? merger.holds(row) : hasUnusualGaps(row);
    if (!needed && !known.find(row, note)) {
      return;
    }
    note.start(needed ? row.kind() : ENDED);
    for (int i = 0; i < identifies.length; i++) {
      if (identifies[i] || row.isGap(i)) {
        note.putCell(row, i);
      } else {
        note.putNull();
      }
    }
    note.putLong(now);
    changed.put(note);
  }

  /**
   * Writes changed notes to a file, together with the newest files that are not much larger. So the
   * files stay few, and a note is written again only each time the notes have doubled.
   *
   * @return all files of the notes from now on
   */
  List<NoteFile> write(RowStore changed, String name, TableFiles files, long now, Runnable alive)
      throws IOException {
    if (changed.size() == 0) {
      return loaded;
    }
    int kept = loaded.size();
    for (long rows = changed.size(); kept > 0 && loaded.get(kept - 1).rows() <= 2 * rows; kept--) {
      rows += loaded.get(kept - 1).rows();
    }
    for (int i = loaded.size() - 1; i >= kept; i--) {
      RowFile.read(
          files,
          loaded.get(i).name(),
          columns,
          older -> {
            alive.run();
            if (!changed.find(older, note)) {
              changed.put(older);
            }
          });
    }
    boolean hidesOlder = kept > 0;
    List<NoteFile> all = new ArrayList<>(loaded.subList(0, kept));
    try (RowFile file = new RowFile(files, name, columns)) {
      changed.forEach(
          row -> {
            alive.run();
            if (hidesOlder || !(row.kind() == ENDED || hasExpired(row, now))) {
              file.write(row);
            }
          });
      file.finish();
      all.add(new NoteFile(name, file.rows()));
    }
    return all;
  }

  @Override
  public void close() {
    known.close();
  }

  /** A default that counts as a gap anyway needs no note. */
  private boolean hasUnusualGaps(Row row) {
    for (int i = 0; i < identifies.length; i++) {
      boolean unusual =
          gapUnlessNoted[i] ? row.sameCell(i, rules.defaults, i) : row.isGap(i) && !identifies[i];
      if (unusual && !rules.markers.sameCell(i, rules.defaults, i)) {
        return true;
      }
    }
    return false;
  }

  private boolean hasExpired(Row row, long now) {
    return row.kind() == Row.DELETE
        && now - row.getLong(identifies.length) >= rules.retention.toMillis();
  }
}
