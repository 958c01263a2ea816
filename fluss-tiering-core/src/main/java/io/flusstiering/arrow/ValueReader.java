package io.flusstiering.arrow;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.arrow.vector.BaseVariableWidthVector;
import org.apache.arrow.vector.BitVector;
import org.apache.arrow.vector.DecimalVector;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.TimeStampVector;
import org.apache.arrow.vector.complex.ListVector;
import org.apache.fluss.row.BinaryString;
import org.apache.fluss.row.Decimal;
import org.apache.fluss.row.GenericArray;
import org.apache.fluss.row.GenericMap;
import org.apache.fluss.row.GenericRow;
import org.apache.fluss.row.TimestampLtz;
import org.apache.fluss.row.TimestampNtz;
import org.apache.fluss.types.ArrayType;
import org.apache.fluss.types.DataType;
import org.apache.fluss.types.MapType;
import org.apache.fluss.types.RowType;
import org.jspecify.annotations.Nullable;

/**
 * Copies values out of a column, as the objects that a Fluss {@link GenericRow} holds. This is the
 * slow way, for writers that need rows.
 */
@FunctionalInterface
public interface ValueReader {

  @Nullable Object read(FieldVector vector, int row);

  /** Copies whole rows out of columns. */
  @FunctionalInterface
  interface Rows {
    GenericRow read(List<FieldVector> columns, int row);
  }

  static Rows rows(RowType type) {
    List<ValueReader> fields = type.getChildren().stream().map(ValueReader::of).toList();
    return (columns, row) -> {
      GenericRow values = new GenericRow(fields.size());
      for (int i = 0; i < fields.size(); i++) {
        values.setField(i, fields.get(i).read(columns.get(i), row));
      }
      return values;
    };
  }

  static ValueReader of(DataType type) {
    ValueReader present = present(type);
    return (vector, row) -> vector.isNull(row) ? null : present.read(vector, row);
  }

  private static ValueReader present(DataType type) {
    return switch (type.getTypeRoot()) {
      case BOOLEAN -> (vector, row) -> ((BitVector) vector).get(row) != 0;
      case TINYINT, SMALLINT, INTEGER, BIGINT, FLOAT, DOUBLE, DATE, BINARY, BYTES ->
          FieldVector::getObject;
      case CHAR, STRING ->
          (vector, row) -> BinaryString.fromBytes(((BaseVariableWidthVector) vector).get(row));
      case DECIMAL ->
          (vector, row) -> {
            DecimalVector decimals = (DecimalVector) vector;
            return Decimal.fromBigDecimal(
                decimals.getObject(row), decimals.getPrecision(), decimals.getScale());
          };
      case TIME_WITHOUT_TIME_ZONE -> time(ArrowTypes.unitsPerSecond(type));
      case TIMESTAMP_WITHOUT_TIME_ZONE -> timestamp(ArrowTypes.unitsPerSecond(type), false);
      case TIMESTAMP_WITH_LOCAL_TIME_ZONE -> timestamp(ArrowTypes.unitsPerSecond(type), true);
      case ARRAY -> array(of(((ArrayType) type).getElementType()));
      case MAP -> map(of(((MapType) type).getKeyType()), of(((MapType) type).getValueType()));
      case ROW -> {
        Rows fields = rows((RowType) type);
        yield (vector, row) -> fields.read(vector.getChildrenFromFields(), row);
      }
    };
  }

  private static ValueReader time(long perSecond) {
    return perSecond <= 1_000
        ? (vector, row) -> (int) (vector.getDataBuffer().getInt(4L * row) * (1_000 / perSecond))
        : (vector, row) -> (int) (vector.getDataBuffer().getLong(8L * row) / (perSecond / 1_000));
  }

  private static ValueReader timestamp(long perSecond, boolean zoned) {
    return (vector, row) -> {
      long value = ((TimeStampVector) vector).get(row);
      long nanos = Math.floorMod(value, perSecond) * (1_000_000_000 / perSecond);
      long millis = Math.floorDiv(value, perSecond) * 1_000 + nanos / 1_000_000;
      int rest = (int) (nanos % 1_000_000);
      return zoned
          ? TimestampLtz.fromEpochMillis(millis, rest)
          : TimestampNtz.fromMillis(millis, rest);
    };
  }

  private static ValueReader array(ValueReader element) {
    return (vector, row) -> {
      ListVector list = (ListVector) vector;
      int start = list.getElementStartIndex(row);
      Object[] elements = new Object[list.getElementEndIndex(row) - start];
      for (int i = 0; i < elements.length; i++) {
        elements[i] = element.read(list.getDataVector(), start + i);
      }
      return new GenericArray(elements);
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
      return new GenericMap(entries);
    };
  }
}
