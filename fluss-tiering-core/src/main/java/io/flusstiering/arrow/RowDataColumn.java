package io.flusstiering.arrow;

import java.util.function.IntConsumer;
import org.apache.arrow.vector.FieldVector;
import org.apache.flink.core.memory.MemorySegment;
import org.apache.flink.table.data.ArrayData;
import org.apache.flink.table.data.DecimalData;
import org.apache.flink.table.data.MapData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.table.data.binary.BinaryRowData;
import org.apache.flink.table.data.binary.BinarySegmentUtils;
import org.apache.flink.table.data.binary.BinaryStringData;
import org.apache.fluss.types.DataType;
import org.apache.fluss.types.DataTypeRoot;

/**
 * Takes the values of one column from Flink's rows. A binary row's getters would wrap each string,
 * decimal and timestamp in an object, so those are read from its bytes.
 */
final class RowDataColumn extends TypedColumn<RowDataColumn> {

  RowDataColumn(DataType type, FieldVector vector, IntConsumer grown) {
    super(type, vector, grown, RowDataColumn::new);
  }

  void add(RowData row, int field) {
    if (row.isNullAt(field)) {
      addNull();
    } else {
      addPresent(row, field);
    }
  }

  void addPresent(RowData row, int field) {
    next();
    switch (root) {
      case BOOLEAN -> setBit(row.getBoolean(field));
      case TINYINT -> setByte(row.getByte(field));
      case SMALLINT -> setShort(row.getShort(field));
      case INTEGER, DATE -> setInt(row.getInt(field));
      case TIME_WITHOUT_TIME_ZONE -> setTime(row.getInt(field));
      case BIGINT -> setLong(row.getLong(field));
      case FLOAT -> setInt(Float.floatToRawIntBits(row.getFloat(field)));
      case DOUBLE -> setLong(Double.doubleToRawLongBits(row.getDouble(field)));
      case CHAR, STRING, BYTES -> copyBytes(row, field);
      case BINARY -> setBinary(row.getBinary(field));
      case DECIMAL -> setDecimal(row, field);
      case TIMESTAMP_WITHOUT_TIME_ZONE, TIMESTAMP_WITH_LOCAL_TIME_ZONE -> copyTimestamp(row, field);
      case ARRAY -> setArray(row.getArray(field));
      case MAP -> setMap(row.getMap(field));
      case ROW -> setRow(row.getRow(field, children.size()));
    }
  }

  private void copyBytes(RowData row, int field) {
    if (row instanceof BinaryRowData binary) {
      // The field holds a value of up to seven bytes itself, or else its offset and length.
      long word = binary.getLong(field);
      if (word < 0) {
        setShortBytes(word, (int) (word >>> 56) & 0x7F);
      } else {
        copy(binary.getSegments(), binary.getOffset() + (int) (word >> 32), (int) word);
      }
    } else if (root == DataTypeRoot.BYTES) {
      setBytes(row.getBinary(field));
    } else {
      BinaryStringData text = (BinaryStringData) row.getString(field);
      if (text.getBinarySection() != null || !setAscii(text.getJavaObject())) {
        copy(text.getSegments(), text.getOffset(), text.getSizeInBytes());
      }
    }
  }

  /** False, with nothing set, if the text needs encoding. */
  private boolean setAscii(String text) {
    int start = reserve(text.length());
    byte[] bytes = data();
    for (int i = 0; i < text.length(); i++) {
      char letter = text.charAt(i);
      if (letter > 0x7F) {
        setLength(-text.length());
        return false;
      }
      bytes[start + i] = (byte) letter;
    }
    return true;
  }

  private void copy(MemorySegment[] segments, int offset, int bytes) {
    int start = reserve(bytes);
    BinarySegmentUtils.copyToBytes(segments, offset, data(), start, bytes);
  }

  private void setBinary(byte[] value) {
    if (value.length > length) {
      throw misfit("a value of %d bytes, but is BINARY(%d)".formatted(value.length, length));
    }
    setFixedBytes(value);
  }

  private void setDecimal(RowData row, int field) {
    if (row instanceof BinaryRowData && DecimalData.isCompact(precision)) {
      setUnscaled(row.getLong(field));
      return;
    }
    DecimalData given = row.getDecimal(field, precision, scale);
    // A program may have built the value for another type than the one it declares.
    DecimalData value =
        given.scale() == scale && given.precision() <= precision
            ? given
            : DecimalData.fromBigDecimal(given.toBigDecimal(), precision, scale);
    if (value == null) {
      throw misfit("%s, but is DECIMAL(%d, %d)".formatted(given, precision, scale));
    }
    if (value.isCompact()) {
      setUnscaled(value.toUnscaledLong());
    } else {
      setUnscaled(value.toBigDecimal().unscaledValue());
    }
  }

  private void copyTimestamp(RowData row, int field) {
    if (row instanceof BinaryRowData && TimestampData.isCompact(precision)) {
      setTimestamp(row.getLong(field), 0);
    } else {
      TimestampData time = row.getTimestamp(field, precision);
      setTimestamp(time.getMillisecond(), time.getNanoOfMillisecond());
    }
  }

  private void setArray(ArrayData array) {
    setLength(array.size());
    RowData elements = new Elements(array);
    for (int i = 0; i < array.size(); i++) {
      children.get(0).add(elements, i);
    }
  }

  private void setMap(MapData map) {
    setLength(map.size());
    RowData keys = new Elements(map.keyArray());
    RowData values = new Elements(map.valueArray());
    RowDataColumn entries = children.get(0);
    for (int i = 0; i < map.size(); i++) {
      if (keys.isNullAt(i)) {
        throw misfit("a map with a null key, which the lakes cannot store");
      }
      entries.next();
      entries.children.get(0).addPresent(keys, i);
      entries.children.get(1).add(values, i);
    }
  }

  private void setRow(RowData row) {
    for (int i = 0; i < children.size(); i++) {
      children.get(i).add(row, i);
    }
  }

  IllegalArgumentException misfit(String what) {
    return new IllegalArgumentException(
        "Column '%s' holds %s. Correct the rows before the sink."
            .formatted(vector.getName(), what));
  }
}
