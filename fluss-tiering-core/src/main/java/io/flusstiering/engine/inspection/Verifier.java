package io.flusstiering.engine.inspection;

import io.flusstiering.engine.columns.ColumnMapping;
import io.flusstiering.engine.targets.Targets;
import io.flusstiering.engine.tiering.DroppedPartitions;
import io.flusstiering.fluss.FlussCatalog;
import io.flusstiering.fluss.FlussClient;
import io.flusstiering.fluss.KvSnapshots;
import io.flusstiering.fluss.LogOffsets;
import io.flusstiering.fluss.SliceReader;
import io.flusstiering.lake.LakeSnapshot;
import io.flusstiering.lake.LakeTable;
import io.flusstiering.merge.MergedTable;
import io.flusstiering.options.JobOptions;
import io.flusstiering.options.Startup;
import io.flusstiering.round.Bucket;
import io.flusstiering.round.SourceTable;
import io.flusstiering.round.TieringException;
import io.flusstiering.round.Verdict;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.locks.LockSupport;
import org.apache.fluss.metadata.TableInfo;
import org.apache.fluss.types.RowType;

/** Works out what of a table can be compared with Fluss, and has it compared. */
final class Verifier {
  private static final int TRIES = 50;
  private static final Duration PAUSE = Duration.ofMillis(200);

  private final JobOptions options;
  private final FlussClient fluss;
  private final Ledger ledger;
  private final Diagnosis diagnosis;
  private final Path tempDirectory;

  Verifier(JobOptions options, FlussClient fluss, Targets targets, Path tempDirectory) {
    diagnosis = new Diagnosis(options, fluss, targets);
    this.options = options;
    this.fluss = fluss;
    ledger = new Ledger(options, fluss, targets);
    this.tempDirectory = tempDirectory;
  }

  Verdict verify(SourceTable table) throws IOException {
    FlussCatalog catalog = new FlussCatalog(fluss);
    Ledger.Entry entry = betweenCommits(catalog.info(table));
    TableInfo info = catalog.info(table);
    LakeTable lake = entry.lake();
    LakeSnapshot newest = entry.newest();
    if (lake == null) {
      throw TieringException.permanent(
          "The lake has no table %s. Give the options of the job that tiers it."
              .formatted(entry.target()));
    }
    if (newest == null || entry.offsets() == null) {
      return Verdict.nothingCompared("all rows, since none has been tiered into this table yet.");
    }
    if (lake instanceof MergedTable) {
      return Verdict.nothingCompared(
          "all rows, since the lake table merges changes, and so is not meant to equal Fluss.");
    }
    if (options.startup() instanceof Startup.Latest) {
      return Verdict.nothingCompared(
          "all rows, since the mirror began at 'latest'. Give the time of its start as 'startup'.");
    }
    Map<Bucket, FlussCatalog.Partition> buckets = catalog.buckets(info);
    Set<String> recreated =
        new DroppedPartitions(info, lake).findRecreated(buckets, newest.properties());
    KvSnapshots snapshots = new KvSnapshots(fluss);
    try {
      return prepareComparison(info, lake, heldLogs(info, entry.offsets(), snapshots), recreated)
          .run(tempDirectory);
    } finally {
      snapshots.releaseAll();
    }
  }

  /** The number of rows of {@code lake} that Fluss does not hold now with the same values. */
  long countRowsNotInFluss(TableInfo info, LakeTable lake) throws IOException {
    Map<Bucket, Long> ends =
        new LogOffsets(fluss)
            .latest(FlussCatalog.identify(info), new FlussCatalog(fluss).buckets(info).keySet());
    KvSnapshots snapshots = new KvSnapshots(fluss);
    try {
      return prepareComparison(info, lake, heldLogs(info, ends, snapshots), Set.of())
          .countRowsNotInFluss(tempDirectory);
    } finally {
      snapshots.releaseAll();
    }
  }

  private TableComparison prepareComparison(
      TableInfo info, LakeTable lake, List<HeldLog> logs, Set<String> recreated) {
    RowType columns = ColumnMapping.selected(info.getRowType(), options);
    // A column that Fluss has just gained reaches the lake with the next round.
    ColumnMapping mapping =
        ColumnMapping.of(
            ColumnMapping.without(columns, ColumnMapping.missing(columns, lake.columns())),
            lake.columns());
    return new TableComparison(info, lake, mapping, new SliceReader(fluss, info), logs, recreated);
  }

  /** For a moment after each commit, Fluss has older offsets than the lake's rows are of. */
  private Ledger.Entry betweenCommits(TableInfo info) throws IOException {
    for (int tries = 0; tries < TRIES; tries++) {
      Ledger.Entry entry = ledger.lookUp(info);
      LakeTable lake = entry.lake();
      LakeSnapshot newest = entry.newest();
      if (lake == null) {
        return entry;
      }
      diagnosis.checkProgress(info, entry);
      if (newest == null
          || (Objects.equals(entry.snapshotId(), newest.id()) && lake.showsAllRows(newest))) {
        return entry;
      }
      LockSupport.parkNanos(PAUSE.toNanos());
    }
    throw TieringException.passing(
        "Its last commit is not complete. Let the job tier the table once more, and try again.");
  }

  private List<HeldLog> heldLogs(TableInfo info, Map<Bucket, Long> offsets, KvSnapshots kv)
      throws IOException {
    SourceTable table = FlussCatalog.identify(info);
    Map<Bucket, FlussCatalog.Partition> buckets = new FlussCatalog(fluss).buckets(info);
    buckets.values().removeIf(FlussCatalog.Partition::isHistorical);
    LogOffsets logs = new LogOffsets(fluss);
    boolean skipsRows = options.startup() instanceof Startup.At;
    Map<Bucket, KvSnapshots.Snapshot> snapshots =
        info.hasPrimaryKey() && !skipsRows ? kv.acquire(table, buckets) : Map.of();
    Map<Bucket, Long> starts =
        options.startup() instanceof Startup.At at
            ? logs.at(table, buckets.keySet(), at.time())
            : logs.earliest(table, buckets.keySet());
    List<HeldLog> held = new ArrayList<>();
    buckets.forEach(
        (bucket, partition) -> {
          long start = starts.getOrDefault(bucket, 0L);
          long committed = offsets.getOrDefault(bucket, 0L);
          KvSnapshots.Snapshot snapshot = snapshots.get(bucket);
          // A log that is whole tells more than a snapshot that is newer than the lake.
          boolean useful =
              snapshot != null
                  && committed > 0
                  && start <= Math.min(committed, snapshot.logOffset())
                  && (start > 0 || snapshot.logOffset() <= committed);
          held.add(new HeldLog(bucket, partition, useful ? snapshot : null, start, committed));
        });
    return held;
  }
}
