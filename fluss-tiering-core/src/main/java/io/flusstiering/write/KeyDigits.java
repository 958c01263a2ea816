package io.flusstiering.write;

import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.vector.BaseFixedWidthVector;
import org.apache.arrow.vector.BaseVariableWidthVector;
import org.apache.arrow.vector.BitVector;
import org.apache.arrow.vector.DecimalVector;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.FixedSizeBinaryVector;
import org.apache.arrow.vector.Float4Vector;
import org.apache.arrow.vector.Float8Vector;

/** A key column's values as series of signed longs that sort as the values do. */
@FunctionalInterface
interface KeyDigits {

  long digit(int row, int depth);

  /** Whether a value with this digit at this depth has another. */
  default boolean continues(long digit, int depth) {
    return false;
  }

  static KeyDigits of(FieldVector column) {
    if (column instanceof BaseVariableWidthVector || column instanceof FixedSizeBinaryVector) {
      return new Bytes(column);
    }
    if (!(column instanceof BaseFixedWidthVector fixed)) {
      throw new IllegalArgumentException(
          "Column '%s' is nested, so it cannot be part of a key.".formatted(column.getName()));
    }
    ArrowBuf data = column.getDataBuffer();
    if (column instanceof BitVector) {
      return (row, depth) -> data.getByte(row >>> 3) >> (row & 7) & 1;
    }
    if (column instanceof Float4Vector) {
      return (row, depth) -> ordered(data.getFloat(4L * row));
    }
    if (column instanceof Float8Vector) {
      return (row, depth) -> ordered(data.getDouble(8L * row));
    }
    if (column instanceof DecimalVector) {
      return new Decimals(data);
    }
    return switch (fixed.getTypeWidth()) {
      case 1 -> (row, depth) -> data.getByte(row);
      case 2 -> (row, depth) -> data.getShort(2L * row);
      case 4 -> (row, depth) -> data.getInt(4L * row);
      default -> (row, depth) -> data.getLong(8L * row);
    };
  }

  private static long ordered(double value) {
    long bits = Double.doubleToLongBits(value);
    return bits < 0 ? bits ^ Long.MAX_VALUE : bits;
  }

  /** The signed high word, then the unsigned low word. */
  record Decimals(ArrowBuf data) implements KeyDigits {
    @Override
    public long digit(int row, int depth) {
      return depth == 0 ? data.getLong(16L * row + 8) : data.getLong(16L * row) ^ Long.MIN_VALUE;
    }

    @Override
    public boolean continues(long digit, int depth) {
      return depth == 0;
    }
  }

  /** Seven bytes, padded with zeros, then how many were left: eight stands for more. */
  record Bytes(FieldVector column) implements KeyDigits {
    private static final int STEP = 7;

    @Override
    public long digit(int row, int depth) {
      long start;
      long end;
      if (column instanceof FixedSizeBinaryVector fixed) {
        start = (long) row * fixed.getByteWidth();
        end = start + fixed.getByteWidth();
      } else {
        start = column.getOffsetBuffer().getInt(4L * row);
        end = column.getOffsetBuffer().getInt(4L * row + 4);
      }
      start += (long) STEP * depth;
      ArrowBuf data = column.getDataBuffer();
      long digit = 0;
      if (end - start > STEP) {
        digit = (Long.reverseBytes(data.getLong(start)) & ~0xffL) | (STEP + 1);
      } else {
        for (int i = 0; i < end - start; i++) {
          digit |= (data.getByte(start + i) & 0xffL) << (Byte.SIZE * (STEP - i));
        }
        digit |= end - start;
      }
      return digit ^ Long.MIN_VALUE;
    }

    @Override
    public boolean continues(long digit, int depth) {
      return (digit & 0xff) > STEP;
    }
  }
}
