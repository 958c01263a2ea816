package io.flusstiering.arrow;

import java.util.List;
import org.apache.arrow.vector.FieldVector;
import org.apache.flink.annotation.PublicEvolving;
import org.apache.fluss.record.ChangeType;
import org.jspecify.annotations.Nullable;

/**
 * Rows {@code from} (inclusive) to {@code to} (exclusive) of some columns, laid out as {@link
 * ArrowTypes} says. Values under a null, also in the children of a null struct, are arbitrary.
 *
 * @param changes a {@link ChangeType} byte for each row, indexed like the columns; null if all rows
 *     are appended
 */
@SuppressWarnings("ArrayRecordComponent") // A borrowed view, never compared.
@PublicEvolving
public record RecordBatch(List<FieldVector> columns, byte @Nullable [] changes, int from, int to) {

  public int size() {
    return to - from;
  }

  public ChangeType change(int row) {
    return changes == null ? ChangeType.APPEND_ONLY : ChangeType.fromByteValue(changes[row]);
  }

  /** Other rows of the same columns. Like all row numbers, these count from the columns' start. */
  public RecordBatch rows(int newFrom, int newTo) {
    return new RecordBatch(columns, changes, newFrom, newTo);
  }
}
