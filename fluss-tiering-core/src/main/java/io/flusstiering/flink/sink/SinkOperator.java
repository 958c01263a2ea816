package io.flusstiering.flink.sink;

import io.flusstiering.flink.Job;
import io.flusstiering.round.SinkEngine;
import io.flusstiering.round.SinkInput;
import io.flusstiering.round.TieringException;
import java.util.Objects;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.jspecify.annotations.Nullable;

/** An operator of the sink, with an engine of its own. */
abstract class SinkOperator<T> extends AbstractStreamOperator<byte[]>
    implements OneInputStreamOperator<T, byte[]> {
  private static final long serialVersionUID = 1L;

  final Job job;
  private final SinkInput input;
  private transient @Nullable SinkEngine engine;

  SinkOperator(Job job, SinkInput input) {
    this.job = job;
    this.input = input;
  }

  @Override
  public void open() throws Exception {
    engine = job.namedAsIn(getMetricGroup()).newSinkEngine(input, flinkConfiguration(), index());
  }

  final SinkEngine engine() {
    return Objects.requireNonNull(engine);
  }

  final int index() {
    return getRuntimeContext().getTaskInfo().getIndexOfThisSubtask();
  }

  final Configuration flinkConfiguration() {
    return getRuntimeContext().getTaskManagerRuntimeInfo().getConfiguration();
  }

  /** The sink takes its shape when it is added to a program, which may change its mind later. */
  static TieringException changedMode() {
    return TieringException.permanent(
        "Checkpointing or the runtime mode was changed after the sink was added to the program."
            + " Set them first.");
  }

  boolean isStreaming() {
    return true;
  }

  /** Leaves it to Flink's restart strategy to try again, unless that cannot help. */
  RuntimeException escalate(TieringException failure) {
    // A bounded job reports to whoever waits for it.
    if (engine != null && isStreaming()) {
      engine.recordFailure(failure);
    }
    return failure.isPermanent() ? Job.fatal(failure) : failure;
  }

  @Override
  public void close() throws Exception {
    if (engine != null) {
      engine.close();
    }
    super.close();
  }
}
