package io.flusstiering.parquet;

/** Parquet's hybrid of repeated and bit-packed runs, for levels and dictionary ids. */
final class RunEncoder {
  private static final int GROUP = 8;

  /** The most groups that a one-byte header can count. */
  private static final int MAX_GROUPS = 63;

  private RunEncoder() {}

  /** The bits that it takes to write the numbers up to a maximum. */
  static int width(int max) {
    return Integer.SIZE - Integer.numberOfLeadingZeros(max | 1);
  }

  static void encode(int[] values, int count, int width, Bytes out) {
    int start = 0;
    while (start < count) {
      int end = start;
      int limit = Math.min(count, start + MAX_GROUPS * GROUP);
      while (end < limit && !(end + GROUP <= count && repeats(values, end))) {
        end += GROUP;
      }
      if (end > start) {
        pack(values, start, Math.min(end, count), width, out);
      } else {
        while (end < count && values[end] == values[start]) {
          end++;
        }
        repeat(values[start], end - start, width, out);
      }
      start = end;
    }
  }

  static void repeat(int value, int count, int width, Bytes out) {
    long header = 2L * count;
    for (; header >= 0x80; header >>>= 7) {
      out.add((int) header | 0x80);
    }
    out.add((int) header);
    for (int shift = 0; shift < width; shift += Byte.SIZE) {
      out.add(value >>> shift);
    }
  }

  /** Has no early exit, whose branch would be a coin toss in a column of few values. */
  private static boolean repeats(int[] values, int start) {
    int differences = 0;
    for (int i = 1; i < GROUP; i++) {
      differences |= values[start] ^ values[start + i];
    }
    return differences == 0;
  }

  private static void pack(int[] values, int from, int to, int width, Bytes out) {
    int groups = (to - from + GROUP - 1) / GROUP;
    out.add(2 * groups + 1);
    byte[] bytes = out.reserve((long) groups * width);
    int offset = out.size;
    out.size += groups * width;
    int i = from;
    if (width <= Byte.SIZE) {
      for (; i + GROUP <= to; i += GROUP, offset += width) {
        long word = four(values, i, width) | four(values, i + 4, width) << (4 * width);
        Bytes.putLong(bytes, offset, word);
      }
    } else if (width < Short.SIZE) {
      for (; i + GROUP <= to; i += GROUP, offset += width) {
        long second = four(values, i + 4, width);
        Bytes.putLong(bytes, offset, four(values, i, width) | second << (4 * width));
        Bytes.putLong(bytes, offset + Long.BYTES, second >>> (Long.SIZE - 4 * width));
      }
    }
    long pending = 0;
    int bits = 0;
    for (; i < from + groups * GROUP; i++) {
      pending |= (long) (i < to ? values[i] : 0) << bits;
      bits += width;
      Bytes.putLong(bytes, offset, pending);
      offset += bits >>> 3;
      pending >>>= bits & ~7;
      bits &= 7;
    }
  }

  private static long four(int[] values, int i, int width) {
    return values[i]
        | (long) values[i + 1] << width
        | (long) values[i + 2] << (2 * width)
        | (long) values[i + 3] << (3 * width);
  }
}
