package io.flusstiering.write;

import io.flusstiering.arrow.RecordBatch;
import io.flusstiering.arrow.RowBatcher;
import io.flusstiering.lake.RecordBatchWriter;
import io.flusstiering.lake.WriteContext;
import java.io.IOException;
import java.util.List;
import org.apache.fluss.record.ChangeType;
import org.apache.fluss.row.InternalRow;
import org.jspecify.annotations.Nullable;

/**
 * Makes a lake writer of a sink. Rows are gathered into batches, so both paths write the same
 * files, and the sink is kept within the writer's share of memory.
 */
public final class SinkWriter<F> implements RecordBatchWriter {

  /** The lake's side of a writer's end. */
  public interface Outcome<F> {
    /** The result to send to the committer. */
    byte[] describe(List<F> files) throws IOException;

    /** Deletes every file that the sink has started, finished or not. */
    void deleteFiles() throws IOException;
  }

  private final WriteContext context;
  private final BatchSink<F> sink;
  private final Outcome<F> outcome;
  private @Nullable RowBatcher rows;
  private boolean finished;

  public SinkWriter(WriteContext context, BatchSink<F> sink, Outcome<F> outcome) {
    this.context = context;
    this.sink = sink;
    this.outcome = outcome;
  }

  @Override
  public void write(ChangeType change, InternalRow row) throws IOException {
    if (rows == null) {
      rows = new RowBatcher(context.rowType(), context.allocator());
    }
    rows.add(change, row);
    if (rows.isFull()) {
      writeGatheredRows();
    }
  }

  @Override
  public void write(RecordBatch batch) throws IOException {
    writeGatheredRows();
    writeWithinBudget(batch);
  }

  @Override
  public byte[] finish() throws IOException {
    writeGatheredRows();
    byte[] result = outcome.describe(sink.finish());
    finished = true;
    return result;
  }

  @Override
  public void close() throws IOException {
    try (sink) {
      if (rows != null) {
        rows.close();
        rows = null;
      }
    } finally {
      if (!finished) {
        outcome.deleteFiles();
      }
    }
  }

  private void writeGatheredRows() throws IOException {
    if (rows != null && !rows.isEmpty()) {
      writeWithinBudget(rows.batch());
      rows.clear();
    }
  }

  private void writeWithinBudget(RecordBatch batch) throws IOException {
    if (batch.size() > 0) {
      sink.write(batch);
      if (sink.memory() > context.memory().getAsLong()) {
        sink.flush();
      }
    }
  }
}
