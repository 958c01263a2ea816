package io.flusstiering.testing;

import java.nio.ByteBuffer;
import java.time.LocalDate;
import java.time.LocalTime;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.fluss.row.DataGetters;
import org.apache.fluss.row.InternalArray;
import org.apache.fluss.row.InternalMap;
import org.apache.fluss.row.InternalRow;
import org.apache.fluss.types.ArrayType;
import org.apache.fluss.types.DataType;
import org.apache.fluss.types.DataTypeChecks;
import org.apache.fluss.types.MapType;
import org.apache.fluss.types.RowType;

/**
 * Fluss rows as plain Java values, to compare with what other readers return: boxed primitives,
 * String, BigDecimal, LocalDate, LocalTime, LocalDateTime, Instant, ByteBuffer, List for arrays and
 * rows, and Map.
 */
public final class Values {
  private Values() {}

  public static List<Object> of(RowType type, InternalRow row) {
    List<Object> values = new ArrayList<>();
    for (int i = 0; i < type.getFieldCount(); i++) {
      values.add(of(type.getTypeAt(i), row, i));
    }
    return values;
  }

  public static Object of(DataType type, DataGetters in, int i) {
    if (in.isNullAt(i)) {
      return null;
    }
    return switch (type.getTypeRoot()) {
      case BOOLEAN -> in.getBoolean(i);
      case TINYINT -> in.getByte(i);
      case SMALLINT -> in.getShort(i);
      case INTEGER -> in.getInt(i);
      case BIGINT -> in.getLong(i);
      case FLOAT -> in.getFloat(i);
      case DOUBLE -> in.getDouble(i);
      case CHAR -> in.getChar(i, DataTypeChecks.getLength(type)).toString();
      case STRING -> in.getString(i).toString();
      case BINARY -> ByteBuffer.wrap(in.getBinary(i, DataTypeChecks.getLength(type)).clone());
      case BYTES -> ByteBuffer.wrap(in.getBytes(i).clone());
      case DECIMAL ->
          in.getDecimal(i, DataTypeChecks.getPrecision(type), DataTypeChecks.getScale(type))
              .toBigDecimal();
      case DATE -> LocalDate.ofEpochDay(in.getInt(i));
      case TIME_WITHOUT_TIME_ZONE -> LocalTime.ofNanoOfDay(in.getInt(i) * 1_000_000L);
      case TIMESTAMP_WITHOUT_TIME_ZONE ->
          in.getTimestampNtz(i, DataTypeChecks.getPrecision(type)).toLocalDateTime();
      case TIMESTAMP_WITH_LOCAL_TIME_ZONE ->
          in.getTimestampLtz(i, DataTypeChecks.getPrecision(type)).toInstant();
      case ARRAY -> list(((ArrayType) type).getElementType(), in.getArray(i));
      case MAP -> map((MapType) type, in.getMap(i));
      case ROW -> of((RowType) type, in.getRow(i, type.getChildren().size()));
    };
  }

  private static List<Object> list(DataType element, InternalArray array) {
    List<Object> values = new ArrayList<>();
    for (int i = 0; i < array.size(); i++) {
      values.add(of(element, array, i));
    }
    return values;
  }

  private static Map<Object, Object> map(MapType type, InternalMap map) {
    List<Object> keys = list(type.getKeyType(), map.keyArray());
    List<Object> values = list(type.getValueType(), map.valueArray());
    Map<Object, Object> entries = new LinkedHashMap<>();
    for (int i = 0; i < keys.size(); i++) {
      entries.put(keys.get(i), values.get(i));
    }
    return entries;
  }
}
