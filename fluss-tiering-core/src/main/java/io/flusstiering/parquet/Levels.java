package io.flusstiering.parquet;

import java.util.Arrays;

/** A page's definition or repetition levels. While all are the usual one, they are only counted. */
final class Levels {
  private final int max;
  private final byte usual;

  /** The levels up to the last unusual stretch. */
  private final Bytes listed = new Bytes();

  private int count;

  Levels(int max, int usual) {
    this.max = max;
    this.usual = (byte) usual;
  }

  void addUsual(int more) {
    count += more;
  }

  void add(byte[] levels) {
    listAll();
    listed.add(levels, 0, levels.length);
    count += levels.length;
  }

  /** Appends the levels to a page, after their length, and forgets them. */
  void drainTo(Bytes page, Workspace workspace) {
    if (max > 0) {
      page.reserve(Integer.BYTES);
      page.size += Integer.BYTES;
      int start = page.size;
      if (listed.size == 0) {
        RunEncoder.repeat(usual, count, RunEncoder.width(max), page);
      } else {
        listAll();
        int[] levels = workspace.ints(count);
        for (int i = 0; i < count; i++) {
          levels[i] = listed.array[i];
        }
        RunEncoder.encode(levels, count, RunEncoder.width(max), page);
      }
      Bytes.putInt(page.array, start - Integer.BYTES, page.size - start);
    }
    listed.size = 0;
    count = 0;
  }

  long memory() {
    return listed.array.length;
  }

  private void listAll() {
    Arrays.fill(listed.reserve(count - listed.size), listed.size, count, usual);
    listed.size = count;
  }
}
