package io.flusstiering.iceberg.upkeep;

import io.flusstiering.iceberg.table.PositionDeletes;
import io.flusstiering.iceberg.table.TableState;
import io.flusstiering.iceberg.write.DeleteWriter;
import io.flusstiering.iceberg.write.NewFiles;
import io.flusstiering.lake.TableUpkeep;
import io.flusstiering.write.SmallFiles;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileContent;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.util.ContentFileUtil;
import org.apache.iceberg.util.DeleteFileSet;

/**
 * What compaction has to do in one partition.
 *
 * @param files all its data files
 * @param groups each is rewritten into one file
 * @param folded position delete files that are to be merged
 */
record PartitionWork(
    List<FileScanTask> files, List<List<FileScanTask>> groups, Set<DeleteFile> folded) {

  /** A file is rewritten once one row in this many is deleted. */
  private static final int DEAD_SHARE = 4;

  /** Delete files of up to this many positions cost little, so they count as equally small. */
  private static final long FEW_POSITIONS = 100_000;

  static PartitionWork plan(TableState table, List<FileScanTask> files, TableUpkeep.Effort effort)
      throws IOException {
    files.sort(Comparator.comparing(FileScanTask::file, oldestRowsFirst(table)));
    DeleteFileSet positions = DeleteFileSet.create();
    files.stream()
        .flatMap(task -> task.deletes().stream())
        .filter(deletes -> deletes.content() == FileContent.POSITION_DELETES)
        .forEach(positions::add);
    // Counting each file's dead rows means reading the deletes, so it waits until they are many.
    boolean manyDead =
        DEAD_SHARE * positions.stream().mapToLong(DeleteFile::recordCount).sum()
            >= files.stream().mapToLong(task -> task.file().recordCount()).sum();
    List<List<FileScanTask>> groups = new ArrayList<>();
    for (List<FileScanTask> ofWriter : by(files, task -> NewFiles.writerOf(task.file()))) {
      groups.addAll(merges(table, ofWriter, effort));
    }
    Set<FileScanTask> taken = new HashSet<>();
    groups.forEach(taken::addAll);
    PositionDeletes deletes = new PositionDeletes(table);
    for (FileScanTask task : files) {
      if (!taken.contains(task)
          && (hasEqualityDeletes(task) || (manyDead && isMuchDead(task, deletes)))) {
        groups.add(List.of(task));
      }
    }
    return new PartitionWork(files, groups, folds(table, positions, manyDead, !groups.isEmpty()));
  }

  boolean isEmpty() {
    return groups.isEmpty() && folded.isEmpty();
  }

  /**
   * A compaction's files share their sequence number with the round that it started from, but hold
   * older rows. Version 1 has no such numbers, but there too the larger files are the older ones.
   */
  private static Comparator<DataFile> oldestRowsFirst(TableState table) {
    return table.metadata().formatVersion() == 1
        ? Comparator.comparingLong(DataFile::recordCount).reversed()
        : Comparator.comparing(DataFile::dataSequenceNumber)
            .thenComparing(file -> file.dataSequenceNumber().equals(file.fileSequenceNumber()));
  }

  /** Writers' files are kept apart, so that each key index goes on covering only its own. */
  private static List<List<FileScanTask>> merges(
      TableState table, List<FileScanTask> files, TableUpkeep.Effort effort) {
    SmallFiles<FileScanTask> small =
        new SmallFiles<>(
            task -> task.file().recordCount(),
            FileScanTask::length,
            table.settings().targetLength());
    if (effort == TableUpkeep.Effort.SETTLE
        && files.stream().mapToLong(FileScanTask::length).sum() <= TableUpkeep.SETTLE_BYTES) {
      return files.size() == 1 && !files.get(0).deletes().isEmpty()
          ? List.of(files)
          : small.pack(files);
    }
    // A key index learns from its newest file that its last round was committed.
    int spared = table.primaryKey().isEmpty() ? 0 : 1;
    return small.pick(files.subList(0, files.size() - spared), SmallFiles.USUAL_RUN - spared);
  }

  /** Version 3 needs none: there a data file has one deletion vector. */
  private static Set<DeleteFile> folds(
      TableState table, Set<DeleteFile> positions, boolean manyDead, boolean commitsAnyway) {
    DeleteFileSet folded = DeleteFileSet.create();
    if (table.metadata().formatVersion() != 2) {
      return folded;
    }
    if (manyDead) {
      // Entries for files that are gone have to go too, or the deletes would go on seeming many.
      positions.stream().filter(file -> file.referencedDataFile() == null).forEach(folded::add);
    }
    SmallFiles<DeleteFile> small =
        new SmallFiles<>(
            file -> Math.max(FEW_POSITIONS, file.recordCount()),
            ContentFile::fileSizeInBytes,
            table
                .metadata()
                .propertyAsLong(
                    TableProperties.DELETE_TARGET_FILE_SIZE_BYTES,
                    TableProperties.DELETE_TARGET_FILE_SIZE_BYTES_DEFAULT));
    List<DeleteFile> oldestFirst =
        positions.stream().sorted(Comparator.comparing(DeleteFile::dataSequenceNumber)).toList();
    Function<DeleteFile, String> scope =
        DeleteWriter.writesOneForEachFile(table)
            ? file -> String.valueOf(ContentFileUtil.referencedDataFileLocation(file))
            : NewFiles::writerOf;
    for (List<DeleteFile> files : by(oldestFirst, scope)) {
      small.pick(files, commitsAnyway ? 2 : SmallFiles.USUAL_RUN).forEach(folded::addAll);
    }
    return folded;
  }

  private static boolean hasEqualityDeletes(FileScanTask task) {
    return task.deletes().stream().anyMatch(file -> file.content() == FileContent.EQUALITY_DELETES);
  }

  private static boolean isMuchDead(FileScanTask task, PositionDeletes deletes) {
    return DEAD_SHARE * deletes.rows(task.deletes(), task.file().location()).getLongCardinality()
        >= task.file().recordCount();
  }

  static <T> Collection<List<T>> by(Collection<T> values, Function<T, ?> key) {
    Map<Object, List<T>> groups =
        values.stream()
            .collect(
                Collectors.groupingBy(
                    key, LinkedHashMap::new, Collectors.toCollection(ArrayList::new)));
    return groups.values();
  }
}
