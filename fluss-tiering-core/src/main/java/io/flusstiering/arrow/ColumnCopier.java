package io.flusstiering.arrow;

import java.util.List;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.FieldVector;
import org.apache.fluss.types.RowType;

/** Reused columns that rows of other columns of the same type are copied to. */
public final class ColumnCopier implements AutoCloseable {
  private static final int INITIAL_ROWS = 64;

  private final BufferAllocator allocator;
  private final List<FieldVector> columns;
  private int size;

  public ColumnCopier(RowType type, BufferAllocator parent) {
    allocator = parent.newChildAllocator("column copier", 0, Long.MAX_VALUE);
    columns = ArrowTypes.newVectors(type, allocator);
    release();
  }

  /** Appends rows {@code from} (inclusive) to {@code to} (exclusive) of the source. */
  public void append(List<FieldVector> source, int from, int to) {
    copy(source, new VectorCopy.Rows(null, from, to - from));
  }

  /** Appends the rows {@code index[from]} to {@code index[to - 1]} of the source. */
  public void gather(List<FieldVector> source, int[] index, int from, int to) {
    copy(source, new VectorCopy.Rows(index, from, to - from));
  }

  /** The same vectors for the copier's whole life. They hold {@link #size} rows. */
  public List<FieldVector> columns() {
    return columns;
  }

  public int size() {
    return size;
  }

  /** The bytes allocated, used or not. */
  public long memory() {
    return allocator.getAllocatedMemory();
  }

  /** Forgets the rows and keeps the memory for the next. */
  public void clear() {
    size = 0;
  }

  /** Forgets the rows and frees the memory. More rows may follow. */
  public void release() {
    size = 0;
    for (FieldVector column : columns) {
      column.clear();
      column.setInitialCapacity(INITIAL_ROWS);
    }
  }

  @Override
  public void close() {
    columns.forEach(FieldVector::close);
    allocator.close();
  }

  private void copy(List<FieldVector> source, VectorCopy.Rows rows) {
    if (rows.count() == 0) {
      return;
    }
    for (int i = 0; i < columns.size(); i++) {
      VectorCopy.copy(source.get(i), rows, columns.get(i), size);
      columns.get(i).setValueCount(size + rows.count());
    }
    size += rows.count();
  }
}
