package io.flusstiering.write;

import java.util.Arrays;
import java.util.List;
import org.apache.arrow.vector.FieldVector;

/**
 * Orders row numbers by key: numbers and times by value, floats as {@link Double#compare} does,
 * text and bytes as unsigned bytes. Rows with equal keys keep their order.
 *
 * <p>A key is read as a series of {@link KeyDigits}. Rows are sorted by the first, and only those
 * that tie are read further.
 */
final class KeySorter {
  /** Two digits, two row numbers and the caller's change byte, rounded up. */
  static final int BYTES_PER_ROW = 26;

  /** Below this many rows, clearing and summing a radix table costs more than it saves. */
  private static final int FEW_ROWS = 48;

  /** Hears of each two rows that have the same key and none between them. */
  @FunctionalInterface
  interface Duplicates {
    void accept(int earlier, int later);
  }

  private final List<KeyDigits> columns;
  private final Duplicates duplicates;
  private final int[] rows;
  private final long[] digits;
  private final int[] starts = new int[257];
  private int[] spareRows = new int[0];
  private long[] spareDigits = new long[0];

  private KeySorter(List<FieldVector> key, int size, Duplicates duplicates) {
    this.columns = key.stream().map(KeyDigits::of).toList();
    this.duplicates = duplicates;
    rows = new int[size];
    digits = new long[size];
    Arrays.setAll(rows, row -> row);
  }

  static int[] sort(List<FieldVector> key, int size, Duplicates duplicates) {
    KeySorter sorter = new KeySorter(key, size, duplicates);
    sorter.sort(0, size, 0, 0);
    return sorter.rows;
  }

  /** Sorts rows that tie in all before this digit of this column. */
  private void sort(int from, int to, int column, int depth) {
    if (to - from < 2) {
      return;
    }
    if (column == columns.size()) {
      for (int i = from + 1; i < to; i++) {
        duplicates.accept(rows[i - 1], rows[i]);
      }
      return;
    }
    KeyDigits key = columns.get(column);
    int place = depth;
    sortByDigit(from, to, key, place);
    // A loop, so that a long common prefix does not deepen the stack.
    while (digits[from] == digits[to - 1] && key.continues(digits[from], place)) {
      sortByDigit(from, to, key, ++place);
    }
    int start = from;
    while (start < to) {
      long digit = digits[start];
      int end = start + 1;
      while (end < to && digits[end] == digit) {
        end++;
      }
      if (end - start > 1) {
        boolean continues = key.continues(digit, place);
        sort(start, end, continues ? column : column + 1, continues ? place + 1 : 0);
      }
      start = end;
    }
  }

  private void sortByDigit(int from, int to, KeyDigits key, int depth) {
    boolean ascending = true;
    long varying = 0;
    digits[from] = key.digit(rows[from], depth);
    for (int i = from + 1; i < to; i++) {
      digits[i] = key.digit(rows[i], depth);
      ascending &= digits[i - 1] <= digits[i];
      varying |= digits[i - 1] ^ digits[i];
    }
    if (ascending) {
      return;
    }
    if (to - from < FEW_ROWS) {
      insertionSort(from, to);
      return;
    }
    for (int shift = 0; shift < Long.SIZE; shift += Byte.SIZE) {
      if ((varying >>> shift & 0xff) != 0) {
        sortByByte(from, to, shift);
      }
    }
  }

  private void insertionSort(int from, int to) {
    for (int i = from + 1; i < to; i++) {
      long digit = digits[i];
      int row = rows[i];
      int hole = i;
      for (; hole > from && digits[hole - 1] > digit; hole--) {
        digits[hole] = digits[hole - 1];
        rows[hole] = rows[hole - 1];
      }
      digits[hole] = digit;
      rows[hole] = row;
    }
  }

  private void sortByByte(int from, int to, int shift) {
    int count = to - from;
    if (spareRows.length < count) {
      spareRows = new int[count];
      spareDigits = new long[count];
    }
    Arrays.fill(starts, 0);
    for (int i = from; i < to; i++) {
      starts[byteOf(digits[i], shift) + 1]++;
    }
    for (int value = 1; value < starts.length; value++) {
      starts[value] += starts[value - 1];
    }
    for (int i = from; i < to; i++) {
      int place = starts[byteOf(digits[i], shift)]++;
      spareRows[place] = rows[i];
      spareDigits[place] = digits[i];
    }
    System.arraycopy(spareRows, 0, rows, from, count);
    System.arraycopy(spareDigits, 0, digits, from, count);
  }

  private static int byteOf(long digit, int shift) {
    return (int) ((digit ^ Long.MIN_VALUE) >>> shift) & 0xff;
  }
}
