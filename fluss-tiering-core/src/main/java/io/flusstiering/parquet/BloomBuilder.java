package io.flusstiering.parquet;

import java.nio.ByteBuffer;
import java.util.Arrays;
import org.apache.parquet.column.values.bloomfilter.BlockSplitBloomFilter;
import org.apache.parquet.column.values.bloomfilter.BloomFilter;
import org.apache.parquet.column.values.bloomfilter.HashFunction;
import org.apache.parquet.column.values.bloomfilter.XxHash;
import org.jspecify.annotations.Nullable;

/**
 * Builds a chunk's bloom filter. Hashes are listed until they outweigh a filter of full size, so
 * that a small chunk gets a small filter.
 */
final class BloomBuilder {
  private final HashFunction hash = new XxHash();
  private final double fpp;
  private final int fullBytes;
  private ByteBuffer view = ByteBuffer.allocate(0);
  private long[] hashes = {};
  private int count;
  private @Nullable BloomFilter filter;

  BloomBuilder(ParquetOptions.Bloom options) {
    fpp = options.fpp();
    int limit = Math.min(options.maxBytes(), BlockSplitBloomFilter.UPPER_BOUND_BYTES);
    // Some readers take only powers of two.
    limit = Integer.highestOneBit(Math.max(limit, BlockSplitBloomFilter.LOWER_BOUND_BYTES));
    fullBytes =
        options.ndv().isPresent() ? Math.min(limit, bytesFor(options.ndv().getAsLong())) : limit;
  }

  /** Adds a value by its plain encoding, less any length prefix. */
  @SuppressWarnings("ByteBufferBackingArray") // The view always wraps a whole array.
  void add(byte[] bytes, int offset, int length) {
    if (view.array() != bytes) {
      view = ByteBuffer.wrap(bytes);
    }
    long value = hash.hashByteBuffer(view.limit(offset + length).position(offset));
    if (filter != null) {
      filter.insertHash(value);
      return;
    }
    if (count == hashes.length) {
      hashes = Arrays.copyOf(hashes, Math.max(16, 2 * count));
    }
    hashes[count++] = value;
    if (count >= fullBytes / Long.BYTES) {
      filter = fromHashes(fullBytes);
      hashes = new long[0];
    }
  }

  BloomFilter build() {
    return filter != null ? filter : fromHashes(Math.min(fullBytes, bytesFor(count)));
  }

  long memory() {
    return filter != null ? filter.getBitsetSize() : 8L * hashes.length;
  }

  private int bytesFor(long distinct) {
    return BlockSplitBloomFilter.optimalNumOfBits(distinct, fpp) / Byte.SIZE;
  }

  private BloomFilter fromHashes(int bytes) {
    BloomFilter built = new BlockSplitBloomFilter(bytes);
    for (int i = 0; i < count; i++) {
      built.insertHash(hashes[i]);
    }
    return built;
  }
}
