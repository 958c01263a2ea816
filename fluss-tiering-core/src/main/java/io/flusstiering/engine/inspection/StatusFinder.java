package io.flusstiering.engine.inspection;

import io.flusstiering.engine.failure.Failures;
import io.flusstiering.engine.targets.Targets;
import io.flusstiering.engine.tiering.DroppedPartitions;
import io.flusstiering.engine.tiering.Planner;
import io.flusstiering.fluss.FlussCatalog;
import io.flusstiering.fluss.FlussClient;
import io.flusstiering.lake.LakeSnapshot;
import io.flusstiering.lake.LakeTable;
import io.flusstiering.options.JobOptions;
import io.flusstiering.options.Options;
import io.flusstiering.round.Lag;
import io.flusstiering.round.Recovery;
import io.flusstiering.round.SourceTable;
import io.flusstiering.round.TableStatus;
import io.flusstiering.round.TableStatus.LastCommit;
import io.flusstiering.round.TableStatus.State;
import io.flusstiering.round.TieringException;
import io.flusstiering.round.WritePath;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.apache.fluss.metadata.TableInfo;
import org.jspecify.annotations.Nullable;

/** Finds out how one table stands, as far as its faults allow. */
final class StatusFinder {
  /** What a round may take beyond the freshness before its table counts as behind. */
  private static final Duration LEEWAY = Duration.ofSeconds(30);

  private final JobOptions options;
  private final FlussClient fluss;
  private final Targets targets;
  private final SourceTable table;

  private @Nullable String target;
  private @Nullable Lag lag;
  private @Nullable LastCommit commit;
  private @Nullable WritePath writePath;

  StatusFinder(JobOptions options, FlussClient fluss, Targets targets, SourceTable table) {
    this.options = options;
    this.fluss = fluss;
    this.targets = targets;
    this.table = table;
  }

  TableStatus find() {
    try {
      return examine();
    } catch (IOException | RuntimeException e) {
      TieringException reason = new Failures(options).explain(e);
      return status(reason.isPermanent() ? State.PAUSED : State.FAILING, reason.getMessage());
    }
  }

  private TableStatus examine() throws IOException {
    TableInfo info = new FlussCatalog(fluss).info(table);
    Ledger.Entry entry = new Ledger(options, fluss, targets).lookUp(info);
    target = entry.target();
    commit = Optional.ofNullable(entry.newest()).map(StatusFinder::describe).orElse(null);
    Lag measured = new LagMeter(fluss).measure(info, entry.offsets());
    lag = measured;
    Diagnosis diagnosis = new Diagnosis(options, fluss, targets);
    diagnosis.checkProgress(info, entry);
    diagnosis.check(info, entry);
    LakeTable lake = entry.lake();
    if (lake != null) {
      writePath = Planner.writePath(targets.factory(), info, lake);
      Optional<LastError> noted = LastError.read(lake, Long.toString(table.id()));
      if (noted.isPresent() && measured.rows() > 0 && isAfterCommit(noted.get().time())) {
        return status(
            noted.get().permanent() ? State.PAUSED : State.FAILING, noted.get().message());
      }
    }
    Duration freshness =
        options.find(Options.FRESHNESS).orElse(info.getTableConfig().getDataLakeFreshness());
    return measured.time().compareTo(freshness.multipliedBy(2).plus(LEEWAY)) > 0
        ? status(
            State.BEHIND,
            "Rows wait for much longer than the freshness. Check that the job runs, that it may"
                + " write to the lake, and that it has enough readers.")
        : status(State.OK, lake == null ? null : describeDroppedPartitions(info, lake, entry));
  }

  private @Nullable String describeDroppedPartitions(
      TableInfo info, LakeTable lake, Ledger.Entry entry) throws IOException {
    List<String> warnings =
        new DroppedPartitions(info, lake)
            .listWarnings(
                new FlussCatalog(fluss).buckets(info).keySet(),
                Objects.requireNonNullElse(entry.offsets(), Map.of()),
                entry.getRecordedProperties());
    return warnings.isEmpty()
        ? null
        : "%s Run '%s --accept-gap' to acknowledge this."
            .formatted(String.join(" ", warnings), Recovery.getCommand(table));
  }

  private boolean isAfterCommit(Instant time) {
    return commit == null || time.isAfter(commit.time());
  }

  private TableStatus status(State state, @Nullable String error) {
    return new TableStatus(table.toString(), state, target, lag, commit, writePath, error);
  }

  static LastCommit describe(LakeSnapshot snapshot) {
    return new LastCommit(
        snapshot.id(),
        Instant.ofEpochMilli(snapshot.timeMillis()),
        Optional.ofNullable(snapshot.watermark()).map(Instant::ofEpochMilli).orElse(null));
  }
}
