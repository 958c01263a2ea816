package io.flusstiering.paimon.write;

import io.flusstiering.arrow.RecordBatch;
import io.flusstiering.paimon.types.PaimonValues;
import java.util.ArrayList;
import java.util.List;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.BigIntVector;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.TinyIntVector;
import org.apache.fluss.record.ChangeType;
import org.apache.paimon.table.SpecialFields;

/** Puts what a keyed file holds in front of a batch's columns: key, sequence number and kind. */
final class KeyValueColumns implements AutoCloseable {
  private static final byte[] KINDS = new byte[ChangeType.values().length];

  static {
    for (ChangeType change : ChangeType.values()) {
      KINDS[change.toByteValue()] = PaimonValues.kind(change).toByteValue();
    }
  }

  private final int[] key;
  private final BigIntVector sequences;
  private final TinyIntVector kinds;

  KeyValueColumns(int[] key, BufferAllocator allocator) {
    this.key = key;
    sequences = new BigIntVector(SpecialFields.SEQUENCE_NUMBER.name(), allocator);
    kinds = new TinyIntVector(SpecialFields.VALUE_KIND.name(), allocator);
    release();
  }

  /** The result is valid until the next call. Sequence numbers go up by {@code step} a row. */
  RecordBatch of(RecordBatch batch, long firstSequence, int step) {
    sequences.setValueCount(batch.to());
    kinds.setValueCount(batch.to());
    byte[] changes = batch.changes();
    long sequence = firstSequence;
    for (int row = batch.from(); row < batch.to(); row++) {
      sequences.set(row, sequence);
      kinds.set(row, KINDS[changes == null ? ChangeType.INSERT.toByteValue() : changes[row]]);
      sequence += step;
    }
    List<FieldVector> columns = new ArrayList<>();
    for (int column : key) {
      columns.add(batch.columns().get(column));
    }
    columns.add(sequences);
    columns.add(kinds);
    columns.addAll(batch.columns());
    return new RecordBatch(columns, changes, batch.from(), batch.to());
  }

  /** How many rows are deletes or before images. */
  static int retractions(RecordBatch batch) {
    byte[] changes = batch.changes();
    byte delete = ChangeType.DELETE.toByteValue();
    byte before = ChangeType.UPDATE_BEFORE.toByteValue();
    int count = 0;
    for (int row = batch.from(); changes != null && row < batch.to(); row++) {
      count += changes[row] == delete || changes[row] == before ? 1 : 0;
    }
    return count;
  }

  /** Frees the memory. More batches may follow. */
  void release() {
    for (FieldVector vector : List.of(sequences, kinds)) {
      vector.clear();
      vector.setInitialCapacity(64);
    }
  }

  @Override
  public void close() {
    sequences.close();
    kinds.close();
  }
}
