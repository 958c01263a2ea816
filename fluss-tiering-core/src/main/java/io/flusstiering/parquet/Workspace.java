package io.flusstiering.parquet;

import java.io.IOException;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.parquet.bytes.BytesInput;

/** The buffers and the compressor that a file's columns use in turn, and their finished pages. */
final class Workspace {
  private final PageCompressor compressor;
  private final Bytes page = new Bytes();
  private final Bytes scratch = new Bytes();
  private final PageShelf finished = new PageShelf();
  private int[] ints = {};

  Workspace(ParquetOptions options) {
    compressor = PageCompressor.of(options.codec, options.level);
  }

  /** Copies part of a buffer to the heap, where loops over it are fast and still checked. */
  byte[] copy(ArrowBuf buffer, long offset, long length) {
    byte[] bytes = scratch.reserve(length);
    buffer.getBytes(offset, bytes, 0, (int) length);
    return bytes;
  }

  int[] ints(int count) {
    if (ints.length < count) {
      ints = new int[Bytes.grown(ints.length, count)];
    }
    return ints;
  }

  Bytes newPage() {
    page.size = 0;
    return page;
  }

  /** The result is valid until {@link #release}. */
  BytesInput compress(Bytes bytes) throws IOException {
    compressor.compress(bytes, scratch);
    BytesInput kept = finished.keep(scratch.array, scratch.size);
    scratch.size = 0;
    return kept;
  }

  long memory() {
    return page.array.length
        + 4L * ints.length
        + scratch.array.length
        + compressor.memory()
        + finished.memory();
  }

  /** Frees everything. It comes back when needed. */
  void release() {
    compressor.release();
    finished.clear();
    page.release();
    scratch.release();
    ints = new int[0];
  }
}
