package io.flusstiering.iceberg.types;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.flusstiering.arrow.ArrowTypes;
import io.flusstiering.arrow.ValueReader;
import io.flusstiering.lake.LakeException;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.IntStream;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.VarCharVector;
import org.apache.arrow.vector.complex.ListVector;
import org.apache.fluss.types.DataType;
import org.apache.fluss.types.DataTypeChecks;
import org.apache.fluss.types.RowType;
import org.apache.iceberg.data.GenericDataUtil;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.jspecify.annotations.Nullable;

/** Copies values out of columns as Iceberg's objects, for its transforms and its row writers. */
public final class IcebergValues {
  /** Gives what transforms take: times are numbers. */
  public static final IcebergValues INTERNAL = new IcebergValues(false, false);

  /** Gives what a generic {@link Record} holds: times are {@code java.time} objects. */
  public static final IcebergValues GENERIC = new IcebergValues(true, false);

  /**
   * The same, but it rejects the timestamps that Iceberg's ORC writer would store with another
   * value.
   */
  public static final IcebergValues ORC = new IcebergValues(true, true);

  private final boolean generic;
  private final boolean orc;

  private IcebergValues(boolean generic, boolean orc) {
    this.orc = orc;
    this.generic = generic;
  }

  /** Reads whole rows. */
  @FunctionalInterface
  public interface Records {
    Record read(List<FieldVector> columns, int row);
  }

  public Records records(RowType source, Types.StructType target) {
    GenericRecord empty = GenericRecord.create(target);
    List<ValueReader> fields =
        IntStream.range(0, target.fields().size()).mapToObj(i -> child(source, target, i)).toList();
    return (columns, row) -> {
      Record record = empty.copy();
      for (int i = 0; i < fields.size(); i++) {
        record.set(i, fields.get(i).read(columns.get(i), row));
      }
      return record;
    };
  }

  public ValueReader reader(DataType source, Type target) {
    ValueReader present = present(source, target);
    return (vector, row) -> {
      Object value = vector.isNull(row) ? null : present.read(vector, row);
      return generic ? GenericDataUtil.internalToGeneric(target, value) : value;
    };
  }

  private ValueReader child(DataType source, Type target, int position) {
    return reader(
        source.getChildren().get(position), target.asNestedType().fields().get(position).type());
  }

  private ValueReader present(DataType source, Type target) {
    return switch (target.typeId()) {
      case BOOLEAN, DATE -> FieldVector::getObject;
      case INTEGER -> (vector, row) -> ((Number) vector.getObject(row)).intValue();
      case LONG -> (vector, row) -> ((Number) vector.getObject(row)).longValue();
      case FLOAT -> (vector, row) -> ((Number) vector.getObject(row)).floatValue();
      case DOUBLE -> (vector, row) -> ((Number) vector.getObject(row)).doubleValue();
      case STRING -> (vector, row) -> new String(((VarCharVector) vector).get(row), UTF_8);
      case BINARY, FIXED -> (vector, row) -> ByteBuffer.wrap((byte[]) vector.getObject(row));
      case DECIMAL -> {
        int scale = ((Types.DecimalType) target).scale();
        yield (vector, row) ->
            ((BigDecimal) vector.getObject(row)).setScale(scale, RoundingMode.HALF_UP);
      }
      case TIME -> time(source, 1_000_000, DataTypeChecks.getPrecision(source) > 3);
      case TIMESTAMP -> timestamp(source, 1_000_000);
      case TIMESTAMP_NANO -> timestamp(source, 1_000_000_000);
      case LIST -> list(child(source, target, 0));
      case MAP -> map(child(source, target, 0), child(source, target, 1));
      case STRUCT -> {
        Records fields = records((RowType) source, target.asStructType());
        yield (vector, row) -> fields.read(vector.getChildrenFromFields(), row);
      }
      default -> throw new IllegalArgumentException("Fluss has no values of type " + target);
    };
  }

  private ValueReader timestamp(DataType source, long perSecond) {
    ValueReader units = time(source, perSecond, true);
    return !orc
        ? units
        : (vector, row) -> {
          long value = (Long) Objects.requireNonNull(units.read(vector, row));
          if (value < 0 && value >= -perSecond + perSecond / 1_000) {
            throw new LakeException(
                "Column '%s' has a timestamp within the last second of 1969, which ORC stores one second late. Set the table's 'write.format.default' to parquet or avro."
                    .formatted(vector.getName()));
          }
          return value;
        };
  }

  private static ValueReader time(DataType source, long perSecond, boolean wide) {
    long given = ArrowTypes.unitsPerSecond(source);
    long divisor = Math.max(1, given / perSecond);
    long factor = Math.max(1, perSecond / given);
    return (vector, row) -> {
      long value =
          wide ? vector.getDataBuffer().getLong(8L * row) : vector.getDataBuffer().getInt(4L * row);
      return Math.multiplyExact(Math.floorDiv(value, divisor), factor);
    };
  }

  private static ValueReader list(ValueReader element) {
    return (vector, row) -> {
      ListVector list = (ListVector) vector;
      List<@Nullable Object> elements = new ArrayList<>();
      for (int i = list.getElementStartIndex(row); i < list.getElementEndIndex(row); i++) {
        elements.add(element.read(list.getDataVector(), i));
      }
      return elements;
    };
  }

  private static ValueReader map(ValueReader key, ValueReader value) {
    return (vector, row) -> {
      ListVector list = (ListVector) vector;
      List<FieldVector> entry = list.getDataVector().getChildrenFromFields();
      Map<@Nullable Object, @Nullable Object> entries = new LinkedHashMap<>();
      for (int i = list.getElementStartIndex(row); i < list.getElementEndIndex(row); i++) {
        entries.put(key.read(entry.get(0), i), value.read(entry.get(1), i));
      }
      return entries;
    };
  }
}
