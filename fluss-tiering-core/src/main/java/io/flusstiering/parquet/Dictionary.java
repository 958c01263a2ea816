package io.flusstiering.parquet;

import java.util.Arrays;

/** Numbers the distinct values of a chunk, through an open-addressed table of 64-bit keys. */
abstract class Dictionary {
  /** 2^64 divided by the golden ratio, which spreads neighbouring numbers evenly. */
  private static final long SPREAD = 0x9E3779B97F4A7C15L;

  /** Tables up to this length are kept nearly empty, as a collision costs a mispredicted branch. */
  private static final int SPARSE_SLOTS = 1 << 16;

  /** An entry's id plus one, or zero. */
  int[] slots = new int[64];

  /** Each entry's key. */
  long[] keys = new long[8];

  /** The distinct values, in the order of their ids. */
  abstract PageValues entries();

  /** Finds ids for the page's values. Gives up when the entries outgrow a plain size. */
  abstract boolean encode(int[] ids, long maxBytes);

  /** Keeps the entries that finished pages use, and frees the rest. No page may follow. */
  final void retire(int used) {
    entries().truncate(used);
    entries().trim();
    forgetTables();
  }

  void forgetTables() {
    slots = new int[0];
    keys = new long[0];
  }

  long memory() {
    return entries().memory() + 4L * slots.length + 8L * keys.length;
  }

  static int home(long key, int[] slots) {
    return (int) ((key * SPREAD) >>> Long.numberOfLeadingZeros(slots.length - 1L));
  }

  /** Records the key of the entry that was just added. */
  final void index(long key) {
    int id = entries().count - 1;
    if (id == keys.length) {
      keys = Arrays.copyOf(keys, 2 * id);
    }
    keys[id] = key;
    if (id >= slots.length / (slots.length < SPARSE_SLOTS ? 8 : 2)) {
      slots = new int[slots.length * (slots.length < SPARSE_SLOTS ? 4 : 2)];
      for (int earlier = 0; earlier < id; earlier++) {
        place(earlier);
      }
    }
    place(id);
  }

  private void place(int id) {
    int slot = home(keys[id], slots);
    while (slots[slot] != 0) {
      slot = (slot + 1) & (slots.length - 1);
    }
    slots[slot] = id + 1;
  }

  /** A number is its own key, so floats are told apart by their bits. */
  static final class OfNumbers extends Dictionary {
    /** How many values go between checks of the size. */
    private static final int STRETCH = 1024;

    /** Beyond this an array misses the cache as often as the table does. */
    private static final int WIDEST_WINDOW = 1 << 17;

    private final NumberValues page;
    private final NumberValues entries;

    /** The id plus one, or zero, of each value from {@link #windowStart} on. */
    private int[] window = {};

    private long windowStart;

    OfNumbers(NumberValues page, NumberValues entries) {
      this.page = page;
      this.entries = entries;
    }

    @Override
    PageValues entries() {
      return entries;
    }

    @Override
    boolean encode(int[] ids, long maxBytes) {
      long range = page.greatest - page.least;
      if (range >= 0 && range < Math.min(WIDEST_WINDOW, 8L * page.count)) {
        encodeNarrow(ids, (int) range);
        return entries.plainBytes() <= maxBytes;
      }
      long[] values = page.values;
      for (int i = 0; i < page.count && entries.plainBytes() <= maxBytes; ) {
        for (int end = Math.min(page.count, i + STRETCH); i < end; i++) {
          ids[i] = idOf(values[i]);
        }
      }
      return entries.plainBytes() <= maxBytes;
    }

    @Override
    void forgetTables() {
      super.forgetTables();
      window = new int[0];
    }

    @Override
    long memory() {
      return super.memory() + 4L * window.length;
    }

    /** Values that lie close together index an array, and are hashed once while they stay in it. */
    private void encodeNarrow(int[] ids, int range) {
      long first = page.least - windowStart;
      if (first < 0 || first >= window.length - range) {
        int margin = range / 16;
        window = new int[range + 1 + 2 * margin];
        windowStart = page.least - margin;
      }
      long[] values = page.values;
      long start = windowStart;
      int[] seen = window;
      int count = page.count;
      for (int i = 0; i < count; i++) {
        int offset = (int) (values[i] - start);
        if (seen[offset] == 0) {
          seen[offset] = idOf(values[i]) + 1;
        }
        ids[i] = seen[offset] - 1;
      }
    }

    private int idOf(long value) {
      for (int slot = home(value, slots); ; slot = (slot + 1) & (slots.length - 1)) {
        int id = slots[slot] - 1;
        if (id < 0) {
          entries.add(value);
          index(value);
          return entries.count - 1;
        }
        if (keys[id] == value) {
          return id;
        }
      }
    }
  }

  /** A short value and its length fit in the key. A longer one has a negative hash for a key. */
  static final class OfBytes extends Dictionary {
    private final ByteValues page;
    private final ByteValues entries;

    OfBytes(ByteValues page, ByteValues entries) {
      this.page = page;
      this.entries = entries;
    }

    @Override
    PageValues entries() {
      return entries;
    }

    @Override
    boolean encode(int[] ids, long maxBytes) {
      for (int i = findKnown(ids, 0); i < page.count; i = findKnown(ids, i + 1)) {
        int start = page.offsets[i];
        int length = page.offsets[i + 1] - start;
        ids[i] = entries.count;
        entries.add(page.data.array, start, length);
        index(key(page.data.array, start, length));
        if (entries.plainBytes() > maxBytes) {
          return false;
        }
      }
      return true;
    }

    /** Sets ids up to the first new value, and returns where that is. */
    private int findKnown(int[] ids, int from) {
      int[] table = slots;
      long[] known = keys;
      byte[] bytes = page.data.array;
      int[] offsets = page.offsets;
      int count = page.count;
      for (int i = from; i < count; i++) {
        long key = key(bytes, offsets[i], offsets[i + 1] - offsets[i]);
        int slot = home(key, table);
        int id = table[slot] - 1;
        while (id >= 0 && (known[id] != key || (key < 0 && differs(i, id)))) {
          slot = (slot + 1) & (table.length - 1);
          id = table[slot] - 1;
        }
        if (id < 0) {
          return i;
        }
        ids[i] = id;
      }
      return count;
    }

    /** For values of at least a word. On short ones this beats {@link Arrays#equals}. */
    private boolean differs(int i, int id) {
      int a = page.offsets[i];
      int b = entries.offsets[id];
      int length = page.offsets[i + 1] - a;
      if (length != entries.offsets[id + 1] - b) {
        return true;
      }
      byte[] value = page.data.array;
      byte[] entry = entries.data.array;
      int last = length - Long.BYTES;
      long difference = Bytes.getLong(value, a + last) ^ Bytes.getLong(entry, b + last);
      for (int k = 0; k < last; k += Long.BYTES) {
        difference |= Bytes.getLong(value, a + k) ^ Bytes.getLong(entry, b + k);
      }
      return difference != 0;
    }

    private static long key(byte[] bytes, int start, int length) {
      if (length < Long.BYTES) {
        return ByteValues.word(bytes, start, length) | (long) length << 56;
      }
      int last = start + length - Long.BYTES;
      long hash = length;
      for (int i = start; i < last; i += Long.BYTES) {
        hash = mix(hash, Bytes.getLong(bytes, i));
      }
      return mix(hash, Bytes.getLong(bytes, last)) | Long.MIN_VALUE;
    }

    private static long mix(long hash, long word) {
      long product = (hash ^ word) * SPREAD;
      return product ^ (product >>> 32);
    }
  }
}
