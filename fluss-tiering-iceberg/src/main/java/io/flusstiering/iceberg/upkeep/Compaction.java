package io.flusstiering.iceberg.upkeep;

import io.flusstiering.iceberg.table.CallingThread;
import io.flusstiering.iceberg.table.Manifests;
import io.flusstiering.iceberg.table.Partition;
import io.flusstiering.iceberg.table.PositionDeletes;
import io.flusstiering.iceberg.table.TableState;
import io.flusstiering.iceberg.write.NewFiles;
import io.flusstiering.lake.FileStamp;
import io.flusstiering.lake.TableUpkeep;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileContent;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.Table;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.util.DeleteFileSet;

/** Writes the files of one step of compaction, from one state of the table. */
public final class Compaction {
  private final TableState table;
  private final FileStamp stamp;
  private final Path tempDirectory;
  private final TableUpkeep.Pace pace;
  private final List<String> created;
  private final Map<FileScanTask, Moves.Move> moves = new LinkedHashMap<>();
  private final List<DeleteFile> folds = new ArrayList<>();
  private final DeleteFileSet stillNeeded = DeleteFileSet.create();
  private boolean foundWork;
  private long bytesRead;

  /**
   * Starts with nothing planned.
   *
   * @param created gains the new files' locations
   */
  public Compaction(
      TableState table,
      FileStamp stamp,
      Path tempDirectory,
      TableUpkeep.Pace pace,
      List<String> created) {
    this.pace = pace;
    this.table = table;
    this.stamp = stamp;
    this.tempDirectory = tempDirectory;
    this.created = created;
  }

  /**
   * Writes the new files, and tells whether there is anything to commit.
   *
   * @param scanned the same state, as Iceberg's scan takes it
   */
  public boolean write(Table scanned, TableUpkeep.Effort effort) throws IOException {
    List<FileScanTask> tasks = new ArrayList<>();
    try (CloseableIterable<FileScanTask> planned =
        scanned.newScan().planWith(CallingThread.EXECUTOR).planFiles()) {
      planned.forEach(tasks::add);
    }
    List<List<FileScanTask>> partitions =
        new ArrayList<>(PartitionWork.by(tasks, task -> Partition.of(task.file())));
    partitions.sort(Comparator.comparingInt(files -> -files.size()));
    for (List<FileScanTask> files : partitions) {
      if (bytesRead < TableUpkeep.STEP_BYTES) {
        perform(PartitionWork.plan(table, files, effort));
      } else {
        files.forEach(task -> stillNeeded.addAll(task.deletes()));
      }
    }
    return foundWork;
  }

  /** Where the rows of each replaced file went. */
  public Map<FileScanTask, Moves.Move> moves() {
    return moves;
  }

  /** New delete files for the data files that stay. */
  List<DeleteFile> folds() {
    return folds;
  }

  /** The delete files that have nothing left to delete once this is committed. */
  public List<DeleteFile> obsolete(Manifests manifests) throws IOException {
    return manifests.liveFiles(table.metadata(), table.io()).stream()
        .filter(file -> file.content() != FileContent.DATA)
        .map(DeleteFile.class::cast)
        .filter(file -> !stillNeeded.contains(file))
        .toList();
  }

  private void perform(PartitionWork work) throws IOException {
    pace.giveWay();
    foundWork |= !work.isEmpty();
    if (!work.groups().isEmpty()) {
      rewrite(work.groups());
    }
    PositionDeletes loader = new PositionDeletes(table);
    LateDeletes merged = new LateDeletes(table);
    for (FileScanTask task : work.files()) {
      if (!moves.containsKey(task)) {
        List<DeleteFile> folded = task.deletes().stream().filter(work.folded()::contains).toList();
        merged.add(task.file(), loader.rows(folded, task.file().location()));
        task.deletes().stream().filter(file -> !folded.contains(file)).forEach(stillNeeded::add);
      }
    }
    if (!work.folded().isEmpty()) {
      folds.addAll(merged.write(stamp, created).ofOlderRows());
    }
  }

  private void rewrite(List<List<FileScanTask>> groups) throws IOException {
    try (BufferAllocator allocator = new RootAllocator();
        Rewriter rewriter = new Rewriter(table, allocator, tempDirectory, pace)) {
      rewriter.prepare(groups);
      for (List<FileScanTask> group : groups) {
        if (bytesRead < TableUpkeep.STEP_BYTES) {
          String prefix = NewFiles.writerOf(group.get(0).file()) + stamp.text();
          moves.putAll(rewriter.rewrite(group, new NewFiles(table, prefix, created)));
          bytesRead += group.stream().mapToLong(FileScanTask::length).sum();
        }
      }
    }
  }
}
