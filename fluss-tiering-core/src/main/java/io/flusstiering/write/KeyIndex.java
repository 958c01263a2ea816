package io.flusstiering.write;

import java.io.IOException;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.Arrays;
import java.util.concurrent.ThreadLocalRandom;

/**
 * A hash table from keys to numbers that are not negative. Unless it is tiny it lives in a mapped
 * file, so the operating system keeps in memory what there is room for. One thread uses it.
 *
 * <p>Keys of up to 15 bytes are kept whole. Longer ones are known by 127 bits of their SHA-256.
 */
public final class KeyIndex implements AutoCloseable {
  public static final long ABSENT = -1;

  private static final int KEY_BYTES = 16;
  private static final int FIRST_SLOTS = 64;
  private static final VarHandle LONGS =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

  private final Path directory;
  private final byte[] padded = new byte[KEY_BYTES];
  private final MessageDigest sha256 = sha256();

  /** Keeps keys that come in another index's order, or are chosen to collide, from clustering. */
  private final long seed = ThreadLocalRandom.current().nextLong();

  private Slots slots;
  private long size;
  private long low;
  private long high;

  public KeyIndex(Path tempDirectory) throws IOException {
    directory = tempDirectory;
    slots = new Slots(FIRST_SLOTS, directory);
  }

  /** Returns the key's value, or {@link #ABSENT}. */
  public long get(byte[] key, int length) {
    read(key, length);
    return slots.value(find(slots, low, high));
  }

  /** Returns the value that the key had, or {@link #ABSENT}. */
  public long put(byte[] key, int length, long value) throws IOException {
    read(key, length);
    return put(value);
  }

  /** As for a key of bytes, from all of which a number differs. */
  public long put(long key, long value) throws IOException {
    read(key);
    return put(value);
  }

  /** Returns the value that the key had, or {@link #ABSENT}. */
  public long remove(byte[] key, int length) {
    read(key, length);
    return remove();
  }

  public long remove(long key) {
    read(key);
    return remove();
  }

  public long size() {
    return size;
  }

  /** The space taken, most of it on disk. */
  public long bytes() {
    return slots.bytes();
  }

  @Override
  public void close() {
    slots.close();
  }

  private long put(long value) throws IOException {
    if (size >= slots.count() / 4 * 3) {
      grow();
    }
    long slot = find(slots, low, high);
    long previous = slots.value(slot);
    slots.set(slot, low, high, value);
    if (previous == ABSENT) {
      size++;
    }
    return previous;
  }

  /** Closes the gap by moving later entries back, so that removals leave nothing behind. */
  private long remove() {
    long gap = find(slots, low, high);
    long previous = slots.value(gap);
    if (previous == ABSENT) {
      return ABSENT;
    }
    long mask = slots.count() - 1;
    for (long slot = (gap + 1) & mask; slots.value(slot) != ABSENT; slot = (slot + 1) & mask) {
      long home = home(slots, slots.low(slot), slots.high(slot));
      if (((slot - home) & mask) >= ((slot - gap) & mask)) {
        slots.set(gap, slots.low(slot), slots.high(slot), slots.value(slot));
        gap = slot;
      }
    }
    slots.set(gap, 0, 0, ABSENT);
    size--;
    return previous;
  }

  private void grow() throws IOException {
    Slots old = slots;
    Slots larger = new Slots(old.count() * (old.count() < (1 << 18) ? 4 : 2), directory);
    for (long slot = 0; slot < old.count(); slot++) {
      long value = old.value(slot);
      if (value != ABSENT) {
        long keyLow = old.low(slot);
        long keyHigh = old.high(slot);
        larger.set(find(larger, keyLow, keyHigh), keyLow, keyHigh, value);
      }
    }
    slots = larger;
    old.close();
  }

  /** The slot that holds the key, or the free one where it belongs. */
  private long find(Slots in, long keyLow, long keyHigh) {
    long slot = home(in, keyLow, keyHigh);
    while (in.value(slot) != ABSENT && (in.low(slot) != keyLow || in.high(slot) != keyHigh)) {
      slot = (slot + 1) & (in.count() - 1);
    }
    return slot;
  }

  /** Takes the hash's top bits, so that growing reads and writes both files front to back. */
  private long home(Slots in, long keyLow, long keyHigh) {
    return mix(mix(keyLow ^ seed) + keyHigh) >>> Long.numberOfLeadingZeros(in.count() - 1);
  }

  private static long mix(long value) {
    long mixed = (value ^ (value >>> 32)) * 0x9E3779B97F4A7C15L;
    return (mixed ^ (mixed >>> 29)) * 0xBF58476D1CE4E5B9L;
  }

  /** The last byte tells the kinds of key apart: a length, a digest's top bit, or 16. */
  private void read(byte[] key, int length) {
    if (length < KEY_BYTES) {
      Arrays.fill(padded, (byte) 0);
      System.arraycopy(key, 0, padded, 0, length);
      low = (long) LONGS.get(padded, 0);
      high = (long) LONGS.get(padded, Long.BYTES) | ((long) length << 56);
    } else {
      sha256.update(key, 0, length);
      byte[] digest = sha256.digest();
      low = (long) LONGS.get(digest, 0);
      high = (long) LONGS.get(digest, Long.BYTES) | Long.MIN_VALUE;
    }
  }

  private void read(long key) {
    low = key;
    high = (long) KEY_BYTES << 56;
  }

  private static MessageDigest sha256() {
    try {
      return MessageDigest.getInstance("SHA-256");
    } catch (NoSuchAlgorithmException e) {
      throw new IllegalStateException("Every Java runtime has SHA-256", e);
    }
  }
}
