package io.flusstiering.arrow;

/**
 * Says when a batch of gathered rows is full, given the bytes that its buffers take. Wide rows get
 * batches short enough to reuse those buffers, as growing new ones costs more than filling them.
 */
public final class BatchLimit {
  private final int mostRows;
  private final long mostBytes;
  private int rows;

  public BatchLimit(int mostRows, long mostBytes) {
    this.mostRows = mostRows;
    this.mostBytes = mostBytes;
    rows = mostRows;
  }

  public boolean isReached(int size, long bytes) {
    return size >= rows || bytes > mostBytes;
  }

  /** Sets the next batch's length, and returns whether the buffers are small enough to keep. */
  public boolean endBatch(int size, long bytes) {
    if (bytes > mostBytes) {
      rows = Math.max(1, Math.min(rows, size) / 2);
      return false;
    }
    if (size >= rows && bytes <= mostBytes / 4) {
      rows = Math.min(mostRows, 2 * rows);
    }
    return true;
  }
}
