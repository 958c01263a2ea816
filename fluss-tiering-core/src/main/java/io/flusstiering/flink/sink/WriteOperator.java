package io.flusstiering.flink.sink;

import io.flusstiering.flink.Job;
import io.flusstiering.round.SinkEngine;
import io.flusstiering.round.SinkFileScope;
import io.flusstiering.round.SinkFiles;
import io.flusstiering.round.SinkInput;
import io.flusstiering.round.Target;
import io.flusstiering.round.TieringException;
import java.util.Optional;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.table.data.RowData;
import org.jspecify.annotations.Nullable;

/** Writes the sink's rows to files. It keeps no rows in state, and so rescales freely. */
abstract class WriteOperator extends SinkOperator<RowData> {
  private static final long serialVersionUID = 1L;

  private transient @Nullable Target target;
  private transient SinkEngine.@Nullable Writer writer;

  WriteOperator(Job job, SinkInput input) {
    super(job, input);
  }

  /** Empty if the rows are to be dropped. */
  abstract Optional<Target> findTarget() throws InterruptedException;

  /** The scope of the files that are begun now, or null in a bounded job. */
  abstract @Nullable SinkFileScope getFileScope();

  @Override
  public void open() throws Exception {
    super.open();
    try {
      target = findTarget().orElse(null);
    } catch (TieringException e) {
      throw escalate(e);
    }
  }

  @Override
  public void processElement(StreamRecord<RowData> element) {
    if (target == null) {
      return;
    }
    try {
      if (writer == null) {
        writer =
            engine().newWriter(target, index(), job.memory(flinkConfiguration()), getFileScope());
      }
      writer.write(element.getValue());
    } catch (TieringException e) {
      throw escalate(e);
    }
  }

  /** Completes the files of the rows since the last call, if there were any. */
  final Optional<SinkFiles> finishFiles(boolean endsInput) {
    try (SinkEngine.Writer finishing = writer) {
      writer = null;
      return Optional.ofNullable(finishing).map(open -> open.finish(endsInput));
    } catch (TieringException e) {
      throw escalate(e);
    }
  }

  @Override
  public void close() throws Exception {
    try {
      if (writer != null) {
        writer.close();
      }
    } finally {
      super.close();
    }
  }
}
