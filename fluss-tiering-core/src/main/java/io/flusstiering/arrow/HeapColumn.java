package io.flusstiering.arrow;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntConsumer;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.vector.BaseFixedWidthVector;
import org.apache.arrow.vector.BaseVariableWidthVector;
import org.apache.arrow.vector.BitVector;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.complex.ListVector;
import org.apache.arrow.vector.ipc.message.ArrowFieldNode;

/**
 * The buffers of one vector, filled on the heap and then copied in one go. Arrow's own setters
 * check bounds and reference counts for every value, which costs more than storing it.
 *
 * <p>A value is added by {@link #next}, and then at most one of the methods that set it.
 */
class HeapColumn {
  private static final VarHandle SHORTS = view(short[].class);
  private static final VarHandle INTS = view(int[].class);
  private static final VarHandle LONGS = view(long[].class);
  private static final int FIRST_CAPACITY = 64;

  final FieldVector vector;
  private final IntConsumer grown;
  private final int width;
  private final boolean hasOffsets;

  /** All ones until a null comes. */
  private byte[] validity = {};

  private byte[] offsets = new byte[Integer.BYTES];
  private byte[] data = {};
  private int capacity;
  private int size;
  private int nulls;

  /** The bytes or elements of all values, where they vary in length. */
  private int end;

  /** Tells {@code grown} of the bytes that it takes, as it takes them. */
  HeapColumn(FieldVector vector, IntConsumer grown) {
    this.vector = vector;
    this.grown = grown;
    width = vector instanceof BaseFixedWidthVector fixed ? fixed.getTypeWidth() : 0;
    hasOffsets = vector instanceof BaseVariableWidthVector || vector instanceof ListVector;
  }

  /** Adds a value that is empty or, if its width is fixed, zero. */
  final void next() {
    if (size == capacity) {
      grow();
    }
    size++;
    if (hasOffsets) {
      INTS.set(offsets, size * Integer.BYTES, end);
    }
  }

  final void setNull() {
    validity[(size - 1) >> 3] &= (byte) ~(1 << ((size - 1) & 7));
    nulls++;
  }

  final void setBit(boolean value) {
    data[(size - 1) >> 3] |= (byte) ((value ? 1 : 0) << ((size - 1) & 7));
  }

  final void setByte(byte value) {
    data[size - 1] = value;
  }

  final void setShort(short value) {
    SHORTS.set(data, (size - 1) * Short.BYTES, value);
  }

  final void setInt(int value) {
    INTS.set(data, (size - 1) * Integer.BYTES, value);
  }

  final void setLong(long value) {
    LONGS.set(data, (size - 1) * Long.BYTES, value);
  }

  final void setLongs(long low, long high) {
    LONGS.set(data, (size - 1) * width, low);
    LONGS.set(data, (size - 1) * width + Long.BYTES, high);
  }

  final void setFixedBytes(byte[] value) {
    System.arraycopy(value, 0, data, (size - 1) * width, value.length);
  }

  /** Sets a value to the lowest bytes of a word. */
  final void setShortBytes(long word, int length) {
    int start = reserve(length);
    LONGS.set(data, start, word);
  }

  /** Gives the value so many bytes, and returns where in {@link #data} they are to be put. */
  final int reserve(int length) {
    int start = end;
    setLength(length);
    if (end + Long.BYTES > data.length) {
      data = resized(data, Math.max(end + Long.BYTES, 2 * data.length));
    }
    return start;
  }

  final byte[] data() {
    return data;
  }

  final void setLength(int length) {
    end += length;
    INTS.set(offsets, size * Integer.BYTES, end);
  }

  /** Puts the values into the vector, in place of those that it had, and starts anew. */
  void moveToVector() {
    int bitmap = (size + 7) / 8;
    int fixed = vector instanceof BitVector ? bitmap : size * width;
    List<ArrowBuf> buffers = new ArrayList<>();
    try {
      buffers.add(copy(validity, bitmap));
      if (hasOffsets) {
        buffers.add(copy(offsets, (size + 1) * Integer.BYTES));
      }
      if (vector.getChildrenFromFields().isEmpty()) {
        buffers.add(copy(data, hasOffsets ? end : fixed));
      }
      vector.loadFieldBuffers(new ArrowFieldNode(size, nulls), buffers);
    } finally {
      buffers.forEach(ArrowBuf::close);
    }
    Arrays.fill(validity, 0, bitmap, (byte) -1);
    Arrays.fill(data, 0, fixed, (byte) 0);
    size = 0;
    nulls = 0;
    end = 0;
  }

  private ArrowBuf copy(byte[] bytes, int length) {
    ArrowBuf buffer = vector.getAllocator().buffer(length + (long) Long.BYTES);
    buffer.writeBytes(bytes, 0, length);
    return buffer;
  }

  private void grow() {
    capacity = Math.max(FIRST_CAPACITY, 2 * capacity);
    validity = resized(validity, capacity / 8);
    Arrays.fill(validity, size / 8, validity.length, (byte) -1);
    if (hasOffsets) {
      offsets = resized(offsets, (capacity + 1) * Integer.BYTES);
    } else {
      data = resized(data, vector instanceof BitVector ? capacity / 8 : capacity * width);
    }
  }

  private byte[] resized(byte[] bytes, int length) {
    grown.accept(length - bytes.length);
    return Arrays.copyOf(bytes, length);
  }

  private static VarHandle view(Class<?> arrayType) {
    return MethodHandles.byteArrayViewVarHandle(arrayType, ByteOrder.LITTLE_ENDIAN);
  }
}
