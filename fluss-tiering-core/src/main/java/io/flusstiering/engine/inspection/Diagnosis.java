package io.flusstiering.engine.inspection;

import io.flusstiering.engine.columns.ColumnMapping;
import io.flusstiering.engine.targets.Targets;
import io.flusstiering.engine.tiering.LogContinuity;
import io.flusstiering.engine.tiering.MirrorRole;
import io.flusstiering.engine.tiering.Reconciliation;
import io.flusstiering.engine.tiering.ServiceRole;
import io.flusstiering.fluss.FlussCatalog;
import io.flusstiering.fluss.FlussClient;
import io.flusstiering.fluss.LogOffsets;
import io.flusstiering.lake.LakeTable;
import io.flusstiering.options.JobOptions;
import io.flusstiering.round.Bucket;
import io.flusstiering.round.SourceTable;
import java.io.IOException;
import java.util.Map;
import org.apache.fluss.metadata.TableInfo;

/** Runs the checks with which a round begins, to fail as it would without changing anything. */
record Diagnosis(JobOptions options, FlussClient fluss, Targets targets) {
  void check(TableInfo info, Ledger.Entry entry) throws IOException {
    if (entry.service()) {
      ServiceRole service = new ServiceRole(fluss, targets);
      service.checkFormat(info);
      LakeTable lake = entry.lake() == null ? service.load(info) : entry.lake();
      ColumnMapping.of(info.getRowType(), lake.columns());
      ColumnMapping.checkSameKey(info.getPrimaryKeys(), info.getRowType(), lake);
    } else if (entry.lake() == null) {
      // This only drafts the target. Beside one that exists, the job leaves its last error.
      createMirrorRole().standing(info);
    }
  }

  /** Fails unless the lake table and the logs are what the entry's offsets describe. */
  void checkProgress(TableInfo info, Ledger.Entry entry) throws IOException {
    LakeTable lake = entry.lake();
    if (lake == null) {
      return;
    }
    SourceTable table = FlussCatalog.identify(info);
    if (entry.service()) {
      Reconciliation.isLakeAhead(
          lake, entry.newest(), entry.snapshotId(), table, Targets.source(info));
    } else {
      createMirrorRole().checkLineage(info, lake);
    }
    Map<Bucket, FlussCatalog.Partition> buckets = new FlussCatalog(fluss).buckets(info);
    Map<Bucket, Long> ends = new LogOffsets(fluss).latest(table, buckets.keySet());
    new LogContinuity(fluss, table, buckets, ends, entry.offsets(), entry.getRecordedProperties())
        .check();
  }

  private MirrorRole createMirrorRole() {
    return new MirrorRole(options, new FlussCatalog(fluss), targets);
  }
}
