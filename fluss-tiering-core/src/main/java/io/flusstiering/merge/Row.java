package io.flusstiering.merge;

import io.flusstiering.lake.ValueSink;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import org.apache.fluss.record.ChangeType;
import org.apache.fluss.types.DataType;
import org.apache.fluss.types.DataTypeChecks;

/**
 * A reused row as bytes: its kind of change, and a cell for each column. Equal values have equal
 * bytes, and flat ones order as their unsigned bytes do, so merging needs to know no types.
 *
 * <p>A cell starts with a varint: 0 for null, 1 for a gap, or else 2 plus the length of the value.
 */
public final class Row implements ValueSink {
  static final byte INSERT = ChangeType.INSERT.toByteValue();
  static final byte BEFORE = ChangeType.UPDATE_BEFORE.toByteValue();
  static final byte AFTER = ChangeType.UPDATE_AFTER.toByteValue();
  static final byte DELETE = ChangeType.DELETE.toByteValue();

  private static final byte NULL = 0;
  private static final byte GAP = 1;
  private static final int LENGTH_BIAS = 2;

  /** A nested value's length is filled in afterwards, so its varint is always this wide. */
  private static final int NESTED_HEADER = 5;

  private static final VarHandle LONGS =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.BIG_ENDIAN);

  private byte[] bytes = new byte[256];
  private int length = 1;

  /** Where each cell starts, and the last ends. Worked out when a cell is first asked for. */
  private int[] cells = new int[16];

  private int indexedLength;

  /** Forgets the cells. */
  public Row start(byte kind) {
    bytes[0] = kind;
    length = 1;
    indexedLength = 0;
    return this;
  }

  /** The buffer, of which the first {@link #length} bytes count. */
  public byte[] bytes() {
    return bytes;
  }

  public int length() {
    return length;
  }

  byte kind() {
    return bytes[0];
  }

  void setKind(byte kind) {
    bytes[0] = kind;
  }

  void load(ByteBuffer from, int position, int size) {
    start(INSERT).reserve(size);
    from.get(position, bytes, 0, size);
    length = size;
  }

  @Override
  public void putNull() {
    putByte(NULL);
  }

  /** Stands for a column that the write does not carry. */
  void putGap() {
    putByte(GAP);
  }

  @Override
  public void putLong(long value) {
    int at = putValue(Long.BYTES);
    LONGS.set(bytes, at, value ^ Long.MIN_VALUE);
  }

  @Override
  public void putDouble(double value) {
    long bits = Double.doubleToLongBits(value);
    putLong(bits < 0 ? bits ^ Long.MAX_VALUE : bits);
  }

  @Override
  public void putDecimal(BigDecimal value) {
    BigInteger unscaled = value.unscaledValue();
    putPair(unscaled.shiftRight(Long.SIZE).longValue(), unscaled.longValue());
  }

  /** A signed high word and an unsigned low one. */
  void putPair(long high, long low) {
    int at = putValue(2 * Long.BYTES);
    LONGS.set(bytes, at, high ^ Long.MIN_VALUE);
    LONGS.set(bytes, at + Long.BYTES, low);
  }

  @Override
  public void putTimestamp(long epochMillis, int nanoOfMilli) {
    if (nanoOfMilli == 0) {
      putLong(epochMillis);
    } else {
      putPair(epochMillis, nanoOfMilli);
    }
  }

  @Override
  public void putBytes(byte[] value) {
    int at = putValue(value.length);
    System.arraycopy(value, 0, bytes, at, value.length);
  }

  /** Adds a cell, and says where in {@link #bytes} the caller is to put its value. */
  int putValue(int size) {
    reserve(NESTED_HEADER + size);
    int header = size + LENGTH_BIAS;
    for (; header >= 0x80; header >>>= 7) {
      bytes[length++] = (byte) (header | 0x80);
    }
    bytes[length++] = (byte) header;
    length += size;
    return length - size;
  }

  @Override
  public int beginNested() {
    reserve(NESTED_HEADER);
    length += NESTED_HEADER;
    return length;
  }

  @Override
  public void endNested(int begun) {
    int header = length - begun + LENGTH_BIAS;
    for (int at = begun - NESTED_HEADER; at < begun; at++, header >>>= 7) {
      bytes[at] = (byte) (at == begun - 1 ? header : header | 0x80);
    }
  }

  void putCell(Row from, int column) {
    int start = from.cell(column);
    int size = from.cells[column + 1] - start;
    reserve(size);
    System.arraycopy(from.bytes, start, bytes, length, size);
    length += size;
  }

  boolean isNull(int column) {
    return bytes[cell(column)] == NULL;
  }

  boolean isGap(int column) {
    return bytes[cell(column)] == GAP;
  }

  boolean hasValue(int column) {
    return hasValueAt(cell(column));
  }

  /** Adds the number zero, the time at which counting starts, or an empty value. */
  void putZero(DataType type) {
    switch (type.getTypeRoot()) {
      case CHAR, STRING, BYTES, ARRAY, MAP -> putValue(0);
      case BINARY -> putBytes(new byte[DataTypeChecks.getLength(type)]);
      case DECIMAL -> putPair(0, 0);
      case ROW -> {
        int begun = beginNested();
        type.getChildren().forEach(this::putZero);
        endNested(begun);
      }
      default -> putLong(0);
    }
  }

  long getLong(int column) {
    return longAt(valueAt(cell(column)));
  }

  byte[] getBytes(int column) {
    return Arrays.copyOfRange(bytes, valueAt(cell(column)), cells[column + 1]);
  }

  boolean sameCell(int column, Row other, int otherColumn) {
    int start = cell(column);
    int otherStart = other.cell(otherColumn);
    return Arrays.equals(
        bytes, start, cells[column + 1], other.bytes, otherStart, other.cells[otherColumn + 1]);
  }

  boolean sameAs(Row other) {
    return Arrays.equals(bytes, 0, length, other.bytes, 0, other.length);
  }

  /** Orders two cells that have values. */
  int compare(int column, Row other, int otherColumn) {
    int start = valueAt(cell(column));
    int otherStart = other.valueAt(other.cell(otherColumn));
    return Arrays.compareUnsigned(
        bytes, start, cells[column + 1], other.bytes, otherStart, other.cells[otherColumn + 1]);
  }

  /** Where a column's cell starts. The methods that end in "At" take such positions. */
  int cell(int column) {
    if (indexedLength != length) {
      index();
    }
    return cells[column];
  }

  boolean hasValueAt(int cell) {
    return bytes[cell] != NULL && bytes[cell] != GAP;
  }

  int valueAt(int cell) {
    int at = cell;
    while (bytes[at] < 0) {
      at++;
    }
    return at + 1;
  }

  int endAt(int cell) {
    int header = 0;
    int at = cell;
    for (; bytes[at] < 0; at++) {
      header |= (bytes[at] & 0x7f) << (7 * (at - cell));
    }
    header |= bytes[at] << (7 * (at - cell));
    return at + 1 + Math.max(0, header - LENGTH_BIAS);
  }

  long longAt(int value) {
    return (long) LONGS.get(bytes, value) ^ Long.MIN_VALUE;
  }

  double doubleAt(int value) {
    long ordered = longAt(value);
    return Double.longBitsToDouble(ordered < 0 ? ordered ^ Long.MAX_VALUE : ordered);
  }

  long lowWordAt(int value) {
    return (long) LONGS.get(bytes, value + Long.BYTES);
  }

  private void index() {
    int count = 0;
    for (int at = 1; at < length; at = endAt(at)) {
      if (count + 1 == cells.length) {
        cells = Arrays.copyOf(cells, 2 * cells.length);
      }
      cells[count++] = at;
    }
    cells[count] = length;
    indexedLength = length;
  }

  private void putByte(byte value) {
    reserve(1);
    bytes[length++] = value;
  }

  private void reserve(int more) {
    if (length + more > bytes.length) {
      bytes = Arrays.copyOf(bytes, Math.max(2 * bytes.length, length + more));
    }
  }
}
