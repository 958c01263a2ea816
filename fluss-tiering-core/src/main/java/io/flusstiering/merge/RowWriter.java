package io.flusstiering.merge;

import io.flusstiering.arrow.ArrowTypes;
import io.flusstiering.arrow.RecordBatch;
import io.flusstiering.arrow.ValueReader;
import io.flusstiering.lake.LakeException;
import io.flusstiering.lake.LakeWriter;
import io.flusstiering.lake.RecordBatchWriter;
import java.io.IOException;
import java.util.List;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.FieldVector;
import org.apache.fluss.types.ArrayType;
import org.apache.fluss.types.DataField;
import org.apache.fluss.types.DataType;
import org.apache.fluss.types.DataTypeChecks;
import org.apache.fluss.types.LocalZonedTimestampType;
import org.apache.fluss.types.MapType;
import org.apache.fluss.types.RowType;
import org.apache.fluss.types.TimeType;
import org.apache.fluss.types.TimestampType;

/** Gathers whole rows into batches for a lake's writer. */
final class RowWriter implements AutoCloseable {
  private static final int BATCH_ROWS = 2048;
  private static final int BATCH_BYTES = 4 << 20;

  private final RowType type;
  private final LakeWriter writer;
  private final List<FieldVector> columns;
  private final CellDecoder[] decoders;
  private final boolean[] required;

  /** What a delete gets where it has a null that the lake does not take. */
  private final Row zeros = new Row();

  private final byte[] kinds = new byte[BATCH_ROWS];
  private int size;
  private long bytes;

  /** The type comes from {@link #typeFor}. */
  RowWriter(RowType type, LakeWriter writer, BufferAllocator allocator) {
    this.type = type;
    this.writer = writer;
    columns = ArrowTypes.newVectors(type, allocator);
    columns.forEach(column -> column.setInitialCapacity(64));
    decoders = CellDecoder.ofChildren(type, columns);
    required = new boolean[decoders.length];
    for (int i = 0; i < required.length; i++) {
      required[i] = !type.getTypeAt(i).isNullable();
      zeros.putZero(type.getTypeAt(i));
    }
  }

  /** The lake's columns, with the milliseconds that it keeps also where it declares none. */
  static RowType typeFor(RowType lake) {
    return new RowType(
        lake.isNullable(),
        lake.getFields().stream()
            .map(field -> new DataField(field.getName(), withMillis(field.getType())))
            .toList());
  }

  void write(Row row) throws IOException {
    int at = 1;
    for (int i = 0; i < decoders.length; i++) {
      if (required[i] && !row.hasValueAt(at)) {
        if (row.kind() != Row.DELETE && row.kind() != Row.BEFORE) {
          throw new LakeException(
              "Column '%s' is NOT NULL in the lake table, but a row has no value. Make it nullable."
                  .formatted(type.getFieldNames().get(i)));
        }
        decoders[i].setCell(size, zeros, zeros.cell(i));
      }
      at = decoders[i].setCell(size, row, at);
    }
    kinds[size++] = row.kind();
    bytes += row.length();
    if (size == BATCH_ROWS || bytes >= BATCH_BYTES) {
      flush();
    }
  }

  byte[] finish() throws IOException {
    flush();
    return writer.finish();
  }

  @Override
  public void close() {
    columns.forEach(FieldVector::close);
  }

  private void flush() throws IOException {
    columns.forEach(column -> column.setValueCount(size));
    RecordBatch batch = new RecordBatch(columns, kinds, 0, size);
    if (writer instanceof RecordBatchWriter batches) {
      batches.write(batch);
    } else {
      ValueReader.Rows rows = ValueReader.rows(type);
      for (int row = 0; row < size; row++) {
        writer.write(batch.change(row), rows.read(columns, row));
      }
    }
    columns.forEach(FieldVector::reset);
    size = 0;
    bytes = 0;
  }

  private static DataType withMillis(DataType type) {
    boolean nullable = type.isNullable();
    List<DataType> children = type.getChildren();
    return switch (type.getTypeRoot()) {
      case TIME_WITHOUT_TIME_ZONE -> new TimeType(nullable, precision(type));
      case TIMESTAMP_WITHOUT_TIME_ZONE -> new TimestampType(nullable, precision(type));
      case TIMESTAMP_WITH_LOCAL_TIME_ZONE -> new LocalZonedTimestampType(nullable, precision(type));
      case ARRAY -> new ArrayType(nullable, withMillis(children.get(0)));
      case MAP -> new MapType(nullable, withMillis(children.get(0)), withMillis(children.get(1)));
      case ROW -> typeFor((RowType) type);
      default -> type;
    };
  }

  private static int precision(DataType time) {
    return DataTypeChecks.getPrecision(time) == 0 ? 3 : DataTypeChecks.getPrecision(time);
  }
}
