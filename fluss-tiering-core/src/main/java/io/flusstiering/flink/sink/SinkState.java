package io.flusstiering.flink.sink;

import io.flusstiering.round.SinkCheckpoint;
import io.flusstiering.round.SinkFileScope;
import io.flusstiering.round.SinkFiles;
import io.flusstiering.round.TieringException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.stream.Stream;
import org.apache.flink.core.memory.DataInputDeserializer;
import org.apache.flink.core.memory.DataOutputSerializer;
import org.jspecify.annotations.Nullable;

/**
 * All that a streaming sink keeps in a checkpoint. docs/formats.md has the format.
 *
 * @param sinkId under which it commits
 * @param committed the position that the lake is known to have reached
 * @param pending the checkpoints after it, oldest first
 */
record SinkState(String sinkId, String committed, List<SinkCheckpoint> pending) {
  static final int VERSION = 2;

  static SinkState fresh() {
    return new SinkState(UUID.randomUUID().toString(), "", List.of());
  }

  SinkState plus(long checkpointId, @Nullable Long watermark, boolean last, List<SinkFiles> files) {
    String position = files.isEmpty() ? positionAfter(pending) : UUID.randomUUID().toString();
    SinkCheckpoint next =
        new SinkCheckpoint(checkpointId, position, watermark, last, List.copyOf(files));
    return new SinkState(
        sinkId, committed, Stream.concat(pending.stream(), Stream.of(next)).toList());
  }

  /** A checkpoint that completes stands in for those before it, of which no notice may come. */
  List<SinkCheckpoint> upTo(long checkpointId) {
    return pending.stream().takeWhile(checkpoint -> checkpoint.id() <= checkpointId).toList();
  }

  SinkState without(List<SinkCheckpoint> oldest) {
    return new SinkState(
        sinkId, positionAfter(oldest), pending.stream().skip(oldest.size()).toList());
  }

  private String positionAfter(List<SinkCheckpoint> oldest) {
    return oldest.isEmpty() ? committed : oldest.get(oldest.size() - 1).position();
  }

  byte[] toBytes() throws IOException {
    DataOutputSerializer out = new DataOutputSerializer(256);
    out.writeInt(VERSION);
    out.writeUTF(sinkId);
    out.writeUTF(committed);
    out.writeInt(pending.size());
    for (SinkCheckpoint checkpoint : pending) {
      out.writeLong(checkpoint.id());
      out.writeUTF(checkpoint.position());
      out.writeLong(checkpoint.watermark() == null ? Long.MIN_VALUE : checkpoint.watermark());
      out.writeBoolean(checkpoint.last());
      out.writeInt(checkpoint.files().size());
      for (SinkFiles files : checkpoint.files()) {
        write(files, out);
      }
    }
    return out.getCopyOfBuffer();
  }

  static SinkState fromBytes(byte[] bytes) throws IOException {
    DataInputDeserializer in = new DataInputDeserializer(bytes);
    int version = in.readInt();
    if (version < 1 || version > VERSION) {
      throw TieringException.permanent(
          "The sink's state has format %d. Upgrade fluss-tiering to restore it."
              .formatted(version));
    }
    String sinkId = in.readUTF();
    String committed = in.readUTF();
    List<SinkCheckpoint> pending = new ArrayList<>();
    for (int checkpoints = in.readInt(); checkpoints > 0; checkpoints--) {
      long id = in.readLong();
      String position = in.readUTF();
      long watermark = in.readLong();
      boolean last = in.readBoolean();
      List<SinkFiles> files = new ArrayList<>();
      for (int writers = in.readInt(); writers > 0; writers--) {
        files.add(readFiles(in, version));
      }
      pending.add(
          new SinkCheckpoint(
              id, position, watermark == Long.MIN_VALUE ? null : watermark, last, files));
    }
    if (in.available() > 0) {
      throw new IOException("The sink's state has bytes left over.");
    }
    return new SinkState(sinkId, committed, pending);
  }

  /** Also how files travel from a writer to the committer. */
  static void write(SinkFiles files, DataOutputSerializer out) throws IOException {
    out.writeUTF(files.tableId());
    out.writeLong(files.rows());
    out.writeInt(files.files().length);
    out.write(files.files());
    out.writeUTF(files.scope().writerId());
    out.writeLong(files.scope().checkpointId());
  }

  static SinkFiles readFiles(DataInputDeserializer in, int version) throws IOException {
    String tableId = in.readUTF();
    long rows = in.readLong();
    byte[] files = new byte[in.readInt()];
    in.readFully(files);
    return new SinkFiles(
        tableId,
        rows,
        files,
        version == 1 ? SinkFileScope.NONE : new SinkFileScope(in.readUTF(), in.readLong()));
  }
}
