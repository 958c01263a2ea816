package io.flusstiering.iceberg.write;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.flusstiering.arrow.ArrowTypes;
import io.flusstiering.arrow.KeyEncoder;
import io.flusstiering.iceberg.table.PositionDeletes;
import io.flusstiering.iceberg.table.TableState;
import io.flusstiering.iceberg.types.IcebergTypes;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.util.List;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.BigIntVector;
import org.apache.arrow.vector.BitVector;
import org.apache.arrow.vector.DateDayVector;
import org.apache.arrow.vector.DecimalVector;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.FixedSizeBinaryVector;
import org.apache.arrow.vector.IntVector;
import org.apache.arrow.vector.TimeMicroVector;
import org.apache.arrow.vector.TimeStampVector;
import org.apache.arrow.vector.VarBinaryVector;
import org.apache.arrow.vector.VarCharVector;
import org.apache.fluss.types.RowType;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.Schema;
import org.apache.iceberg.data.InternalRecordWrapper;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.deletes.PositionDeleteIndex;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.util.ByteBuffers;
import org.jspecify.annotations.Nullable;

/** Reads the keys of data files, leaving out rows that are deleted by position. */
final class StoredKeys implements AutoCloseable {
  interface Receiver {
    void accept(KeyEncoder key, long position) throws IOException;
  }

  private static final int ROWS_BETWEEN_SIGNS_OF_LIFE = 1 << 14;

  private final TableState table;
  private final Runnable alive;
  private final Schema schema;
  private final PositionDeletes deletes;
  private final KeyEncoder key;

  /** One row, so that stored keys pass through the same encoder as new ones. */
  private final List<FieldVector> row;

  StoredKeys(TableState table, BufferAllocator allocator, Runnable alive) throws IOException {
    this.alive = alive;
    this.table = table;
    schema = table.keySchema();
    deletes = new PositionDeletes(table);
    RowType type = IcebergTypes.toFluss(schema.asStruct());
    key = new KeyEncoder(type, type.getFieldNames());
    row = ArrowTypes.newVectors(type, allocator);
    row.forEach(column -> column.setInitialCapacity(1));
  }

  /** Returns the number of rows that no position delete has removed. */
  long read(DataFile file, Receiver receiver) throws IOException {
    PositionDeleteIndex deleted = deletes.of(file);
    InternalRecordWrapper internal = new InternalRecordWrapper(schema.asStruct());
    try (CloseableIterable<Record> records = table.reader(file).project(schema).build()) {
      long position = 0;
      long count = 0;
      for (Record record : records) {
        if (!deleted.isDeleted(position)) {
          internal.wrap(record);
          for (int i = 0; i < row.size(); i++) {
            set(row.get(i), internal.get(i, Object.class));
          }
          key.encode(row, 0);
          receiver.accept(key, position);
          count++;
        }
        if (position++ % ROWS_BETWEEN_SIGNS_OF_LIFE == 0) {
          alive.run();
        }
      }
      return count;
    }
  }

  private static void set(FieldVector column, @Nullable Object value) {
    if (value == null) {
      column.setNull(0);
    } else if (column instanceof BigIntVector longs) {
      longs.setSafe(0, (Long) value);
    } else if (column instanceof IntVector ints) {
      ints.setSafe(0, (Integer) value);
    } else if (column instanceof VarCharVector strings) {
      strings.setSafe(0, value.toString().getBytes(UTF_8));
    } else if (column instanceof DateDayVector dates) {
      dates.setSafe(0, (Integer) value);
    } else if (column instanceof TimeStampVector timestamps) {
      timestamps.setSafe(0, (Long) value);
    } else if (column instanceof TimeMicroVector times) {
      times.setSafe(0, (Long) value);
    } else if (column instanceof DecimalVector decimals) {
      decimals.setSafe(0, (BigDecimal) value);
    } else if (column instanceof BitVector booleans) {
      booleans.setSafe(0, (Boolean) value ? 1 : 0);
    } else if (column instanceof VarBinaryVector binaries) {
      binaries.setSafe(0, ByteBuffers.toByteArray((ByteBuffer) value));
    } else {
      ((FixedSizeBinaryVector) column).setSafe(0, ByteBuffers.toByteArray((ByteBuffer) value));
    }
  }

  @Override
  public void close() {
    row.forEach(FieldVector::close);
  }
}
