package io.flusstiering.flink.sink;

import io.flusstiering.flink.Job;
import io.flusstiering.round.SinkFileScope;
import io.flusstiering.round.SinkFiles;
import io.flusstiering.round.SinkInput;
import io.flusstiering.round.Target;
import java.io.IOException;
import java.util.Objects;
import java.util.Optional;
import org.apache.flink.api.common.state.BroadcastState;
import org.apache.flink.api.common.state.MapStateDescriptor;
import org.apache.flink.api.common.typeutils.base.StringSerializer;
import org.apache.flink.core.memory.DataOutputSerializer;
import org.apache.flink.runtime.jobgraph.JobType;
import org.apache.flink.runtime.state.StateInitializationContext;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.jspecify.annotations.Nullable;

/** Sends its files to the {@link CheckpointCommitter} just ahead of each barrier. */
final class CheckpointWriter extends WriteOperator {
  private static final long serialVersionUID = 1L;

  private static final MapStateDescriptor<String, String> STATE =
      new MapStateDescriptor<>(
          "fluss-tiering-writer", StringSerializer.INSTANCE, StringSerializer.INSTANCE);
  private static final String WRITER_ID = "id";

  private transient @Nullable SinkFileScope scope;

  CheckpointWriter(Job job, SinkInput input) {
    super(job, input);
  }

  /**
   * Broadcast state, because Flink takes no checkpoint of union state once a subtask has finished.
   */
  @Override
  public void initializeState(StateInitializationContext context) throws Exception {
    BroadcastState<String, String> state = context.getOperatorStateStore().getBroadcastState(STATE);
    if (!state.contains(WRITER_ID)) {
      state.put(WRITER_ID, job.withExecutionId(getMetricGroup()).run().id());
    }
    scope = new SinkFileScope(state.get(WRITER_ID), context.getRestoredCheckpointId().orElse(0));
  }

  @Override
  SinkFileScope getFileScope() {
    return Objects.requireNonNull(scope);
  }

  @Override
  Optional<Target> findTarget() {
    if (getContainingTask().getEnvironment().getJobType() == JobType.BATCH) {
      throw changedMode();
    }
    return Optional.of(
        engine().createTarget(getRuntimeContext().getTaskInfo().getNumberOfParallelSubtasks()));
  }

  @Override
  public void prepareSnapshotPreBarrier(long checkpointId) throws IOException {
    sendFiles(false);
    scope = new SinkFileScope(getFileScope().writerId(), checkpointId);
  }

  @Override
  public void finish() throws IOException {
    sendFiles(true);
  }

  private void sendFiles(boolean endsInput) throws IOException {
    Optional<SinkFiles> files = finishFiles(endsInput);
    if (files.isPresent()) {
      DataOutputSerializer out = new DataOutputSerializer(1024);
      SinkState.write(files.get(), out);
      output.collect(new StreamRecord<>(out.getCopyOfBuffer()));
    }
  }
}
