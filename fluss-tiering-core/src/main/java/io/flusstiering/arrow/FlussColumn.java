package io.flusstiering.arrow;

import java.util.Arrays;
import java.util.function.IntConsumer;
import org.apache.arrow.vector.FieldVector;
import org.apache.fluss.row.BinarySegmentUtils;
import org.apache.fluss.row.BinaryString;
import org.apache.fluss.row.DataGetters;
import org.apache.fluss.row.Decimal;
import org.apache.fluss.row.InternalArray;
import org.apache.fluss.row.InternalMap;
import org.apache.fluss.row.InternalRow;
import org.apache.fluss.row.TimestampLtz;
import org.apache.fluss.row.TimestampNtz;
import org.apache.fluss.types.DataType;

/** Takes the values of one column from Fluss's rows and arrays. */
final class FlussColumn extends TypedColumn<FlussColumn> {

  FlussColumn(DataType type, FieldVector vector, IntConsumer grown) {
    super(type, vector, grown, FlussColumn::new);
  }

  void add(DataGetters row, int field) {
    if (row.isNullAt(field)) {
      addNull();
      return;
    }
    next();
    switch (root) {
      case BOOLEAN -> setBit(row.getBoolean(field));
      case TINYINT -> setByte(row.getByte(field));
      case SMALLINT -> setShort(row.getShort(field));
      case INTEGER, DATE -> setInt(row.getInt(field));
      case BIGINT -> setLong(row.getLong(field));
      case FLOAT -> setInt(Float.floatToRawIntBits(row.getFloat(field)));
      case DOUBLE -> setLong(Double.doubleToRawLongBits(row.getDouble(field)));
      case CHAR -> setText(row.getChar(field, length));
      case STRING -> setText(row.getString(field));
      case BYTES -> setBytes(row.getBytes(field));
      case BINARY -> setFixedBytes(Arrays.copyOf(row.getBinary(field, length), length));
      case DECIMAL -> setDecimal(row.getDecimal(field, precision, scale));
      case TIME_WITHOUT_TIME_ZONE -> setTime(row.getInt(field));
      case TIMESTAMP_WITHOUT_TIME_ZONE -> {
        TimestampNtz time = row.getTimestampNtz(field, precision);
        setTimestamp(time.getMillisecond(), time.getNanoOfMillisecond());
      }
      case TIMESTAMP_WITH_LOCAL_TIME_ZONE -> {
        TimestampLtz time = row.getTimestampLtz(field, precision);
        setTimestamp(time.getEpochMillisecond(), time.getNanoOfMillisecond());
      }
      case ARRAY -> setArray(row.getArray(field));
      case MAP -> setMap(row.getMap(field));
      case ROW -> setRow(row.getRow(field, children.size()));
    }
  }

  private void setText(BinaryString text) {
    int bytes = text.getSizeInBytes();
    int start = reserve(bytes);
    BinarySegmentUtils.copyToBytes(text.getSegments(), text.getOffset(), data(), start, bytes);
  }

  private void setDecimal(Decimal value) {
    if (value.isCompact()) {
      setUnscaled(value.toUnscaledLong());
    } else {
      setUnscaled(value.toBigDecimal().unscaledValue());
    }
  }

  private void setArray(InternalArray array) {
    setLength(array.size());
    for (int i = 0; i < array.size(); i++) {
      children.get(0).add(array, i);
    }
  }

  private void setMap(InternalMap map) {
    setLength(map.size());
    InternalArray keys = map.keyArray();
    InternalArray values = map.valueArray();
    FlussColumn entries = children.get(0);
    for (int i = 0; i < map.size(); i++) {
      entries.next();
      entries.children.get(0).add(keys, i);
      entries.children.get(1).add(values, i);
    }
  }

  private void setRow(InternalRow row) {
    for (int i = 0; i < children.size(); i++) {
      children.get(i).add(row, i);
    }
  }
}
