package io.flusstiering.parquet;

import java.util.Arrays;
import org.apache.arrow.vector.FieldVector;
import org.apache.parquet.column.statistics.Statistics;
import org.apache.parquet.io.api.Binary;
import org.apache.parquet.schema.LogicalTypeAnnotation.DecimalLogicalTypeAnnotation;
import org.apache.parquet.schema.PrimitiveType;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;
import org.jspecify.annotations.Nullable;

/** Strings and other byte sequences, end to end in one array. */
final class ByteValues extends PageValues {

  /** Adds the selected values of a vector. */
  @FunctionalInterface
  interface Source {
    void copy(FieldVector vector, Selection selection, ByteValues target);
  }

  private final PrimitiveType type;
  private final Source source;
  private final int lengthBytes;
  final Bytes data = new Bytes();

  /** Value i lies between offsets i and i + 1. */
  int[] offsets = {0};

  ByteValues(PrimitiveType type, Source source) {
    this.type = type;
    this.source = source;
    lengthBytes = type.getPrimitiveTypeName() == PrimitiveTypeName.BINARY ? Integer.BYTES : 0;
  }

  @Override
  void append(FieldVector vector, Selection selection) {
    reserve(selection.count());
    source.copy(vector, selection, this);
  }

  void add(byte[] bytes, int offset, int length) {
    reserve(1);
    data.add(bytes, offset, length);
    endValue(0);
  }

  /** Ends a value whose last bytes were just put into the data's reserved room. */
  void endValue(int lastBytes) {
    data.size += lastBytes;
    offsets[++count] = data.size;
  }

  private void reserve(int more) {
    if (more >= offsets.length - count) {
      offsets = Arrays.copyOf(offsets, Bytes.grown(offsets.length, count + 1L + more));
    }
  }

  @Override
  void truncate(int kept) {
    count = kept;
    data.size = offsets[kept];
  }

  @Override
  void trim() {
    offsets = Arrays.copyOf(offsets, count + 1);
    data.array = Arrays.copyOf(data.array, data.size + Long.BYTES);
  }

  @Override
  long plainBytes() {
    return data.size + (long) count * lengthBytes;
  }

  @Override
  void writePlain(Bytes out) {
    if (lengthBytes == 0) {
      out.add(data.array, 0, data.size);
      return;
    }
    byte[] bytes = out.reserve(plainBytes());
    int at = out.size;
    for (int i = 0; i < count; i++) {
      int length = offsets[i + 1] - offsets[i];
      Bytes.putInt(bytes, at, length);
      System.arraycopy(data.array, offsets[i], bytes, at + Integer.BYTES, length);
      at += Integer.BYTES + length;
    }
    out.size = at;
  }

  /** Most values are told from the bounds by their first eight bytes. */
  @Override
  void addBounds(Statistics<?> statistics, int @Nullable [] ids, int distinct) {
    // Decimals start with a sign bit. Flipping that of other values lets signed longs order them.
    long flip =
        type.getLogicalTypeAnnotation() instanceof DecimalLogicalTypeAnnotation
            ? 0
            : Long.MIN_VALUE;
    boolean[] seen = new boolean[ids == null ? 0 : distinct];
    int min = 0;
    int max = 0;
    long minPrefix = prefix(0) ^ flip;
    long maxPrefix = minPrefix;
    for (int i = 1; i < count; i++) {
      if (ids != null) {
        if (seen[ids[i]]) {
          continue;
        }
        seen[ids[i]] = true;
      }
      long prefix = prefix(i) ^ flip;
      if (prefix < minPrefix || (prefix == minPrefix && compare(i, min) < 0)) {
        min = i;
        minPrefix = prefix;
      } else if (prefix > maxPrefix || (prefix == maxPrefix && compare(i, max) > 0)) {
        max = i;
        maxPrefix = prefix;
      }
    }
    statistics.updateStats(copyOf(min));
    statistics.updateStats(copyOf(max));
  }

  /** Up to eight bytes from an offset, as a little-endian number padded with zeros. */
  static long word(byte[] bytes, int offset, int length) {
    // Two shifts, since Java takes a shift by 64 for one by 0.
    int half = 4 * Math.min(length, Long.BYTES);
    return Bytes.getLong(bytes, offset) & ~(-1L << half << half);
  }

  private long prefix(int i) {
    return Long.reverseBytes(word(data.array, offsets[i], offsets[i + 1] - offsets[i]));
  }

  private int compare(int a, int b) {
    return Arrays.compareUnsigned(
        data.array, offsets[a], offsets[a + 1], data.array, offsets[b], offsets[b + 1]);
  }

  private Binary copyOf(int i) {
    return Binary.fromConstantByteArray(Arrays.copyOfRange(data.array, offsets[i], offsets[i + 1]));
  }

  /** Parquet defines no order for INT96. */
  @Override
  boolean hasUsableBounds() {
    return type.getPrimitiveTypeName() != PrimitiveTypeName.INT96;
  }

  @Override
  void hashInto(BloomBuilder bloom) {
    for (int i = 0; i < count; i++) {
      bloom.add(data.array, offsets[i], offsets[i + 1] - offsets[i]);
    }
  }

  @Override
  Dictionary newDictionary() {
    return new Dictionary.OfBytes(this, new ByteValues(type, source));
  }

  @Override
  long memory() {
    return data.array.length + 4L * offsets.length;
  }
}
