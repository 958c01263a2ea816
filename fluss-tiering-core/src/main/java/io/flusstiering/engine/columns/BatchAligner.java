package io.flusstiering.engine.columns;

import io.flusstiering.arrow.ArrowTypes;
import io.flusstiering.arrow.RecordBatch;
import java.nio.ByteOrder;
import java.nio.LongBuffer;
import java.util.ArrayList;
import java.util.List;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.FieldVector;
import org.apache.fluss.types.DataField;
import org.apache.fluss.types.RowType;

/**
 * Shows the batches of one stored schema in a lake table's columns. The source's vectors are passed
 * on as they are, with vectors of nulls and of log metadata between them.
 */
final class BatchAligner implements AutoCloseable {
  private final int[] positions;
  private final int storedCount;
  private final int bucket;

  /** By lake column. Only those that the source does not supply are ever filled. */
  private final List<FieldVector> own = new ArrayList<>();

  private List<FieldVector> source = List.of();
  private List<FieldVector> aligned = List.of();
  private int capacity;

  BatchAligner(ColumnMapping mapping, RowType stored, int bucket, BufferAllocator allocator) {
    positions = mapping.positionsIn(stored);
    storedCount = stored.getFieldCount();
    this.bucket = bucket;
    for (DataField column : mapping.rowType().getFields()) {
      own.add(ArrowTypes.field(column.getName(), column.getType()).createVector(allocator));
    }
  }

  @SuppressWarnings("ReferenceEquality") // The decoder reuses one list for a schema.
  RecordBatch align(RecordBatch batch, long baseOffset, long timestamp) {
    if (batch.columns() != source) {
      source = batch.columns();
      aligned = new ArrayList<>();
      for (int i = 0; i < positions.length; i++) {
        aligned.add(isStored(i) ? source.get(positions[i]) : own.get(i));
      }
    }
    if (batch.to() > capacity) {
      grow(2 * batch.to());
    }
    for (int i = 0; i < positions.length; i++) {
      if (positions[i] == storedCount + 1) {
        fill(own.get(i).getDataBuffer(), batch, baseOffset, 1);
      } else if (positions[i] == storedCount + 2) {
        fill(own.get(i).getDataBuffer(), batch, timestamp, 0);
      }
    }
    return new RecordBatch(aligned, batch.changes(), batch.from(), batch.to());
  }

  private boolean isStored(int column) {
    return positions[column] != ColumnMapping.NOWHERE && positions[column] < storedCount;
  }

  private void grow(int rows) {
    capacity = rows;
    for (int i = 0; i < positions.length; i++) {
      if (isStored(i)) {
        continue;
      }
      FieldVector vector = own.get(i);
      vector.setInitialCapacity(rows);
      vector.allocateNew();
      vector.setValueCount(rows);
      if (positions[i] >= storedCount) {
        vector.getValidityBuffer().setOne(0, (rows + 7L) / 8);
      }
      for (int row = 0; positions[i] == storedCount && row < rows; row++) {
        vector.getDataBuffer().setInt(4L * row, bucket);
      }
    }
  }

  private static void fill(ArrowBuf longs, RecordBatch batch, long first, long step) {
    LongBuffer values =
        longs.nioBuffer(0, 8 * batch.to()).order(ByteOrder.LITTLE_ENDIAN).asLongBuffer();
    for (int row = batch.from(); row < batch.to(); row++) {
      values.put(row, first + step * row);
    }
  }

  @Override
  public void close() {
    own.forEach(FieldVector::close);
  }
}
