package io.flusstiering.paimon.write;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.paimon.io.DataInputDeserializer;
import org.apache.paimon.io.DataOutputSerializer;
import org.apache.paimon.table.sink.CommitMessage;
import org.apache.paimon.table.sink.CommitMessageImpl;
import org.apache.paimon.table.sink.CommitMessageSerializer;

/** What a writer sends to the committer: our version, Paimon's version, its commit messages. */
public final class Results {
  private static final int VERSION = 1;

  private Results() {}

  public static byte[] write(List<CommitMessage> messages) throws IOException {
    CommitMessageSerializer serializer = new CommitMessageSerializer();
    DataOutputSerializer out = new DataOutputSerializer(1024);
    out.writeInt(VERSION);
    out.writeInt(serializer.getVersion());
    serializer.serializeList(messages, out);
    return out.getCopyOfBuffer();
  }

  public static List<CommitMessageImpl> read(List<byte[]> results) throws IOException {
    CommitMessageSerializer serializer = new CommitMessageSerializer();
    List<CommitMessageImpl> messages = new ArrayList<>();
    for (byte[] result : results) {
      DataInputDeserializer in = new DataInputDeserializer(result);
      int version = in.readInt();
      if (version != VERSION) {
        throw new IOException("Unknown version " + version + " of a Paimon writer's result.");
      }
      for (CommitMessage message : serializer.deserializeList(in.readInt(), in)) {
        messages.add((CommitMessageImpl) message);
      }
      if (in.available() > 0) {
        throw new IOException("A Paimon writer's result has bytes left over.");
      }
    }
    return messages;
  }
}
