package io.flusstiering.iceberg.write;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.PartitionSpec;
import org.jspecify.annotations.Nullable;

/**
 * What a writer sends to the committer.
 *
 * @param startSnapshotId the snapshot that the writer saw
 * @param deletes null unless the writer looked keys up
 */
public record WriteResult(
    long startSnapshotId, List<DataFile> dataFiles, @Nullable Deletes deletes) {

  private static final int VERSION = 1;

  byte[] toBytes(String tableId, Map<Integer, PartitionSpec> specs, List<String> createdFiles)
      throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    FileCodec.Output out = new FileCodec.Output(bytes, specs);
    out.writeByte(VERSION);
    out.writeList(createdFiles, out::writeUTF);
    out.writeUTF(tableId);
    out.writeLong(startSnapshotId);
    out.writeList(dataFiles, out::writeFile);
    out.writeBoolean(deletes != null);
    if (deletes != null) {
      out.writeList(deletes.ofNewRows(), out::writeDeleteFile);
      out.writeList(deletes.ofOlderRows(), out::writeDeleteFile);
      out.writeList(deletes.replaced(), out::writeDeleteFile);
      out.writeList(deletes.olderFiles(), out::writeUTF);
      out.writeList(deletes.emptied(), out::writeFile);
    }
    return bytes.toByteArray();
  }

  /** Empty if the result was written for another table. */
  public static Optional<WriteResult> read(
      byte[] bytes, String tableId, Map<Integer, PartitionSpec> specs) throws IOException {
    FileCodec.Input in = open(bytes, specs);
    in.readStrings();
    if (!in.readUTF().equals(tableId)) {
      return Optional.empty();
    }
    WriteResult result =
        new WriteResult(
            in.readLong(),
            in.readList(in::readDataFile),
            in.readBoolean()
                ? new Deletes(
                    in.readList(in::readDeleteFile),
                    in.readList(in::readDeleteFile),
                    in.readList(in::readDeleteFile),
                    in.readStrings(),
                    in.readList(in::readDataFile))
                : null);
    if (in.available() > 0) {
      throw new IOException("An Iceberg write result has bytes past its end");
    }
    return Optional.of(result);
  }

  /** The locations of all files that the writer made. */
  public static List<String> createdFiles(byte[] bytes) throws IOException {
    return open(bytes, Map.of()).readStrings();
  }

  private static FileCodec.Input open(byte[] bytes, Map<Integer, PartitionSpec> specs)
      throws IOException {
    FileCodec.Input in = new FileCodec.Input(bytes, specs);
    int version = in.readByte();
    if (version != VERSION) {
      throw new IOException("Unknown version " + version + " of an Iceberg write result");
    }
    return in;
  }
}
