package io.flusstiering.flink.sink;

import io.flusstiering.flink.Job;
import io.flusstiering.round.SinkCheckpoint;
import io.flusstiering.round.SinkFiles;
import io.flusstiering.round.SinkInput;
import io.flusstiering.round.TieringException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.apache.flink.api.common.state.ListState;
import org.apache.flink.api.common.state.ListStateDescriptor;
import org.apache.flink.api.common.typeutils.base.array.BytePrimitiveArraySerializer;
import org.apache.flink.core.memory.DataInputDeserializer;
import org.apache.flink.runtime.state.StateInitializationContext;
import org.apache.flink.runtime.state.StateSnapshotContext;
import org.apache.flink.streaming.api.watermark.Watermark;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the writers' files in each checkpoint, and commits them once it is complete. It counts on
 * aligned barriers: what has come before one is exactly what the sources will not read again.
 */
final class CheckpointCommitter extends SinkOperator<byte[]> {
  private static final long serialVersionUID = 1L;

  private transient @Nullable ListState<byte[]> stored;
  private transient @Nullable SinkState state;
  private transient @Nullable List<SinkFiles> received;
  private transient @Nullable Long watermark;
  private transient boolean ending;
  private transient volatile long rows;
  private transient volatile long lastCommitMillis;

  CheckpointCommitter(Job job, SinkInput input) {
    super(job, input);
  }

  @Override
  public void initializeState(StateInitializationContext context) throws Exception {
    stored =
        context
            .getOperatorStateStore()
            .getListState(
                new ListStateDescriptor<>(
                    "fluss-tiering-sink", BytePrimitiveArraySerializer.INSTANCE));
    try {
      for (byte[] bytes : stored.get()) {
        state = SinkState.fromBytes(bytes);
      }
    } catch (TieringException e) {
      throw escalate(e);
    }
  }

  @Override
  public void open() throws Exception {
    super.open();
    received = new ArrayList<>();
    lastCommitMillis = System.currentTimeMillis();
    getMetricGroup().gauge("committedRows", () -> rows);
    getMetricGroup()
        .gauge("millisSinceCommit", () -> System.currentTimeMillis() - lastCommitMillis);
    if (state == null) {
      state = SinkState.fresh();
    } else {
      // Whatever a restored checkpoint holds is complete.
      commit(state.pending());
    }
  }

  @Override
  public void processElement(StreamRecord<byte[]> element) throws IOException {
    Objects.requireNonNull(received)
        .add(SinkState.readFiles(new DataInputDeserializer(element.getValue()), SinkState.VERSION));
  }

  @Override
  public void processWatermark(Watermark mark) {
    // The one that ends the input is no time.
    if (mark.getTimestamp() != Long.MAX_VALUE) {
      watermark = mark.getTimestamp();
    }
  }

  @Override
  public void finish() {
    ending = true;
  }

  @Override
  public void snapshotState(StateSnapshotContext context) throws Exception {
    List<SinkFiles> files = Objects.requireNonNull(received);
    state = Objects.requireNonNull(state).plus(context.getCheckpointId(), watermark, ending, files);
    files.clear();
    ending = false;
    Objects.requireNonNull(stored).update(List.of(state.toBytes()));
  }

  @Override
  public void notifyCheckpointComplete(long checkpointId) throws Exception {
    super.notifyCheckpointComplete(checkpointId);
    List<SinkCheckpoint> due = Objects.requireNonNull(state).upTo(checkpointId);
    if (!due.isEmpty()) {
      commit(due);
    }
  }

  @SuppressWarnings("NonAtomicVolatileUpdate") // Other threads only read.
  private void commit(List<SinkCheckpoint> due) {
    SinkState before = Objects.requireNonNull(state);
    try {
      rows += engine().commitCheckpoints(before.sinkId(), before.committed(), due);
    } catch (TieringException e) {
      throw escalate(e);
    }
    state = before.without(due);
    lastCommitMillis = System.currentTimeMillis();
  }
}
