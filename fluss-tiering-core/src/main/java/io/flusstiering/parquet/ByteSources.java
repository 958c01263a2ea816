package io.flusstiering.parquet;

import org.apache.arrow.memory.ArrowBuf;

/** The ways to fill {@link ByteValues} from a vector. */
final class ByteSources {
  static final int DECIMAL_BYTES = 16;

  private static final int INT96_BYTES = 12;
  private static final int JULIAN_DAY_OF_1970 = 2_440_588;

  private ByteSources() {}

  static ByteValues.Source variable(Workspace workspace) {
    return (vector, selection, target) -> {
      byte[] offsets =
          workspace.copy(
              vector.getOffsetBuffer(), 4L * selection.from(), 4L * (selection.span() + 1));
      ArrowBuf data = vector.getDataBuffer();
      int count = selection.count();
      int[] ends = target.offsets;
      int next = target.count + 1;
      // Nulls are mostly empty, so that one copy takes all the values around them.
      int start = Bytes.getInt(offsets, 0);
      int end = start;
      for (int i = 0; i < count; i++) {
        int at = 4 * (selection.position(i) - selection.from());
        if (Bytes.getInt(offsets, at) != end) {
          copy(data, start, end - start, target.data);
          start = Bytes.getInt(offsets, at);
        }
        end = Bytes.getInt(offsets, at + 4);
        ends[next + i] = target.data.size + end - start;
      }
      copy(data, start, end - start, target.data);
      target.count += count;
    };
  }

  private static void copy(ArrowBuf source, int start, int length, Bytes target) {
    source.getBytes(start, target.reserve(length), target.size, length);
    target.size += length;
  }

  static ByteValues.Source fixed(int width, Workspace workspace) {
    return each(
        width, width, workspace, (in, from, out, to) -> System.arraycopy(in, from, out, to, width));
  }

  /** Arrow's decimals are little-endian, Parquet's big-endian. */
  static ByteValues.Source decimal(int width, Workspace workspace) {
    return each(
        DECIMAL_BYTES,
        width,
        workspace,
        (in, from, out, to) -> {
          byte sign = (byte) (in[from + DECIMAL_BYTES - 1] >> 7);
          for (int i = 0; i < width; i++) {
            out[to + width - 1 - i] = i < DECIMAL_BYTES ? in[from + i] : sign;
          }
        });
  }

  /** An INT96 is the nanosecond of the day, and then the Julian day. */
  static ByteValues.Source int96(long unitsPerSecond, Workspace workspace) {
    long unitsPerDay = 86_400 * unitsPerSecond;
    long nanosPerUnit = 1_000_000_000 / unitsPerSecond;
    return each(
        Long.BYTES,
        INT96_BYTES,
        workspace,
        (in, from, out, to) -> {
          long time = Bytes.getLong(in, from);
          long day = Math.floorDiv(time, unitsPerDay);
          Bytes.putLong(out, to, (time - day * unitsPerDay) * nanosPerUnit);
          Bytes.putInt(out, to + Long.BYTES, Math.toIntExact(day + JULIAN_DAY_OF_1970));
        });
  }

  @FunctionalInterface
  private interface Converter {
    void convert(byte[] in, int from, byte[] out, int to);
  }

  private static ByteValues.Source each(
      int sourceWidth, int width, Workspace workspace, Converter converter) {
    return (vector, selection, target) -> {
      byte[] in =
          workspace.copy(
              vector.getDataBuffer(),
              (long) sourceWidth * selection.from(),
              (long) sourceWidth * selection.span());
      byte[] out = target.data.reserve((long) width * selection.count());
      for (int i = 0; i < selection.count(); i++) {
        int from = sourceWidth * (selection.position(i) - selection.from());
        converter.convert(in, from, out, target.data.size);
        target.endValue(width);
      }
    };
  }
}
