package io.flusstiering.paimon.snapshot;

import io.flusstiering.lake.CommitRefusedException;
import io.flusstiering.lake.FileStamp;
import io.flusstiering.lake.LakeSnapshot;
import io.flusstiering.lake.TableUpkeep;
import io.flusstiering.paimon.store.Tables;
import io.flusstiering.paimon.write.Destination;
import io.flusstiering.write.SmallFiles;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.StreamSupport;
import org.apache.paimon.CoreOptions;
import org.apache.paimon.Snapshot;
import org.apache.paimon.disk.IOManager;
import org.apache.paimon.io.CompactIncrement;
import org.apache.paimon.io.DataFileMeta;
import org.apache.paimon.io.DataIncrement;
import org.apache.paimon.manifest.ManifestCommittable;
import org.apache.paimon.manifest.ManifestEntry;
import org.apache.paimon.operation.BaseAppendFileStoreWrite;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.table.sink.CommitMessage;
import org.apache.paimon.table.sink.CommitMessageImpl;
import org.apache.paimon.table.sink.TableWriteImpl;
import org.jspecify.annotations.Nullable;

/** One step of compaction, with Paimon's own rewriters and its checks for conflicts. */
public final class Compaction {
  /** Paimon's defaults would fill a small heap. A table's own options go before these. */
  private static final Map<String, String> MODEST_MEMORY =
      Map.of(
          CoreOptions.LOOKUP_CACHE_MAX_MEMORY_SIZE.key(), "32 mb",
          CoreOptions.FILE_BLOCK_SIZE.key(), "32 mb");

  private final FileStoreTable table;
  private final CoreOptions options;
  private final TableUpkeep.Effort effort;
  private final Path tempDirectory;
  private final @Nullable Snapshot start;
  private final FileStamp stamp;
  private final FileStoreTable writing;
  private final List<CommitMessage> messages = new ArrayList<>();
  private long bytesRead;

  public Compaction(
      FileStoreTable table, TableUpkeep.Effort effort, Path tempDirectory, TableUpkeep.Pace pace) {
    this.table = table;
    this.effort = effort;
    this.tempDirectory = tempDirectory;
    options = table.coreOptions();
    start = table.snapshotManager().latestSnapshot();
    stamp = StampedFiles.stamp(table, TableUpkeep.USER);
    writing = StampedFiles.writing(PacedFiles.of(table, pace), stamp);
  }

  /**
   * Runs Paimon's compaction of one keyed bucket.
   *
   * @param changes options that go before the table's
   */
  @SuppressWarnings("try") // Paimon declares close() to throw Exception.
  static List<CommitMessage> mergeRuns(
      FileStoreTable table,
      Destination bucket,
      boolean whole,
      Map<String, String> changes,
      Path tempDirectory)
      throws Exception {
    try (IOManager spill = IOManager.create(tempDirectory.toString());
        TableWriteImpl<?> write = forBucket(table, bucket, changes).newWrite(Tables.NO_USER)) {
      write.withIOManager(spill).compact(bucket.partition(), bucket.bucket(), whole);
      return write.prepareCommit().stream()
          .filter(message -> !((CommitMessageImpl) message).isEmpty())
          .toList();
    }
  }

  /**
   * Merges uncommitted {@code files} of one keyed bucket into the highest level, without deletes.
   */
  @SuppressWarnings("try") // Paimon declares close() to throw Exception.
  static List<DataFileMeta> compactUncommitted(
      FileStoreTable table, Destination bucket, List<DataFileMeta> files, Path tempDirectory)
      throws Exception {
    Map<String, String> changes =
        Map.of(
            CoreOptions.CHANGELOG_PRODUCER.key(),
            "none",
            CoreOptions.DELETION_VECTORS_ENABLED.key(),
            "false");
    Map<String, DataFileMeta> byName = new LinkedHashMap<>();
    files.forEach(file -> byName.put(file.fileName(), file));
    try (IOManager spill = IOManager.create(tempDirectory.toString());
        TableWriteImpl<?> write = forBucket(table, bucket, changes).newWrite(Tables.NO_USER)) {
      write.withIOManager(spill).withIgnorePreviousFiles(true);
      // Paimon takes only files that are newer than the snapshot that its writer has read.
      write.notifyNewFiles(Long.MAX_VALUE, bucket.partition(), bucket.bucket(), files);
      write.compact(bucket.partition(), bucket.bucket(), true);
      for (CommitMessage message : write.prepareCommit()) {
        CompactIncrement result = ((CommitMessageImpl) message).compactIncrement();
        result.compactBefore().forEach(file -> byName.remove(file.fileName()));
        result.compactAfter().forEach(file -> byName.put(file.fileName(), file));
      }
    }
    return List.copyOf(byName.values());
  }

  public boolean run() throws IOException {
    if (stamp.head() == null || isLeftToOthers()) {
      return false;
    }
    try {
      rewrite();
    } catch (Exception e) {
      Tables.deleteCreatedFiles(table, messages);
      throw new IOException("Paimon could not compact " + table.fullName(), e);
    }
    if (messages.isEmpty()) {
      return false;
    }
    ManifestCommittable files = new ManifestCommittable(Long.MAX_VALUE, null, messages, Map.of());
    try {
      FencedSnapshot.make(
          table, TableUpkeep.USER, this::checkFence, commit -> commit.commit(files, false));
    } catch (CommitRefusedException e) {
      Tables.deleteCreatedFiles(table, messages);
      throw e;
    }
    return true;
  }

  /**
   * After a rollback another snapshot can have the stamp's id, and cleanup may have taken the
   * files.
   */
  private void checkFence(Iterable<LakeSnapshot> history) {
    stamp.fence().check(history);
    if (start == null
        || StreamSupport.stream(history.spliterator(), false)
            .noneMatch(
                snapshot ->
                    snapshot.id() == start.id() && snapshot.timeMillis() == start.timeMillis())) {
      throw new CommitRefusedException("The table's history has been expired or rolled back");
    }
  }

  /**
   * Tables that hide new rows are compacted by each commit. The others here tie something to a
   * row's place in its file, and need Paimon's own jobs.
   */
  private boolean isLeftToOthers() {
    return HiddenRows.canBeIn(table)
        || options.deletionVectorsEnabled()
        || options.rowTrackingEnabled()
        || options.dataEvolutionEnabled()
        || options.clusteringIncrementalEnabled();
  }

  private void rewrite() throws Exception {
    Map<Destination, List<DataFileMeta>> buckets = new HashMap<>();
    for (ManifestEntry file : table.store().newScan().dropStats().plan().files()) {
      buckets
          .computeIfAbsent(
              new Destination(file.partition(), file.bucket(), file.totalBuckets()),
              unused -> new ArrayList<>())
          .add(file.file());
    }
    List<Map.Entry<Destination, List<DataFileMeta>>> fullestFirst =
        new ArrayList<>(buckets.entrySet());
    fullestFirst.sort(Comparator.comparingInt(bucket -> -bucket.getValue().size()));
    for (Map.Entry<Destination, List<DataFileMeta>> bucket : fullestFirst) {
      if (bytesRead >= TableUpkeep.STEP_BYTES) {
        return;
      } else if (table.primaryKeys().isEmpty()) {
        rewriteLog(bucket.getKey(), bucket.getValue());
      } else {
        rewriteKeyed(bucket.getKey(), bucket.getValue());
      }
    }
  }

  private void rewriteKeyed(Destination bucket, List<DataFileMeta> files) throws Exception {
    long fresh = files.stream().filter(file -> file.level() == 0).count();
    long runs =
        fresh + files.stream().map(DataFileMeta::level).filter(l -> l > 0).distinct().count();
    // Two changelog producers make their changelog only when they compact.
    boolean whole =
        (settles(files) && runs > 1)
            || (fresh > 0
                && options.changelogProducer() == CoreOptions.ChangelogProducer.FULL_COMPACTION);
    if (whole
        || runs >= options.numSortedRunCompactionTrigger()
        || (fresh > 0 && options.needLookup())) {
      mergeRuns(writing, bucket, whole, Map.of(), tempDirectory).forEach(this::add);
    }
  }

  private void rewriteLog(Destination bucket, List<DataFileMeta> files) throws Exception {
    files.sort(Comparator.comparingLong(DataFileMeta::minSequenceNumber));
    SmallFiles<DataFileMeta> small =
        new SmallFiles<>(
            DataFileMeta::rowCount, DataFileMeta::fileSize, options.targetFileSize(false));
    int shortestRun =
        options
            .toConfiguration()
            .getOptional(CoreOptions.COMPACTION_MIN_FILE_NUM)
            .orElse(SmallFiles.USUAL_RUN);
    for (List<DataFileMeta> group :
        settles(files) ? small.pack(files) : small.pick(files, shortestRun)) {
      if (bytesRead < TableUpkeep.STEP_BYTES) {
        add(concatenate(bucket, group));
      }
    }
  }

  private CommitMessage concatenate(Destination bucket, List<DataFileMeta> files) throws Exception {
    // The group is of the right size already, and Paimon's estimate could cut it into small files.
    Map<String, String> oneFile = Map.of(CoreOptions.TARGET_FILE_SIZE.key(), "1 tb");
    FileStoreTable stamped = forBucket(writing, bucket, oneFile);
    var write = (BaseAppendFileStoreWrite) stamped.store().newWrite(Tables.NO_USER);
    try {
      List<DataFileMeta> merged =
          write.compactRewrite(bucket.partition(), bucket.bucket(), null, files);
      return new CommitMessageImpl(
          bucket.partition(),
          bucket.bucket(),
          bucket.bucketCount(),
          DataIncrement.emptyIncrement(),
          new CompactIncrement(files, merged, List.of()));
    } finally {
      write.close();
    }
  }

  private void add(CommitMessage message) {
    messages.add(message);
    bytesRead += bytes(((CommitMessageImpl) message).compactIncrement().compactBefore());
  }

  private boolean settles(List<DataFileMeta> files) {
    return effort == TableUpkeep.Effort.SETTLE && bytes(files) <= TableUpkeep.SETTLE_BYTES;
  }

  private static long bytes(List<DataFileMeta> files) {
    return files.stream().mapToLong(DataFileMeta::fileSize).sum();
  }

  private static FileStoreTable forBucket(
      FileStoreTable table, Destination bucket, Map<String, String> changes) {
    Map<String, String> options = new HashMap<>(MODEST_MEMORY);
    options.keySet().removeAll(table.options().keySet());
    if (table.options().containsKey("parquet.block.size")) {
      options.remove(CoreOptions.FILE_BLOCK_SIZE.key());
    }
    options.put(CoreOptions.WRITE_ONLY.key(), "false");
    // The thread that does the work has to be the one that gives way.
    options.put(CoreOptions.ASYNC_FILE_WRITE.key(), "false");
    options.put(CoreOptions.BUCKET.key(), String.valueOf(bucket.bucketCount()));
    options.putAll(changes);
    return table.copy(Tables.schemaWith(table, options));
  }
}
