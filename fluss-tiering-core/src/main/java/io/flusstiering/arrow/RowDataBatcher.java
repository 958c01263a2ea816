package io.flusstiering.arrow;

import java.util.Arrays;
import java.util.List;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.FieldVector;
import org.apache.flink.table.data.RowData;
import org.apache.flink.types.RowKind;
import org.apache.fluss.record.ChangeType;
import org.apache.fluss.types.RowType;

/** Gathers Flink's rows into reused columns. */
public final class RowDataBatcher implements AutoCloseable {
  /** Enough rows that the work for each batch is lost among them. */
  private static final int FULL_ROWS = 4096;

  /** Keeps batches of very wide rows small. */
  private static final long FULL_BYTES = 8 << 20;

  private final BatchLimit limit = new BatchLimit(FULL_ROWS, FULL_BYTES);
  private final RowType type;
  private final int[] fields;
  private final boolean[] inKey;
  private final boolean[] required;
  private final boolean keyed;
  private final List<FieldVector> vectors;
  private final RowDataColumn[] columns;
  private final byte[] changes = new byte[FULL_ROWS];
  private long bytes;
  private int size;

  /**
   * Starts with no rows.
   *
   * @param rows the type of the rows that will come
   * @param type those of their columns that are to be gathered
   * @param key the primary key; without one, all rows must be inserts
   */
  public RowDataBatcher(RowType rows, RowType type, List<String> key, BufferAllocator allocator) {
    this.type = type;
    List<String> names = type.getFieldNames();
    fields = names.stream().mapToInt(rows::getFieldIndex).toArray();
    inKey = new boolean[fields.length];
    required = new boolean[fields.length];
    for (int i = 0; i < fields.length; i++) {
      inKey[i] = key.stream().anyMatch(names.get(i)::equalsIgnoreCase);
      required[i] = !type.getTypeAt(i).isNullable();
    }
    keyed = !key.isEmpty();
    vectors = ArrowTypes.newVectors(type, allocator);
    columns = new RowDataColumn[fields.length];
    startColumns();
  }

  /**
   * Copies a row.
   *
   * @throws IllegalArgumentException if the row does not fit; no more can be added then
   */
  public void add(RowData row) {
    RowKind kind = row.getRowKind();
    if (kind != RowKind.INSERT && !keyed) {
      throw new IllegalArgumentException(
          "A row is of kind %s, but without a primary key the sink takes only inserts. Name the key."
              .formatted(kind));
    }
    ChangeType change = change(kind);
    for (int i = 0; i < columns.length; i++) {
      if (!row.isNullAt(fields[i])) {
        columns[i].addPresent(row, fields[i]);
      } else if (!required[i]) {
        columns[i].addNull();
      } else if ((change == ChangeType.DELETE || change == ChangeType.UPDATE_BEFORE) && !inKey[i]) {
        // A retraction need bring only its key.
        columns[i].addBlank();
      } else {
        throw columns[i].misfit("a null, but is " + (inKey[i] ? "in the primary key" : "NOT NULL"));
      }
    }
    changes[size++] = change.toByteValue();
  }

  public boolean isEmpty() {
    return size == 0;
  }

  /** Whether the batch must be taken before another row is added. */
  public boolean isFull() {
    return limit.isReached(size, bytes);
  }

  /** The rows added since the last call, valid until the next row is added. */
  public RecordBatch take() {
    for (RowDataColumn column : columns) {
      column.moveToVector();
    }
    RecordBatch batch = new RecordBatch(vectors, keyed ? changes : null, 0, size);
    if (!limit.endBatch(size, bytes)) {
      startColumns();
    }
    size = 0;
    return batch;
  }

  @Override
  public void close() {
    vectors.forEach(FieldVector::close);
  }

  private void startColumns() {
    bytes = 0;
    Arrays.setAll(
        columns, i -> new RowDataColumn(type.getTypeAt(i), vectors.get(i), more -> bytes += more));
  }

  private static ChangeType change(RowKind kind) {
    return switch (kind) {
      case INSERT -> ChangeType.INSERT;
      case UPDATE_AFTER -> ChangeType.UPDATE_AFTER;
      case UPDATE_BEFORE -> ChangeType.UPDATE_BEFORE;
      case DELETE -> ChangeType.DELETE;
    };
  }
}
