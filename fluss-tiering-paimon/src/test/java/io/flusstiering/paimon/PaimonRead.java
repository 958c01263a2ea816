package io.flusstiering.paimon;

import io.flusstiering.paimon.types.PaimonTypes;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.LocalDate;
import java.time.LocalTime;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.paimon.data.DataGetters;
import org.apache.paimon.data.InternalArray;
import org.apache.paimon.data.InternalMap;
import org.apache.paimon.table.source.ReadBuilder;
import org.apache.paimon.types.ArrayType;
import org.apache.paimon.types.DataType;
import org.apache.paimon.types.DecimalType;
import org.apache.paimon.types.MapType;
import org.apache.paimon.types.RowType;
import org.apache.paimon.utils.InternalRowUtils;

/** Reads with Paimon's reader, into the plain values of {@link io.flusstiering.testing.Values}. */
public final class PaimonRead {
  private PaimonRead() {}

  public static List<List<Object>> rows(ReadBuilder read) throws IOException {
    List<List<Object>> rows = new ArrayList<>();
    read.newRead()
        .executeFilter()
        .createReader(read.newScan().plan())
        .forEachRemaining(row -> rows.add(values(read.readType(), row)));
    return rows;
  }

  public static List<Object> values(RowType type, DataGetters row) {
    List<Object> values = new ArrayList<>();
    for (int i = 0; i < type.getFieldCount(); i++) {
      values.add(value(type.getTypeAt(i), row, i));
    }
    return values;
  }

  private static Object value(DataType type, DataGetters in, int i) {
    if (in.isNullAt(i)) {
      return null;
    }
    return switch (type.getTypeRoot()) {
      case CHAR, VARCHAR -> in.getString(i).toString();
      case BINARY, VARBINARY -> ByteBuffer.wrap(in.getBinary(i).clone());
      case DECIMAL ->
          in.getDecimal(i, ((DecimalType) type).getPrecision(), ((DecimalType) type).getScale())
              .toBigDecimal();
      case DATE -> LocalDate.ofEpochDay(in.getInt(i));
      case TIME_WITHOUT_TIME_ZONE -> LocalTime.ofNanoOfDay(in.getInt(i) * 1_000_000L);
      case TIMESTAMP_WITHOUT_TIME_ZONE ->
          in.getTimestamp(i, PaimonTypes.precision(type)).toLocalDateTime();
      case TIMESTAMP_WITH_LOCAL_TIME_ZONE ->
          in.getTimestamp(i, PaimonTypes.precision(type)).toInstant();
      case ARRAY -> list(((ArrayType) type).getElementType(), in.getArray(i));
      case MAP -> map((MapType) type, in.getMap(i));
      case ROW -> values((RowType) type, in.getRow(i, ((RowType) type).getFieldCount()));
      default -> InternalRowUtils.get(in, i, type);
    };
  }

  private static List<Object> list(DataType element, InternalArray array) {
    List<Object> values = new ArrayList<>();
    for (int i = 0; i < array.size(); i++) {
      values.add(value(element, array, i));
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
