package io.flusstiering.engine.columns;

import io.flusstiering.arrow.RecordBatch;
import io.flusstiering.arrow.ValueReader;
import io.flusstiering.fluss.ChangeHandler;
import io.flusstiering.lake.LakeWriter;
import io.flusstiering.lake.RecordBatchWriter;
import java.io.IOException;
import java.util.Objects;
import java.util.function.LongConsumer;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.fluss.record.ChangeType;
import org.apache.fluss.row.InternalRow;
import org.apache.fluss.types.RowType;
import org.jspecify.annotations.Nullable;

/** Passes a bucket's changes to a lake writer, by the batch path or by the row path. */
public final class WriterFeed implements ChangeHandler, AutoCloseable {
  private static final int ROWS_BETWEEN_REPORTS = 4096;

  private record Views(BatchAligner batches, AlignedRow rows, ValueReader.Rows reader) {}

  private final LakeWriter writer;
  private final @Nullable RecordBatchWriter batchWriter;
  private final ColumnMapping mapping;
  private final KeyPrecision keys;
  private final int bucket;
  private final BufferAllocator allocator;
  private final LongConsumer progress;
  private @Nullable Views views;
  private long rows;
  private long reported;
  private long maxTimestamp = -1;

  /**
   * Starts a feed.
   *
   * @param batchWriter the same writer, if batches are to reach it as they are
   */
  public WriterFeed(
      LakeWriter writer,
      @Nullable RecordBatchWriter batchWriter,
      ColumnMapping mapping,
      KeyPrecision keys,
      int bucket,
      BufferAllocator allocator,
      LongConsumer progress) {
    this.writer = writer;
    this.batchWriter = batchWriter;
    this.mapping = mapping;
    this.keys = keys;
    this.bucket = bucket;
    this.allocator = allocator;
    this.progress = progress;
  }

  @Override
  public void schema(RowType columns) {
    close();
    views =
        new Views(
            new BatchAligner(mapping, columns, bucket, allocator),
            new AlignedRow(mapping, columns, bucket),
            ValueReader.rows(columns));
  }

  @Override
  public void batch(RecordBatch batch, long baseOffset, long timestamp) throws IOException {
    Views current = Objects.requireNonNull(views);
    if (batchWriter != null) {
      RecordBatch aligned = current.batches().align(batch, baseOffset, timestamp);
      keys.check(aligned);
      batchWriter.write(aligned);
      count(batch.size(), timestamp);
      return;
    }
    for (int i = batch.from(); i < batch.to(); i++) {
      row(batch.change(i), current.reader().read(batch.columns(), i), baseOffset + i, timestamp);
    }
  }

  @Override
  public void row(ChangeType change, InternalRow row, long offset, long timestamp)
      throws IOException {
    InternalRow aligned = Objects.requireNonNull(views).rows().of(row, offset, timestamp);
    keys.check(aligned);
    writer.write(change, aligned);
    count(1, timestamp);
  }

  @Override
  public void alive() {
    progress.accept(rows - reported);
    reported = rows;
  }

  public long rows() {
    return rows;
  }

  public long maxTimestamp() {
    return maxTimestamp;
  }

  private void count(int written, long timestamp) {
    rows += written;
    maxTimestamp = Math.max(maxTimestamp, timestamp);
    if (rows - reported >= ROWS_BETWEEN_REPORTS) {
      alive();
    }
  }

  @Override
  public void close() {
    if (views != null) {
      views.batches().close();
      views = null;
    }
  }
}
