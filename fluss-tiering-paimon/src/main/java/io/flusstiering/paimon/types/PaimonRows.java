package io.flusstiering.paimon.types;

import io.flusstiering.lake.ValueSink;
import java.util.List;
import org.apache.paimon.data.DataGetters;
import org.apache.paimon.data.InternalArray;
import org.apache.paimon.data.InternalMap;
import org.apache.paimon.data.Timestamp;
import org.apache.paimon.types.ArrayType;
import org.apache.paimon.types.DataType;
import org.apache.paimon.types.MapType;
import org.apache.paimon.types.RowType;

/** Hands the values of Paimon's rows to a sink. */
public final class PaimonRows {
  private static final long NANOS_PER_MILLI = 1_000_000;

  private interface Value {
    void put(DataGetters from, int position);
  }

  private final ValueSink sink;
  private final List<Value> fields;

  public PaimonRows(RowType type, ValueSink sink) {
    this.sink = sink;
    fields = type.getFieldTypes().stream().map(this::value).toList();
  }

  public void put(DataGetters row) {
    for (int i = 0; i < fields.size(); i++) {
      fields.get(i).put(row, i);
    }
  }

  private Value value(DataType type) {
    Value present = present(type);
    return (from, i) -> {
      if (from.isNullAt(i)) {
        sink.putNull();
      } else {
        present.put(from, i);
      }
    };
  }

  private Value present(DataType type) {
    return switch (type.getTypeRoot()) {
      case BOOLEAN -> (from, i) -> sink.putLong(from.getBoolean(i) ? 1 : 0);
      case TINYINT -> (from, i) -> sink.putLong(from.getByte(i));
      case SMALLINT -> (from, i) -> sink.putLong(from.getShort(i));
      case INTEGER, DATE -> (from, i) -> sink.putLong(from.getInt(i));
      case BIGINT -> (from, i) -> sink.putLong(from.getLong(i));
      case TIME_WITHOUT_TIME_ZONE -> (from, i) -> sink.putLong(from.getInt(i) * NANOS_PER_MILLI);
      case FLOAT -> (from, i) -> sink.putDouble(from.getFloat(i));
      case DOUBLE -> (from, i) -> sink.putDouble(from.getDouble(i));
      case CHAR, VARCHAR -> (from, i) -> sink.putBytes(from.getString(i).toBytes());
      case BINARY, VARBINARY -> (from, i) -> sink.putBytes(from.getBinary(i));
      case DECIMAL -> decimal(PaimonTypes.precision(type), PaimonTypes.scale(type));
      case TIMESTAMP_WITHOUT_TIME_ZONE, TIMESTAMP_WITH_LOCAL_TIME_ZONE ->
          timestamp(PaimonTypes.precision(type));
      case ARRAY -> nested(array(value(((ArrayType) type).getElementType())));
      case MAP ->
          nested(map(value(((MapType) type).getKeyType()), value(((MapType) type).getValueType())));
      case ROW -> {
        PaimonRows row = new PaimonRows((RowType) type, sink);
        yield nested((from, i) -> row.put(from.getRow(i, row.fields.size())));
      }
      default -> throw new IllegalArgumentException("Fluss has no values of type " + type);
    };
  }

  private Value decimal(int precision, int scale) {
    return (from, i) -> sink.putDecimal(from.getDecimal(i, precision, scale).toBigDecimal());
  }

  private Value timestamp(int precision) {
    return (from, i) -> {
      Timestamp time = from.getTimestamp(i, precision);
      sink.putTimestamp(time.getMillisecond(), time.getNanoOfMillisecond());
    };
  }

  private Value nested(Value content) {
    return (from, i) -> {
      int begun = sink.beginNested();
      content.put(from, i);
      sink.endNested(begun);
    };
  }

  private static Value array(Value element) {
    return (from, i) -> {
      InternalArray array = from.getArray(i);
      for (int at = 0; at < array.size(); at++) {
        element.put(array, at);
      }
    };
  }

  private static Value map(Value key, Value value) {
    return (from, i) -> {
      InternalMap map = from.getMap(i);
      InternalArray keys = map.keyArray();
      InternalArray values = map.valueArray();
      for (int at = 0; at < map.size(); at++) {
        key.put(keys, at);
        value.put(values, at);
      }
    };
  }
}
