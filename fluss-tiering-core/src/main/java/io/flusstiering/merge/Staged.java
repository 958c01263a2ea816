package io.flusstiering.merge;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * A writer's result: a file of changes that wait for a commit to merge them.
 *
 * @param file empty if there were no changes
 * @param columns those that the changes carry
 */
record Staged(String file, List<String> columns, RetractionMode retractions) {
  /** Tells these results from those of a lake's own writers. */
  private static final int MAGIC = 0x46544D53;

  private static final int VERSION = 2;

  byte[] toBytes() throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    DataOutputStream out = new DataOutputStream(bytes);
    out.writeInt(MAGIC);
    out.writeInt(VERSION);
    out.writeUTF(file);
    out.writeInt(columns.size());
    for (String column : columns) {
      out.writeUTF(column);
    }
    out.writeBoolean(retractions.appliesBeforeImages());
    out.writeBoolean(retractions.isColumnScoped());
    out.writeBoolean(retractions.splitsUpdates());
    out.writeBoolean(retractions.continues());
    return bytes.toByteArray();
  }

  static boolean isOne(byte[] result) {
    return result.length >= Integer.BYTES && ByteBuffer.wrap(result).getInt() == MAGIC;
  }

  /** Empty for the result of another kind of writer. */
  static Optional<Staged> fromBytes(byte[] bytes) throws IOException {
    if (!isOne(bytes)) {
      return Optional.empty();
    }
    DataInputStream in = new DataInputStream(new ByteArrayInputStream(bytes));
    in.skipNBytes(Integer.BYTES);
    int version = in.readInt();
    if (version < 1 || version > VERSION) {
      throw new IOException("Unknown version " + version + " of staged changes.");
    }
    String file = in.readUTF();
    List<String> columns = new ArrayList<>();
    for (int count = in.readInt(); count > 0; count--) {
      columns.add(in.readUTF());
    }
    return Optional.of(
        new Staged(
            file,
            columns,
            version == 1
                ? RetractionMode.FLUSS_CHANGELOG
                : new RetractionMode(
                    in.readBoolean(), in.readBoolean(), in.readBoolean(), in.readBoolean())));
  }
}
