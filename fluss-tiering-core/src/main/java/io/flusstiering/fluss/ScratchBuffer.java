package io.flusstiering.fluss;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.memory.BufferAllocator;

/** Native memory that is used again and again, and grows to the largest need. */
final class ScratchBuffer implements AutoCloseable {
  private final BufferAllocator allocator;
  private ArrowBuf memory;
  private ByteBuffer view;

  ScratchBuffer(BufferAllocator allocator) {
    this.allocator = allocator;
    memory = allocator.getEmpty();
    view = ByteBuffer.allocate(0);
  }

  /**
   * Makes room for so many bytes.
   *
   * @return true if that took new memory, and lost what was there
   */
  boolean reserve(int bytes) {
    if (bytes <= memory.capacity()) {
      return false;
    }
    close();
    memory = allocator.buffer(bytes);
    view = memory.nioBuffer(0, (int) memory.capacity()).order(ByteOrder.LITTLE_ENDIAN);
    return true;
  }

  ArrowBuf memory() {
    return memory;
  }

  /** All of the memory, for absolute reads and writes. */
  ByteBuffer view() {
    return view;
  }

  @Override
  public void close() {
    memory.close();
    memory = allocator.getEmpty();
  }
}
