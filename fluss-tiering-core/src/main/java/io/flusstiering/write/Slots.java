package io.flusstiering.write;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Path;
import java.util.Arrays;

/**
 * The storage of a {@link KeyIndex}: a power of two of slots, each a key of two longs and a value.
 */
final class Slots implements AutoCloseable {
  private static final int SLOT_BYTES = 24;
  private static final int MOST_SLOTS_ON_HEAP = 64;

  /** One mapping cannot pass 2 GiB. Segments of 24 MiB also keep the seams well trodden. */
  private static final int SEGMENT_BITS = 20;

  private static final int SEGMENT_SLOTS = 1 << SEGMENT_BITS;

  private final long count;
  private final ByteBuffer[] segments;

  Slots(long count, Path directory) throws IOException {
    this.count = count;
    segments = new ByteBuffer[(int) Math.max(1, count >>> SEGMENT_BITS)];
    int segmentBytes = (int) (bytes() / segments.length);
    if (count <= MOST_SLOTS_ON_HEAP) {
      segments[0] = ByteBuffer.allocate(segmentBytes).order(ByteOrder.nativeOrder());
      return;
    }
    for (int i = 0; i < segments.length; i++) {
      segments[i] = MappedFiles.allocate(directory, segmentBytes);
    }
  }

  long count() {
    return count;
  }

  long bytes() {
    return count * SLOT_BYTES;
  }

  long low(long slot) {
    return segment(slot).getLong(offset(slot));
  }

  long high(long slot) {
    return segment(slot).getLong(offset(slot) + 8);
  }

  /** Values are kept inverted, so that a slot of zeros reads as {@link KeyIndex#ABSENT}. */
  long value(long slot) {
    return ~segment(slot).getLong(offset(slot) + 16);
  }

  void set(long slot, long low, long high, long value) {
    int offset = offset(slot);
    segment(slot).putLong(offset, low).putLong(offset + 8, high).putLong(offset + 16, ~value);
  }

  private ByteBuffer segment(long slot) {
    return segments[(int) (slot >>> SEGMENT_BITS)];
  }

  private static int offset(long slot) {
    return ((int) slot & (SEGMENT_SLOTS - 1)) * SLOT_BYTES;
  }

  /** Gives the disk space back now. Any later access throws. */
  @Override
  public void close() {
    ByteBuffer[] mapped = segments.clone();
    Arrays.fill(segments, ByteBuffer.allocate(0));
    Arrays.stream(mapped).forEach(MappedFiles::free);
  }
}
