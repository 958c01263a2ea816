package io.flusstiering.parquet;

import java.util.Arrays;
import java.util.function.LongUnaryOperator;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.vector.FieldVector;
import org.apache.parquet.column.statistics.Statistics;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;
import org.jspecify.annotations.Nullable;

/** Booleans, integers and the bits of floats, each held in a long. */
final class NumberValues extends PageValues {

  /**
   * How to read a vector.
   *
   * @param bits the width of a value. Of a decimal's 128, only the low half matters here.
   * @param conversion what to do to each value, if anything
   */
  record Source(int bits, @Nullable LongUnaryOperator conversion, Workspace workspace) {}

  private final PrimitiveTypeName type;
  private final Source source;
  private final int plainBits;
  private FloatBounds floats = FloatBounds.EMPTY;
  long[] values = {};

  /** The range of the appended values as signed longs. */
  long least = Long.MAX_VALUE;

  long greatest = Long.MIN_VALUE;

  NumberValues(PrimitiveTypeName type, Source source) {
    this.type = type;
    this.source = source;
    plainBits =
        switch (type) {
          case BOOLEAN -> 1;
          case INT32, FLOAT -> Integer.SIZE;
          default -> Long.SIZE;
        };
  }

  /** Reads the whole span, nulls too, which is faster than stepping around them. */
  @Override
  void append(FieldVector vector, Selection selection) {
    reserve(selection.span());
    read(vector.getDataBuffer(), selection.from(), selection.span(), values, count);
    int[] positions = selection.positions();
    if (positions != null) {
      int shift = count - selection.from();
      for (int i = 0; i < selection.count(); i++) {
        values[count + i] = values[positions[i] + shift];
      }
    }
    LongUnaryOperator conversion = source.conversion;
    if (conversion != null) {
      for (int i = count; i < count + selection.count(); i++) {
        values[i] = conversion.applyAsLong(values[i]);
      }
    }
    widenRange(count, count + selection.count());
    count += selection.count();
  }

  /** Runs while the values are still in the nearest cache. */
  private void widenRange(int from, int to) {
    long[] in = values;
    long min = least;
    long max = greatest;
    for (int i = from; i < to; i++) {
      if (in[i] < min) {
        min = in[i];
      }
      if (in[i] > max) {
        max = in[i];
      }
    }
    least = min;
    greatest = max;
  }

  private void read(ArrowBuf buffer, int from, int length, long[] out, int at) {
    long firstBit = (long) from * source.bits;
    int skipped = (int) (firstBit & 7);
    long bytes = (skipped + (long) length * source.bits + 7) >> 3;
    byte[] in = source.workspace.copy(buffer, firstBit >> 3, bytes);
    switch (source.bits) {
      case 1 -> {
        for (int i = 0; i < length; i++) {
          out[at + i] = in[(skipped + i) >> 3] >> ((skipped + i) & 7) & 1;
        }
      }
      case 8 -> {
        for (int i = 0; i < length; i++) {
          out[at + i] = in[i];
        }
      }
      case 16 -> {
        for (int i = 0; i < length; i++) {
          out[at + i] = (short) Bytes.getInt(in, 2 * i);
        }
      }
      case 32 -> {
        for (int i = 0; i < length; i++) {
          out[at + i] = Bytes.getInt(in, 4 * i);
        }
      }
      case 64 -> {
        for (int i = 0; i < length; i++) {
          out[at + i] = Bytes.getLong(in, 8 * i);
        }
      }
      default -> {
        for (int i = 0; i < length; i++) {
          out[at + i] = Bytes.getLong(in, 16 * i);
        }
      }
    }
  }

  void add(long value) {
    reserve(1);
    values[count++] = value;
  }

  private void reserve(int more) {
    if (more > values.length - count) {
      values = Arrays.copyOf(values, Bytes.grown(values.length, (long) count + more));
    }
  }

  @Override
  void truncate(int kept) {
    count = kept;
    least = Long.MAX_VALUE;
    greatest = Long.MIN_VALUE;
    widenRange(0, kept);
  }

  @Override
  void trim() {
    values = Arrays.copyOf(values, count);
  }

  @Override
  long plainBytes() {
    return ((long) count * plainBits + 7) >> 3;
  }

  @Override
  void writePlain(Bytes out) {
    byte[] bytes = out.reserve(plainBytes());
    int start = out.size;
    out.size += (int) plainBytes();
    long[] in = values;
    int length = count;
    if (plainBits == Long.SIZE) {
      for (int i = 0; i < length; i++) {
        Bytes.putLong(bytes, start + 8 * i, in[i]);
      }
    } else if (plainBits == Integer.SIZE) {
      for (int i = 0; i < length; i++) {
        Bytes.putInt(bytes, start + 4 * i, (int) in[i]);
      }
    } else {
      Arrays.fill(bytes, start, out.size, (byte) 0);
      for (int i = 0; i < length; i++) {
        bytes[start + (i >> 3)] |= (byte) (in[i] << (i & 7));
      }
    }
  }

  @Override
  void addBounds(Statistics<?> statistics, int @Nullable [] ids, int distinct) {
    if (type == PrimitiveTypeName.FLOAT || type == PrimitiveTypeName.DOUBLE) {
      addFloatBounds(statistics);
      return;
    }
    for (long bound : new long[] {least, greatest}) {
      switch (type) {
        case BOOLEAN -> statistics.updateStats(bound != 0);
        case INT32 -> statistics.updateStats((int) bound);
        default -> statistics.updateStats(bound);
      }
    }
  }

  private void addFloatBounds(Statistics<?> statistics) {
    boolean single = type == PrimitiveTypeName.FLOAT;
    double min = Double.POSITIVE_INFINITY;
    double max = Double.NEGATIVE_INFINITY;
    int nans = 0;
    for (int i = 0; i < count; i++) {
      double value =
          single ? Float.intBitsToFloat((int) values[i]) : Double.longBitsToDouble(values[i]);
      if (Double.isNaN(value)) {
        nans++;
      } else if (value <= min || value >= max) {
        min = Math.min(min, value);
        max = Math.max(max, value);
      }
    }
    statistics.incrementNanCount(nans);
    if (nans == count) {
      floats = floats.plus(new FloatBounds(nans, Double.NaN, Double.NaN));
      return;
    }
    floats = floats.plus(new FloatBounds(nans, min, max));
    for (double bound : new double[] {min, max}) {
      if (single) {
        statistics.updateStats((float) bound);
      } else {
        statistics.updateStats(bound);
      }
    }
  }

  /** Engines sort NaN above all numbers, and would skip it by bounds that leave it out. */
  @Override
  boolean hasUsableBounds() {
    return floats.nanCount() == 0;
  }

  @Override
  FloatBounds floatBounds() {
    return floats;
  }

  @Override
  void hashInto(BloomBuilder bloom) {
    byte[] plain = new byte[Long.BYTES];
    for (int i = 0; i < count; i++) {
      if (i == 0 || values[i] != values[i - 1]) {
        Bytes.putLong(plain, 0, values[i]);
        bloom.add(plain, 0, plainBits / Byte.SIZE);
      }
    }
  }

  @Override
  Dictionary newDictionary() {
    return new Dictionary.OfNumbers(this, new NumberValues(type, source));
  }

  @Override
  long memory() {
    return 8L * values.length;
  }
}
