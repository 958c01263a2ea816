package io.flusstiering.parquet;

import java.lang.ref.SoftReference;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.ConcurrentLinkedDeque;
import org.apache.parquet.bytes.BytesInput;

/**
 * Holds the finished pages of a row group until it is written. A large group's go into blocks that
 * later groups use again. As arrays of their own they would live long enough for the collector to
 * copy them, and to grow the heap for them.
 */
final class PageShelf {
  /** With an array's header, a block fills whole regions of the heap. */
  private static final int BLOCK_BYTES = (4 << 20) - 64;

  /** A larger page could leave much of a block empty. */
  private static final int LARGEST_SHELVED = BLOCK_BYTES / 4;

  /** Shared by all files. The collector takes them when memory is short or they lie unused. */
  private static final Deque<SoftReference<byte[]>> SPARE = new ConcurrentLinkedDeque<>();

  private final List<byte[]> blocks = new ArrayList<>();
  private int free;
  private long looseBytes;

  /** Copies a page. The copy is valid until {@link #clear}. */
  BytesInput keep(byte[] page, int length) {
    // Many small files may be open at once, and must not take a block each.
    if (looseBytes < BLOCK_BYTES || length > LARGEST_SHELVED) {
      looseBytes += length;
      return BytesInput.from(Arrays.copyOf(page, length));
    }
    if (blocks.isEmpty() || length > free) {
      blocks.add(takeBlock());
      free = BLOCK_BYTES;
    }
    byte[] block = blocks.get(blocks.size() - 1);
    int start = BLOCK_BYTES - free;
    System.arraycopy(page, 0, block, start, length);
    free -= length;
    return BytesInput.from(block, start, length);
  }

  long memory() {
    return looseBytes + (long) blocks.size() * BLOCK_BYTES;
  }

  void clear() {
    blocks.forEach(block -> SPARE.push(new SoftReference<>(block)));
    blocks.clear();
    looseBytes = 0;
  }

  private static byte[] takeBlock() {
    for (SoftReference<byte[]> spare = SPARE.poll(); spare != null; spare = SPARE.poll()) {
      byte[] block = spare.get();
      if (block != null) {
        return block;
      }
    }
    return new byte[BLOCK_BYTES];
  }
}
