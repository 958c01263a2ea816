package io.flusstiering.engine.sink;

import io.flusstiering.engine.inspection.SinkStatuses;
import io.flusstiering.engine.targets.LakeFactories;
import io.flusstiering.engine.targets.Targets;
import io.flusstiering.lake.LakeTable;
import io.flusstiering.options.JobOptions;
import io.flusstiering.round.SinkInput;
import io.flusstiering.round.SinkInspector;
import io.flusstiering.round.TableStatus;
import io.flusstiering.round.TieringException;
import io.flusstiering.round.WritePath;
import java.io.IOException;
import java.util.List;
import org.apache.flink.util.function.FunctionWithException;

/** Opens the lake for each call. */
public final class DefaultSinkInspector implements SinkInspector {
  private final JobOptions options;
  private final SinkFailures failures;

  public DefaultSinkInspector(JobOptions options) {
    this.options = options;
    failures = new SinkFailures(options);
  }

  @Override
  public boolean targetExists() {
    return query(targets -> new SinkTarget(options, targets).find().isPresent());
  }

  @Override
  public ChangeSupport getChangeSupport(SinkInput input) {
    if (!LakeFactories.of(options.format()).hasMergeEngines()) {
      return ChangeSupport.DEFAULT;
    }
    return query(
        targets -> {
          SinkTarget target = new SinkTarget(options, targets);
          return target
              .find()
              .orElseGet(
                  () -> failures.explained(() -> target.prepare(input, 1).orElseThrow().table()))
              .merging()
              .map(
                  table ->
                      new ChangeSupport(
                          table.requiresBeforeImages(), table.findRetractionError().orElse(null)))
              .orElse(ChangeSupport.DEFAULT);
        });
  }

  @Override
  public List<TableStatus> status() {
    return query(
        targets -> {
          LakeTable table =
              new SinkTarget(options, targets)
                  .find()
                  .orElseThrow(
                      () ->
                          TieringException.permanent(
                              "The table does not exist. Check its name and the 'datalake.*' options."));
          WritePath writePath =
              Targets.takesBatches(targets.factory(), table)
                  ? WritePath.BATCHES
                  : WritePath.rowsBecause("the lake's writer for this table takes rows");
          return new SinkStatuses(table)
              .list(
                  SinkCommitter.USER_PREFIX,
                  options.redact(SinkTarget.address(options).toString()),
                  writePath);
        });
  }

  @Override
  public void close() {}

  private <T> T query(FunctionWithException<Targets, T, IOException> query) {
    return failures.explained(
        () -> {
          try (Targets targets = new Targets(options)) {
            return query.apply(targets);
          }
        });
  }
}
