package io.flusstiering.paimon.snapshot;

import io.flusstiering.paimon.store.Tables;
import io.flusstiering.paimon.write.Destination;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.paimon.CoreOptions;
import org.apache.paimon.Snapshot;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.table.sink.CommitMessage;

/** Readers of deletion-vector and first-row tables skip level 0, until a compaction empties it. */
public final class HiddenRows {
  private HiddenRows() {}

  static boolean canBeIn(FileStoreTable table) {
    CoreOptions options = table.coreOptions();
    return !table.primaryKeys().isEmpty()
        && (options.deletionVectorsEnabled() || options.batchScanSkipLevel0());
  }

  /** False also for an expired snapshot of such a table, as it can no longer be read. */
  public static boolean noneIn(FileStoreTable table, long snapshotId) {
    if (!canBeIn(table)) {
      return true;
    }
    Snapshot snapshot = History.find(table.snapshotManager(), snapshotId);
    return snapshot != null && buckets(table, snapshot).isEmpty();
  }

  /** Runs Paimon's compaction on every bucket with hidden rows, one at a time to bound memory. */
  static List<CommitMessage> compact(FileStoreTable table, Path tempDirectory) throws IOException {
    boolean whole = needsOneSortedRun(table);
    Map<String, String> options =
        Map.of(
            CoreOptions.LOOKUP_COMPACT.key(),
            CoreOptions.LookupCompactMode.RADICAL.toString(),
            CoreOptions.COMPACTION_FORCE_REWRITE_ALL_FILES.key(),
            String.valueOf(whole));
    List<CommitMessage> messages = new ArrayList<>();
    try {
      for (Destination bucket : buckets(table, table.latestSnapshot().orElseThrow())) {
        messages.addAll(Compaction.mergeRuns(table, bucket, whole, options, tempDirectory));
      }
    } catch (Exception e) {
      Tables.deleteCreatedFiles(table, messages);
      throw new IOException("Could not compact " + table.fullName() + " to show its new rows", e);
    }
    return messages;
  }

  /**
   * Fluss's batch union read merges the log into a bucket's rows as if they came in key order. For
   * these tables Paimon reads one file after the other, so with several sorted runs the read would
   * keep deleted rows and double updated ones. A table that asks for several runs gets them.
   */
  private static boolean needsOneSortedRun(FileStoreTable table) {
    return Tables.isMadeByFluss(table)
        && !table.options().containsKey(CoreOptions.NUM_SORTED_RUNS_COMPACTION_TRIGGER.key());
  }

  private static List<Destination> buckets(FileStoreTable table, Snapshot snapshot) {
    return table
        .store()
        .newScan()
        .withSnapshot(snapshot)
        .withLevel(0)
        .dropStats()
        .plan()
        .files()
        .stream()
        .map(file -> new Destination(file.partition(), file.bucket(), file.totalBuckets()))
        .distinct()
        .toList();
  }
}
