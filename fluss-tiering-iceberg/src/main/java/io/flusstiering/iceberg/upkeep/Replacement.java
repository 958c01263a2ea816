package io.flusstiering.iceberg.upkeep;

import io.flusstiering.iceberg.table.Attempt;
import io.flusstiering.iceberg.table.CallingThread;
import io.flusstiering.iceberg.table.History;
import io.flusstiering.iceberg.table.LiveFiles;
import io.flusstiering.iceberg.table.PositionDeletes;
import io.flusstiering.iceberg.table.TableState;
import io.flusstiering.lake.CommitRefusedException;
import io.flusstiering.lake.FileStamp;
import io.flusstiering.lake.LakeSnapshot;
import io.flusstiering.lake.TableUpkeep;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.iceberg.BaseRowDelta;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataOperations;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotChanges;
import org.apache.iceberg.Table;
import org.apache.iceberg.util.DataFileSet;
import org.apache.iceberg.util.DeleteFileSet;
import org.roaringbitmap.RoaringBitmap;

/**
 * One attempt to commit a compaction. Iceberg's own rewrite is refused once a row of the old files
 * has been deleted, which on a busy table is always. This one deletes that row from the new files.
 */
public final class Replacement extends BaseRowDelta {
  private final TableState now;
  private final Table table;
  private final Snapshot start;
  private final List<String> unused = new ArrayList<>();
  private long rowsGained;

  /**
   * Starts an attempt.
   *
   * @param now the state to commit on, which {@code table} and {@code attempt} show too
   * @param start the snapshot that the compaction read
   */
  public Replacement(TableState now, Table table, Attempt attempt, Snapshot start) {
    super(table.name(), attempt);
    this.now = now;
    this.table = table;
    this.start = start;
  }

  /**
   * Fits the compaction to the table as it stands now, or refuses.
   *
   * @param created gains the locations of the delete files that it writes
   */
  public void stage(
      Compaction compaction, List<DeleteFile> obsolete, FileStamp stamp, List<String> created)
      throws IOException {
    stamp.fence().check(History.of(now.metadata()));
    LiveFiles live = now.liveFiles();
    if (live.lastEqualityDelete() > start.sequenceNumber()) {
      throw new CommitRefusedException("Another writer has added equality deletes");
    }
    LateDeletes carried = removeOldFiles(compaction.moves());
    DataFileSet added = DataFileSet.create();
    compaction.moves().values().stream()
        .filter(move -> move.to() != null)
        .forEach(move -> added.add(move.to()));
    for (DataFile emptied : carried.takeEmptied()) {
      added.remove(emptied);
      unused.add(emptied.location());
    }
    for (DataFile file : added) {
      addRows(file);
      rowsGained += file.recordCount();
    }
    carried.write(stamp, created).ofOlderRows().forEach(this::addDeletes);
    compaction.folds().forEach(this::addDeletes);
    obsolete.forEach(this::removeDeletes);
    // The new files take the old ones' place before whatever has been committed since.
    setNewDataFilesDataSequenceNumber(start.sequenceNumber());

    Snapshot parent = now.metadata().currentSnapshot();
    validateFromSnapshot(parent.snapshotId());
    set(History.USER, TableUpkeep.USER);
    Long watermark = History.describe(parent).watermark();
    if (watermark != null) {
      set(LakeSnapshot.WATERMARK, watermark.toString());
    }
    scanManifestsWith(CallingThread.EXECUTOR);
    writeManifestsWith(CallingThread.EXECUTOR, 1);
  }

  /** New files whose rows have all been deleted meanwhile, and which are not committed. */
  public List<String> unused() {
    return unused;
  }

  /** Iceberg lets no replacement add more rows than it removes, even if they are deleted. */
  @Override
  protected String operation() {
    return rowsGained > 0 ? DataOperations.OVERWRITE : DataOperations.REPLACE;
  }

  /** Returns the deletes that the old files have had since the start, at their rows' new places. */
  private LateDeletes removeOldFiles(Map<FileScanTask, Moves.Move> moves) throws IOException {
    LiveFiles live = now.liveFiles();
    PositionDeletes loader = new PositionDeletes(now);
    LateDeletes carried = new LateDeletes(now);
    Set<String> gone = new HashSet<>();
    for (Map.Entry<FileScanTask, Moves.Move> entry : moves.entrySet()) {
      DataFile file = entry.getKey().file();
      RoaringBitmap deleted = RoaringBitmap.bitmapOfRange(0, file.recordCount());
      if (live.contains(file.location())) {
        DeleteFileSet known = DeleteFileSet.of(entry.getKey().deletes());
        List<DeleteFile> later =
            live.positionDeletesOf(file).stream().filter(each -> !known.contains(each)).toList();
        deleted = loader.rows(later, file.location());
        removeRows(file);
        rowsGained -= file.recordCount();
        later.stream()
            .filter(each -> each.referencedDataFile() != null)
            .forEach(this::removeDeletes);
      } else {
        gone.add(file.location());
      }
      Moves.Move move = entry.getValue();
      if (move.to() != null) {
        carried.add(move.to(), move.follow(deleted));
      }
    }
    checkWereDeleted(gone);
    return carried;
  }

  /** A keyed round drops a file with its last row. Any other loss of a file is a conflict. */
  private void checkWereDeleted(Set<String> gone) {
    for (Snapshot snapshot = now.metadata().currentSnapshot();
        !gone.isEmpty() && snapshot.snapshotId() != start.snapshotId();
        snapshot = now.metadata().snapshot(snapshot.parentId())) {
      if (!now.primaryKey().isEmpty() && History.describe(snapshot).changesRows()) {
        SnapshotChanges.builderFor(table)
            .snapshot(snapshot)
            .build()
            .removedDataFiles()
            .forEach(file -> gone.remove(file.location()));
      }
      if (snapshot.parentId() == start.snapshotId()) {
        break;
      }
    }
    if (!gone.isEmpty()) {
      throw new CommitRefusedException("Another job has rewritten the same files first");
    }
  }
}
