package io.flusstiering.flink.source;

import java.io.IOException;
import org.apache.flink.api.connector.source.SourceSplit;
import org.apache.flink.core.io.SimpleVersionedSerializer;

/**
 * All that the source puts into a checkpoint: nothing, under a version. Progress lives in the lake.
 *
 * <p>For that reason splits reach their readers as source events. Flink would keep a copy of every
 * assigned split until the next checkpoint, which in a job without checkpoints is for ever.
 */
enum Stateless implements SourceSplit {
  INSTANCE;

  @Override
  public String splitId() {
    return "none";
  }

  static final class Serializer implements SimpleVersionedSerializer<Stateless> {
    private static final int VERSION = 1;

    @Override
    public int getVersion() {
      return VERSION;
    }

    @Override
    public byte[] serialize(Stateless state) {
      return new byte[0];
    }

    @Override
    public Stateless deserialize(int version, byte[] bytes) throws IOException {
      if (version != VERSION || bytes.length > 0) {
        throw new IOException(
            "The state is of a later fluss-tiering (version " + version + "). Start without it.");
      }
      return INSTANCE;
    }
  }
}
