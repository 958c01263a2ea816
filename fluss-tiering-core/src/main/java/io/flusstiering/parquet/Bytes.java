package io.flusstiering.parquet;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Arrays;

/** A growing array that loops fill directly. Numbers are little-endian, as in Arrow and Parquet. */
final class Bytes {
  /** Spare room at the end, so that a whole word can be read or written at any offset in use. */
  private static final int SLACK = Long.BYTES;

  private static final int MAX_LENGTH = Integer.MAX_VALUE - 16;
  private static final VarHandle INTS =
      MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.LITTLE_ENDIAN);
  private static final VarHandle LONGS =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

  byte[] array = new byte[SLACK];
  int size;

  static int getInt(byte[] bytes, int offset) {
    return (int) INTS.get(bytes, offset);
  }

  static long getLong(byte[] bytes, int offset) {
    return (long) LONGS.get(bytes, offset);
  }

  static void putInt(byte[] bytes, int offset, int value) {
    INTS.set(bytes, offset, value);
  }

  static void putLong(byte[] bytes, int offset, long value) {
    LONGS.set(bytes, offset, value);
  }

  /** The new length for an array that is too short. */
  static int grown(int length, long needed) {
    if (needed > MAX_LENGTH) {
      throw new IllegalArgumentException(
          "A Parquet page cannot exceed 2 GiB. Use a smaller page size or smaller values.");
    }
    return (int) Math.min(MAX_LENGTH, Math.max(needed, length * 3L / 2));
  }

  /** Makes room for more bytes after {@link #size}, and returns the array. */
  byte[] reserve(long more) {
    long needed = size + more + SLACK;
    if (needed > array.length) {
      array = Arrays.copyOf(array, grown(array.length, needed));
    }
    return array;
  }

  void add(int value) {
    reserve(1)[size++] = (byte) value;
  }

  void add(byte[] source, int offset, int length) {
    System.arraycopy(source, offset, reserve(length), size, length);
    size += length;
  }

  void release() {
    array = new byte[SLACK];
    size = 0;
  }
}
