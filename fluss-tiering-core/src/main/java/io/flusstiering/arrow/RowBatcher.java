package io.flusstiering.arrow;

import java.util.Arrays;
import java.util.List;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.FieldVector;
import org.apache.fluss.record.ChangeType;
import org.apache.fluss.row.InternalRow;
import org.apache.fluss.types.RowType;
import org.jspecify.annotations.Nullable;

/** Gathers Fluss's rows into reused columns. */
public final class RowBatcher implements AutoCloseable {
  /** Enough rows that the work for each batch is lost among them. */
  private static final int FULL_ROWS = 1024;

  /** Keeps batches of very wide rows small. */
  private static final long FULL_BYTES = 4 << 20;

  private final BatchLimit limit = new BatchLimit(FULL_ROWS, FULL_BYTES);
  private final RowType type;
  private final List<FieldVector> vectors;
  private final FlussColumn[] columns;
  private byte[] changes = new byte[FULL_ROWS];
  private @Nullable RecordBatch batch;
  private long bytes;
  private int size;

  public RowBatcher(RowType type, BufferAllocator allocator) {
    this.type = type;
    vectors = ArrowTypes.newVectors(type, allocator);
    columns = new FlussColumn[vectors.size()];
    startColumns();
  }

  public void add(ChangeType change, InternalRow row) {
    if (size == changes.length) {
      changes = Arrays.copyOf(changes, 2 * size);
    }
    changes[size++] = change.toByteValue();
    for (int i = 0; i < columns.length; i++) {
      columns[i].add(row, i);
    }
  }

  public boolean isEmpty() {
    return size == 0;
  }

  /** Whether the batch is worth writing. More rows may be added all the same. */
  public boolean isFull() {
    return limit.isReached(size, bytes);
  }

  /** The rows added so far. It is valid until {@link #clear}, and none may be added before that. */
  public RecordBatch batch() {
    if (batch == null) {
      Arrays.stream(columns).forEach(FlussColumn::moveToVector);
      batch = new RecordBatch(vectors, changes, 0, size);
    }
    return batch;
  }

  public void clear() {
    if (!limit.endBatch(size, bytes) || batch == null) {
      vectors.forEach(FieldVector::clear);
      startColumns();
    }
    batch = null;
    size = 0;
  }

  @Override
  public void close() {
    vectors.forEach(FieldVector::close);
  }

  private void startColumns() {
    bytes = 0;
    Arrays.setAll(
        columns, i -> new FlussColumn(type.getTypeAt(i), vectors.get(i), more -> bytes += more));
  }
}
