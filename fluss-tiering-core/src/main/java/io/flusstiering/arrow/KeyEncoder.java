package io.flusstiering.arrow;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.vector.DecimalVector;
import org.apache.arrow.vector.FieldVector;
import org.apache.fluss.types.DataType;
import org.apache.fluss.types.DataTypeChecks;
import org.apache.fluss.types.RowType;

/**
 * Writes some columns of a row into a reused buffer. Two rows give equal bytes exactly if their
 * values are equal. The bytes say nothing about order and are not meant to be stored.
 */
public final class KeyEncoder extends ValueEncoder {
  private final Columns columns;
  private byte[] bytes = new byte[64];
  private int length;

  public KeyEncoder(RowType type, List<String> names) {
    this(type, names, type);
  }

  /**
   * Encodes values as they would read back from the columns of these names in {@code storedAs},
   * which may be wider, or coarser in time.
   */
  public KeyEncoder(RowType type, List<String> names, RowType storedAs) {
    List<DataType> stored =
        names.stream().map(name -> storedAs.getTypeAt(storedAs.getFieldIndex(name))).toList();
    columns = columns(type, names, stored);
  }

  /** Replaces the buffer's content by the key of this row. */
  public void encode(List<FieldVector> vectors, int row) {
    length = 0;
    columns.put(vectors, row);
  }

  /** The buffer, of which the first {@link #length} bytes count. It may change with each key. */
  public byte[] bytes() {
    return bytes;
  }

  public int length() {
    return length;
  }

  /** The content's length goes before it, so that its end is never in doubt. */
  @Override
  protected Part nested(Part content) {
    return (v, row) -> {
      putSize(0);
      reserve(Integer.BYTES);
      length += Integer.BYTES;
      int start = length;
      content.put(v, row);
      ByteBuffer.wrap(bytes).putInt(start - Integer.BYTES, length - start);
    };
  }

  @Override
  protected Part time(DataType type, DataType stored) {
    return rescaled(type, stored, DataTypeChecks.getPrecision(type) > 3);
  }

  @Override
  protected Part timestamp(DataType type, DataType stored) {
    return rescaled(type, stored, true);
  }

  private Part rescaled(DataType type, DataType stored, boolean wide) {
    long given = ArrowTypes.unitsPerSecond(type);
    long kept = ArrowTypes.unitsPerSecond(stored);
    long divisor = Math.max(1, given / kept);
    long factor = Math.max(1, kept / given);
    return (v, row) -> {
      long value = wide ? v.getDataBuffer().getLong(8L * row) : v.getDataBuffer().getInt(4L * row);
      putLong(Math.floorDiv(value, divisor) * factor);
    };
  }

  @Override
  protected Part decimal(DataType type, DataType stored) {
    int storedScale = DataTypeChecks.getScale(stored);
    if (DataTypeChecks.getScale(type) == storedScale) {
      return (v, row) -> {
        putLong(v.getDataBuffer().getLong(16L * row));
        putLong(v.getDataBuffer().getLong(16L * row + 8));
      };
    }
    return (v, row) -> {
      BigDecimal value = ((DecimalVector) v).getObject(row);
      BigInteger unscaled = value.setScale(storedScale, RoundingMode.HALF_UP).unscaledValue();
      putLong(unscaled.longValue());
      putLong(unscaled.shiftRight(Long.SIZE).longValue());
    };
  }

  /** A null is a zero byte, which no value starts with. */
  @Override
  protected void putNull() {
    putSize(-1);
  }

  @Override
  protected void putDouble(double value) {
    putLong(Double.doubleToLongBits(value));
  }

  /** Small numbers take few bytes, whatever the width of their column. */
  @Override
  protected void putLong(long value) {
    long folded = (value << 1) ^ (value >> 63);
    int size = (Long.SIZE + 7 - Long.numberOfLeadingZeros(folded)) >>> 3;
    reserve(size + 1);
    bytes[length++] = (byte) (size + 1);
    for (; folded != 0; folded >>>= 8) {
      bytes[length++] = (byte) folded;
    }
  }

  @Override
  protected void putBytes(ArrowBuf data, long start, int size) {
    putSize(size);
    reserve(size);
    data.getBytes(start, bytes, length, size);
    length += size;
  }

  private void putSize(int size) {
    reserve(5);
    int rest = size + 1;
    for (; rest >= 0x80; rest >>>= 7) {
      bytes[length++] = (byte) (rest | 0x80);
    }
    bytes[length++] = (byte) rest;
  }

  private void reserve(int more) {
    if (length + more > bytes.length) {
      bytes = Arrays.copyOf(bytes, Math.max(2 * bytes.length, length + more));
    }
  }
}
