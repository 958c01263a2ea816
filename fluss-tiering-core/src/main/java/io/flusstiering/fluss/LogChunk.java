package io.flusstiering.fluss;

import java.nio.ByteBuffer;
import org.apache.fluss.record.LogRecordBatchFormat;

/**
 * Whole batches of a log, from the start of little-endian native memory.
 *
 * @param nextOffset the offset after the last of them, or -1 if there is none
 */
record LogChunk(ByteBuffer bytes, int length, long nextOffset) {
  static final LogChunk EMPTY = new LogChunk(ByteBuffer.allocate(0), 0, -1);

  /** Leaves out a last batch that is cut short, as a fetch may return it. */
  static LogChunk of(ByteBuffer bytes, int available) {
    int at = 0;
    long nextOffset = -1;
    while (available - at >= LogRecordBatchFormat.LOG_OVERHEAD
        && available - at >= batchSize(bytes, at)) {
      nextOffset = getNextOffset(bytes, at);
      at += batchSize(bytes, at);
    }
    return new LogChunk(bytes, at, nextOffset);
  }

  /** The offset after the batch at {@code position}. */
  static long getNextOffset(ByteBuffer bytes, int position) {
    byte magic = bytes.get(position + LogRecordBatchFormat.MAGIC_OFFSET);
    return bytes.getLong(position)
        + bytes.getInt(position + LogRecordBatchFormat.lastOffsetDeltaOffset(magic))
        + 1;
  }

  static int batchSize(ByteBuffer bytes, int at) {
    int length = bytes.getInt(at + LogRecordBatchFormat.LENGTH_OFFSET);
    if (length <= 0) {
      throw new IllegalStateException("The log is damaged: a batch has the length " + length);
    }
    return LogRecordBatchFormat.LOG_OVERHEAD + length;
  }
}
