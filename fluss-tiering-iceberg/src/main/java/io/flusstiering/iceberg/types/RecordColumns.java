package io.flusstiering.iceberg.types;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.flusstiering.arrow.ArrowTypes;
import io.flusstiering.arrow.BatchLimit;
import io.flusstiering.arrow.RecordBatch;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.BigIntVector;
import org.apache.arrow.vector.BitVector;
import org.apache.arrow.vector.DateDayVector;
import org.apache.arrow.vector.DecimalVector;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.FixedSizeBinaryVector;
import org.apache.arrow.vector.Float4Vector;
import org.apache.arrow.vector.Float8Vector;
import org.apache.arrow.vector.IntVector;
import org.apache.arrow.vector.TimeMicroVector;
import org.apache.arrow.vector.TimeStampVector;
import org.apache.arrow.vector.VarBinaryVector;
import org.apache.arrow.vector.VarCharVector;
import org.apache.arrow.vector.complex.ListVector;
import org.apache.arrow.vector.complex.StructVector;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.util.ByteBuffers;
import org.apache.iceberg.util.DateTimeUtil;
import org.jspecify.annotations.Nullable;

/** Gathers the records that Iceberg reads into columns, for the encoder. */
public final class RecordColumns implements AutoCloseable {
  private static final int FULL_ROWS = 2048;
  private static final long FULL_BYTES = 8 << 20;

  @FunctionalInterface
  private interface Setter {
    void set(int row, Object value);

    /** A slot that is never set is null. */
    default void setUnlessNull(int row, @Nullable Object value) {
      if (value != null) {
        set(row, value);
      }
    }
  }

  private final BatchLimit limit = new BatchLimit(FULL_ROWS, FULL_BYTES);
  private final BufferAllocator allocator;
  private final List<FieldVector> columns;
  private final Setter fields;
  private int size;

  public RecordColumns(Types.StructType type, BufferAllocator parent) {
    allocator = parent.newChildAllocator("records", 0, Long.MAX_VALUE);
    columns = ArrowTypes.newVectors(IcebergTypes.toFluss(type), allocator);
    columns.forEach(column -> column.setInitialCapacity(64));
    fields = fields(type, columns);
  }

  public void add(Record record) {
    fields.set(size++, record);
  }

  public boolean isFull() {
    return limit.isReached(size, allocator.getAllocatedMemory());
  }

  /** The rows added since the last {@link #clear}, valid until the next. */
  public RecordBatch batch() {
    columns.forEach(column -> column.setValueCount(size));
    return new RecordBatch(columns, null, 0, size);
  }

  public void clear() {
    boolean outgrown = !limit.endBatch(size, allocator.getAllocatedMemory());
    for (FieldVector column : columns) {
      column.reset();
      if (outgrown) {
        column.clear();
        column.setInitialCapacity(64);
      }
    }
    size = 0;
  }

  @Override
  public void close() {
    columns.forEach(FieldVector::close);
    allocator.close();
  }

  private static Setter fields(Types.StructType type, List<FieldVector> vectors) {
    Setter[] setters =
        IntStream.range(0, vectors.size())
            .mapToObj(i -> setter(type.fields().get(i).type(), vectors.get(i)))
            .toArray(Setter[]::new);
    return (row, value) -> {
      for (int i = 0; i < setters.length; i++) {
        setters[i].setUnlessNull(row, ((Record) value).get(i));
      }
    };
  }

  private static Setter setter(Type type, FieldVector v) {
    return switch (type.typeId()) {
      case BOOLEAN -> (row, x) -> ((BitVector) v).setSafe(row, (Boolean) x ? 1 : 0);
      case INTEGER -> (row, x) -> ((IntVector) v).setSafe(row, (Integer) x);
      case LONG -> (row, x) -> ((BigIntVector) v).setSafe(row, ((Number) x).longValue());
      case FLOAT -> (row, x) -> ((Float4Vector) v).setSafe(row, (Float) x);
      case DOUBLE -> (row, x) -> ((Float8Vector) v).setSafe(row, ((Number) x).doubleValue());
      case STRING -> (row, x) -> ((VarCharVector) v).setSafe(row, x.toString().getBytes(UTF_8));
      case BINARY -> (row, x) -> ((VarBinaryVector) v).setSafe(row, bytes(x));
      case FIXED -> (row, x) -> ((FixedSizeBinaryVector) v).setSafe(row, bytes(x));
      case DECIMAL -> (row, x) -> setDecimal((DecimalVector) v, row, (BigDecimal) x);
      case DATE ->
          (row, x) -> ((DateDayVector) v).setSafe(row, DateTimeUtil.daysFromDate((LocalDate) x));
      case TIME ->
          (row, x) ->
              ((TimeMicroVector) v).setSafe(row, DateTimeUtil.microsFromTime((LocalTime) x));
      case TIMESTAMP -> (row, x) -> ((TimeStampVector) v).setSafe(row, micros(x));
      case TIMESTAMP_NANO -> (row, x) -> ((TimeStampVector) v).setSafe(row, nanos(x));
      case LIST -> list(type.asListType(), (ListVector) v);
      case MAP -> map(type.asMapType(), (ListVector) v);
      case STRUCT -> struct(type.asStructType(), (StructVector) v);
      default -> throw new IllegalArgumentException("Fluss has no values of type " + type);
    };
  }

  private static void setDecimal(DecimalVector vector, int row, BigDecimal value) {
    if (vector.getPrecision() <= 18) {
      vector.setSafe(row, value.unscaledValue().longValue());
    } else {
      vector.setBigEndianSafe(row, value.unscaledValue().toByteArray());
    }
  }

  private static byte[] bytes(Object value) {
    return value instanceof byte[] array ? array : ByteBuffers.toByteArray((ByteBuffer) value);
  }

  private static long micros(Object value) {
    return value instanceof OffsetDateTime zoned
        ? DateTimeUtil.microsFromTimestamptz(zoned)
        : DateTimeUtil.microsFromTimestamp((LocalDateTime) value);
  }

  private static long nanos(Object value) {
    return value instanceof OffsetDateTime zoned
        ? DateTimeUtil.nanosFromTimestamptz(zoned)
        : DateTimeUtil.nanosFromTimestamp((LocalDateTime) value);
  }

  private static Setter list(Types.ListType type, ListVector list) {
    Setter elements = setter(type.elementType(), list.getDataVector());
    return (row, value) -> {
      int next = list.startNewValue(row);
      for (Object element : (List<?>) value) {
        elements.setUnlessNull(next++, element);
      }
      list.endValue(row, ((List<?>) value).size());
    };
  }

  private static Setter map(Types.MapType type, ListVector list) {
    StructVector entries = (StructVector) list.getDataVector();
    Setter keys = setter(type.keyType(), entries.getChildrenFromFields().get(0));
    Setter values = setter(type.valueType(), entries.getChildrenFromFields().get(1));
    return (row, value) -> {
      int next = list.startNewValue(row);
      for (Map.Entry<?, ?> entry : ((Map<?, ?>) value).entrySet()) {
        entries.setIndexDefined(next);
        keys.set(next, entry.getKey());
        values.setUnlessNull(next++, entry.getValue());
      }
      list.endValue(row, ((Map<?, ?>) value).size());
    };
  }

  private static Setter struct(Types.StructType type, StructVector struct) {
    Setter fields = fields(type, struct.getChildrenFromFields());
    return (row, value) -> {
      struct.setIndexDefined(row);
      fields.set(row, value);
    };
  }
}
