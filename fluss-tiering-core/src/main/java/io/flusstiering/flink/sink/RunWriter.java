package io.flusstiering.flink.sink;

import io.flusstiering.flink.Job;
import io.flusstiering.round.SinkFileScope;
import io.flusstiering.round.SinkInput;
import io.flusstiering.round.Target;
import java.util.Objects;
import java.util.Optional;
import org.apache.flink.runtime.jobgraph.OperatorID;
import org.apache.flink.runtime.operators.coordination.OperatorCoordinator;
import org.apache.flink.runtime.operators.coordination.OperatorEventDispatcher;
import org.apache.flink.runtime.operators.coordination.OperatorEventGateway;
import org.apache.flink.streaming.api.operators.CoordinatedOperatorFactory;
import org.apache.flink.streaming.api.operators.OneInputStreamOperatorFactory;
import org.apache.flink.streaming.api.operators.SimpleOperatorFactory;
import org.apache.flink.streaming.api.operators.StreamOperator;
import org.apache.flink.streaming.api.operators.StreamOperatorParameters;
import org.apache.flink.table.data.RowData;
import org.jspecify.annotations.Nullable;

/** Gets its target from the {@link RunCoordinator}, and hands it its files at the end of input. */
final class RunWriter extends WriteOperator {
  private static final long serialVersionUID = 1L;

  private transient @Nullable OperatorEventGateway coordinator;
  private transient RunCoordinator.@Nullable Planned planned;

  private RunWriter(Job job, SinkInput input) {
    super(job, input);
  }

  @Override
  Optional<Target> findTarget() throws InterruptedException {
    while (planned == null) {
      // Events come as mail of the lowest priority, which only this executor runs.
      getContainingTask().getEnvironment().getMainMailboxExecutor().yield();
    }
    return Optional.ofNullable(planned.target());
  }

  @Override
  boolean isStreaming() {
    return false;
  }

  @Override
  @Nullable SinkFileScope getFileScope() {
    return null;
  }

  @Override
  public void finish() {
    Objects.requireNonNull(coordinator)
        .sendEventToCoordinator(new RunCoordinator.Finished(finishFiles(true).stream().toList()));
  }

  /** Makes the writers and their coordinator. */
  static final class Factory extends SimpleOperatorFactory<byte[]>
      implements CoordinatedOperatorFactory<byte[]>,
          OneInputStreamOperatorFactory<RowData, byte[]> {
    private static final long serialVersionUID = 1L;

    private final Job job;
    private final SinkInput input;

    Factory(Job job, SinkInput input) {
      super(new RunWriter(job, input));
      this.job = job;
      this.input = input;
    }

    @Override
    @SuppressWarnings("TypeParameterUnusedInFormals") // Flink's signature.
    public <T extends StreamOperator<byte[]>> T createStreamOperator(
        StreamOperatorParameters<byte[]> parameters) {
      T operator = super.createStreamOperator(parameters);
      RunWriter writer = (RunWriter) operator;
      OperatorID id = parameters.getStreamConfig().getOperatorID();
      OperatorEventDispatcher events = parameters.getOperatorEventDispatcher();
      writer.coordinator = events.getOperatorEventGateway(id);
      events.registerEventHandler(id, event -> writer.planned = (RunCoordinator.Planned) event);
      return operator;
    }

    @Override
    public OperatorCoordinator.Provider getCoordinatorProvider(String name, OperatorID id) {
      return new RunCoordinator.Maker(job, input, id);
    }
  }
}
