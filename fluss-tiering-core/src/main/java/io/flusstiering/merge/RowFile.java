package io.flusstiering.merge;

import com.github.luben.zstd.ZstdInputStreamNoFinalizer;
import com.github.luben.zstd.ZstdOutputStreamNoFinalizer;
import io.flusstiering.lake.LakeException;
import io.flusstiering.lake.TableFiles;
import java.io.BufferedInputStream;
import java.io.Closeable;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/**
 * A file of {@link Row}s. It is one zstd frame of a version, the names of the columns, and blocks
 * of rows up to an empty one. A block and a row each start with their length.
 */
final class RowFile implements Closeable {
  private static final int VERSION = 1;
  private static final int BLOCK_BYTES = 1 << 17;

  /** Most of these files are read once and deleted, so speed counts for more than size. */
  private static final int ZSTD_LEVEL = -1;

  @FunctionalInterface
  interface Receiver {
    /** The row is borrowed for the call only. */
    void accept(Row row) throws IOException;
  }

  private final OutputStream file;
  private final DataOutputStream out;
  private ByteBuffer block = ByteBuffer.allocate(BLOCK_BYTES);
  private long rows;

  RowFile(TableFiles files, String name, List<String> columns) throws IOException {
    file = files.create(name);
    out = new DataOutputStream(new ZstdOutputStreamNoFinalizer(file, ZSTD_LEVEL).setChecksum(true));
    out.writeInt(VERSION);
    out.writeInt(columns.size());
    for (String column : columns) {
      out.writeUTF(column);
    }
  }

  void write(Row row) throws IOException {
    int size = Integer.BYTES + row.length();
    if (block.remaining() < size) {
      writeBlock();
      block = block.capacity() < size ? ByteBuffer.allocate(size) : block;
    }
    block.putInt(row.length()).put(row.bytes(), 0, row.length());
    rows++;
  }

  long rows() {
    return rows;
  }

  /** Without this, the file does not read. */
  void finish() throws IOException {
    writeBlock();
    out.writeInt(0);
    out.close();
  }

  @Override
  public void close() throws IOException {
    try (file) {
      out.close();
    }
  }

  /** Gives the rows in these columns, with gaps for those that the file lacks. */
  static void read(TableFiles files, String name, List<String> columns, Receiver receiver)
      throws IOException {
    try (InputStream file = files.open(name);
        DataInputStream in = decompress(file)) {
      Receiver aligned = align(readColumns(in, name), columns, receiver);
      ByteBuffer block = ByteBuffer.allocate(0);
      Row row = new Row();
      for (int size = in.readInt(); size > 0; size = in.readInt()) {
        block = block.capacity() < size ? ByteBuffer.allocate(Math.max(size, BLOCK_BYTES)) : block;
        in.readFully(block.array(), 0, size);
        for (int at = 0; at < size; at += Integer.BYTES + block.getInt(at)) {
          row.load(block, at + Integer.BYTES, block.getInt(at));
          aligned.accept(row);
        }
      }
      // Reading to the end verifies the checksum.
      if (in.read() != -1) {
        throw new IOException("The file " + name + " has bytes left over.");
      }
    }
  }

  static List<String> readColumnNames(TableFiles files, String name) throws IOException {
    try (InputStream file = files.open(name);
        DataInputStream in = decompress(file)) {
      return readColumns(in, name);
    }
  }

  private static DataInputStream decompress(InputStream file) throws IOException {
    return new DataInputStream(new BufferedInputStream(new ZstdInputStreamNoFinalizer(file)));
  }

  private void writeBlock() throws IOException {
    if (block.position() > 0) {
      out.writeInt(block.position());
      out.write(block.array(), 0, block.position());
      block.clear();
    }
  }

  private static List<String> readColumns(DataInputStream in, String name) throws IOException {
    int version = in.readInt();
    if (version != VERSION) {
      throw new LakeException(
          "The file %s has format %d. Upgrade fluss-tiering to read it.".formatted(name, version));
    }
    List<String> columns = new ArrayList<>();
    for (int count = in.readInt(); count > 0; count--) {
      columns.add(in.readUTF());
    }
    return columns;
  }

  private static Receiver align(List<String> stored, List<String> wanted, Receiver receiver) {
    if (stored.equals(wanted)) {
      return receiver;
    }
    int[] positions = wanted.stream().mapToInt(stored::indexOf).toArray();
    Row aligned = new Row();
    return row -> {
      aligned.start(row.kind());
      for (int position : positions) {
        if (position < 0) {
          aligned.putGap();
        } else {
          aligned.putCell(row, position);
        }
      }
      receiver.accept(aligned);
    };
  }
}
