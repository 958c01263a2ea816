package io.flusstiering.paimon.types;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.apache.fluss.record.ChangeType;
import org.apache.fluss.row.InternalArray;
import org.apache.fluss.row.InternalMap;
import org.apache.fluss.row.InternalRow;
import org.apache.fluss.row.TimestampLtz;
import org.apache.fluss.row.TimestampNtz;
import org.apache.fluss.types.DataType;
import org.apache.paimon.data.BinaryString;
import org.apache.paimon.data.Decimal;
import org.apache.paimon.data.GenericArray;
import org.apache.paimon.data.GenericMap;
import org.apache.paimon.data.GenericRow;
import org.apache.paimon.data.Timestamp;
import org.apache.paimon.types.ArrayType;
import org.apache.paimon.types.MapType;
import org.apache.paimon.types.RowKind;
import org.apache.paimon.types.RowType;

/** Copies Fluss's values into Paimon's objects, widened or rounded to the column's type. */
public final class PaimonValues {
  private PaimonValues() {}

  public static RowKind kind(ChangeType change) {
    return switch (change) {
      case APPEND_ONLY, INSERT -> RowKind.INSERT;
      case UPDATE_BEFORE -> RowKind.UPDATE_BEFORE;
      case UPDATE_AFTER -> RowKind.UPDATE_AFTER;
      case DELETE -> RowKind.DELETE;
    };
  }

  public static Function<InternalRow, GenericRow> rows(DataType given, RowType stored) {
    List<InternalRow.FieldGetter> getters = new ArrayList<>();
    List<UnaryOperator<Object>> converters = new ArrayList<>();
    for (int i = 0; i < stored.getFieldCount(); i++) {
      DataType field = given.getChildren().get(i);
      getters.add(InternalRow.createFieldGetter(field.copy(true), i));
      converters.add(converter(field, stored.getTypeAt(i)));
    }
    return row -> {
      GenericRow copy = new GenericRow(getters.size());
      for (int i = 0; i < getters.size(); i++) {
        Object value = getters.get(i).getFieldOrNull(row);
        copy.setField(i, value == null ? null : converters.get(i).apply(value));
      }
      return copy;
    };
  }

  /** For values that are not null. */
  public static UnaryOperator<Object> converter(
      DataType given, org.apache.paimon.types.DataType stored) {
    return switch (stored.getTypeRoot()) {
      case SMALLINT -> value -> ((Number) value).shortValue();
      case INTEGER -> value -> ((Number) value).intValue();
      case BIGINT -> value -> ((Number) value).longValue();
      case FLOAT -> value -> ((Number) value).floatValue();
      case DOUBLE -> value -> ((Number) value).doubleValue();
      case CHAR, VARCHAR ->
          value ->
              BinaryString.fromBytes(((org.apache.fluss.row.BinaryString) value).toBytes().clone());
      case BINARY, VARBINARY -> value -> ((byte[]) value).clone();
      case DECIMAL -> decimal(PaimonTypes.precision(stored), PaimonTypes.scale(stored));
      case TIMESTAMP_WITHOUT_TIME_ZONE, TIMESTAMP_WITH_LOCAL_TIME_ZONE ->
          timestamp(PaimonTypes.nanosPerUnit(stored));
      case ARRAY -> {
        var elements = elements(given.getChildren().get(0), ((ArrayType) stored).getElementType());
        yield value -> new GenericArray(elements.apply((InternalArray) value));
      }
      case MAP -> map(given, (MapType) stored);
      case ROW -> {
        var rows = rows(given, (RowType) stored);
        yield value -> rows.apply((InternalRow) value);
      }
      default -> value -> value;
    };
  }

  private static UnaryOperator<Object> decimal(int precision, int scale) {
    return value ->
        Decimal.fromBigDecimal(
            ((org.apache.fluss.row.Decimal) value).toBigDecimal(), precision, scale);
  }

  private static UnaryOperator<Object> timestamp(int unit) {
    return value -> {
      if (value instanceof TimestampNtz local) {
        return Timestamp.fromEpochMillis(
            local.getMillisecond(), local.getNanoOfMillisecond() / unit * unit);
      }
      TimestampLtz instant = (TimestampLtz) value;
      return Timestamp.fromEpochMillis(
          instant.getEpochMillisecond(), instant.getNanoOfMillisecond() / unit * unit);
    };
  }

  private static UnaryOperator<Object> map(DataType given, MapType stored) {
    var keyReader = elements(given.getChildren().get(0), stored.getKeyType());
    var valueReader = elements(given.getChildren().get(1), stored.getValueType());
    return map -> {
      Object[] keys = keyReader.apply(((InternalMap) map).keyArray());
      Object[] values = valueReader.apply(((InternalMap) map).valueArray());
      Map<Object, Object> entries = new LinkedHashMap<>();
      for (int i = 0; i < keys.length; i++) {
        entries.put(keys[i], values[i]);
      }
      return new GenericMap(entries);
    };
  }

  private static Function<InternalArray, Object[]> elements(
      DataType given, org.apache.paimon.types.DataType stored) {
    InternalArray.ElementGetter getter = InternalArray.createElementGetter(given.copy(true));
    UnaryOperator<Object> converter = converter(given, stored);
    return array -> {
      Object[] elements = new Object[array.size()];
      for (int i = 0; i < elements.length; i++) {
        Object value = getter.getElementOrNull(array, i);
        elements[i] = value == null ? null : converter.apply(value);
      }
      return elements;
    };
  }
}
