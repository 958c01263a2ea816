package io.flusstiering.merge;

import io.flusstiering.write.KeyIndex;
import io.flusstiering.write.MappedFiles;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * One row for each key, on local disk. Rows lie one after the other, each behind the room that it
 * has and its length, which is 0 once it is gone. One thread uses it.
 */
final class RowStore implements AutoCloseable {
  private static final int HEADER = 2 * Integer.BYTES;
  private static final int FIRST_SEGMENT = 1 << 16;
  private static final int LARGEST_SEGMENT = 1 << 26;

  private final int[] keyColumns;
  private final Path directory;
  private final KeyIndex places;
  private List<ByteBuffer> segments = new ArrayList<>();
  private byte[] key = new byte[64];
  private int keyLength;
  private long usedBytes;
  private long wastedBytes;

  RowStore(int[] keyColumns, Path directory) throws IOException {
    this.keyColumns = keyColumns.clone();
    this.directory = directory;
    places = new KeyIndex(directory);
  }

  long size() {
    return places.size();
  }

  /** Loads the row that has the key of another, if there is one. */
  boolean find(Row like, Row into) {
    if (places.size() == 0) {
      return false;
    }
    readKey(like);
    long place = places.get(key, keyLength);
    if (place != KeyIndex.ABSENT) {
      load(segment(place), (int) place, into);
    }
    return place != KeyIndex.ABSENT;
  }

  void put(Row row) throws IOException {
    readKey(row);
    long place = places.get(key, keyLength);
    if (place != KeyIndex.ABSENT && segment(place).getInt((int) place) >= row.length()) {
      write(place, row);
      return;
    }
    places.put(key, keyLength, append(row));
    drop(place);
  }

  void remove(Row like) throws IOException {
    readKey(like);
    drop(places.remove(key, keyLength));
  }

  /** The receiver must not change this store. */
  void forEach(RowFile.Receiver receiver) throws IOException {
    forEachIn(segments, receiver);
  }

  @Override
  public void close() {
    places.close();
    segments.forEach(MappedFiles::free);
    segments.clear();
  }

  private long append(Row row) throws IOException {
    int size = HEADER + row.length();
    if (segments.isEmpty() || segments.get(segments.size() - 1).remaining() < size) {
      int bytes = (int) Math.max(size, Math.min(LARGEST_SEGMENT, FIRST_SEGMENT + usedBytes / 2));
      segments.add(
          bytes == FIRST_SEGMENT
              ? ByteBuffer.allocate(bytes)
              : MappedFiles.allocate(directory, bytes));
    }
    ByteBuffer last = segments.get(segments.size() - 1);
    int offset = last.position();
    long place = (long) (segments.size() - 1) << Integer.SIZE | offset;
    last.putInt(offset, row.length()).position(offset + size);
    write(place, row);
    usedBytes += size;
    return place;
  }

  private void write(long place, Row row) {
    segment(place)
        .putInt((int) place + Integer.BYTES, row.length())
        .put((int) place + HEADER, row.bytes(), 0, row.length());
  }

  private void drop(long place) throws IOException {
    if (place == KeyIndex.ABSENT) {
      return;
    }
    wastedBytes +=
        HEADER + segment(place).putInt((int) place + Integer.BYTES, 0).getInt((int) place);
    if (wastedBytes > FIRST_SEGMENT + usedBytes / 2) {
      compact();
    }
  }

  /** A store that fails in here is of no more use. */
  private void compact() throws IOException {
    List<ByteBuffer> old = segments;
    segments = new ArrayList<>();
    usedBytes = 0;
    wastedBytes = 0;
    try {
      forEachIn(
          old,
          row -> {
            readKey(row);
            places.put(key, keyLength, append(row));
          });
    } finally {
      old.forEach(MappedFiles::free);
    }
  }

  private ByteBuffer segment(long place) {
    return segments.get((int) (place >>> Integer.SIZE));
  }

  /** Numbers are shortened, so that most keys of a few columns need no digest in the index. */
  private void readKey(Row row) {
    keyLength = 0;
    if (key.length < 2 * row.length()) {
      key = Arrays.copyOf(key, 4 * row.length());
    }
    for (int column : keyColumns) {
      int start = row.cell(column);
      int size = row.endAt(start) - start;
      if (size == 1 + Long.BYTES) {
        long value = row.longAt(start + 1);
        long rest = (value << 1) ^ (value >> 63);
        // No cell of a key starts as a null does.
        key[keyLength++] = 0;
        for (; (rest & ~0x7fL) != 0; rest >>>= 7) {
          key[keyLength++] = (byte) (rest | 0x80);
        }
        key[keyLength++] = (byte) rest;
      } else {
        System.arraycopy(row.bytes(), start, key, keyLength, size);
        keyLength += size;
      }
    }
  }

  private static void forEachIn(List<ByteBuffer> segments, RowFile.Receiver receiver)
      throws IOException {
    Row row = new Row();
    for (ByteBuffer segment : segments) {
      for (int at = 0; at < segment.position(); at += HEADER + segment.getInt(at)) {
        if (segment.getInt(at + Integer.BYTES) > 0) {
          load(segment, at, row);
          receiver.accept(row);
        }
      }
    }
  }

  private static void load(ByteBuffer segment, int offset, Row into) {
    into.load(segment, offset + HEADER, segment.getInt(offset + Integer.BYTES));
  }
}
