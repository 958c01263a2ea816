package io.flusstiering.iceberg.write;

import io.flusstiering.iceberg.table.History;
import io.flusstiering.iceberg.table.TableState;
import io.flusstiering.lake.Commit;
import io.flusstiering.lake.TableUpkeep;
import io.flusstiering.write.KeyIndex;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.Snapshot;
import org.roaringbitmap.RoaringBitmap;

/**
 * Finds the rows that other writers have added, under the keys of a round, since its writers looked
 * those keys up. The round commits later, so it must delete them. Refusing it instead would starve
 * a long round beside a frequent writer.
 */
public final class ConcurrentRows {
  private ConcurrentRows() {}

  /**
   * Returns their positions by data file.
   *
   * @param startId the oldest snapshot that a writer has read, which is an ancestor of {@code
   *     table}
   */
  public static Map<DataFile, RoaringBitmap> find(
      TableState table, long startId, List<WriteResult> results, Commit commit) throws IOException {
    List<Snapshot> later =
        History.ancestors(table.metadata())
            .takeWhile(snapshot -> snapshot.snapshotId() != startId)
            .toList();
    Map<DataFile, RoaringBitmap> positions = DeleteWriter.byLocation();
    if (later.stream()
        .map(History::describe)
        .noneMatch(
            snapshot -> snapshot.changesRows() && !snapshot.user().equals(TableUpkeep.USER))) {
      return positions;
    }
    try (BufferAllocator allocator = new RootAllocator();
        StoredKeys reader = new StoredKeys(table, allocator, commit.alive());
        KeyIndex roundKeys = new KeyIndex(commit.tempDirectory())) {
      for (WriteResult result : results) {
        for (DataFile file : result.dataFiles()) {
          reader.read(file, (key, position) -> roundKeys.put(key.bytes(), key.length(), position));
        }
      }
      for (DataFile file :
          table.liveFiles().getDataFilesSince(later.get(later.size() - 1).sequenceNumber())) {
        reader.read(
            file,
            (key, position) -> {
              if (roundKeys.get(key.bytes(), key.length()) != KeyIndex.ABSENT) {
                positions.computeIfAbsent(file, unused -> new RoaringBitmap()).add((int) position);
              }
            });
      }
    }
    return positions;
  }
}
