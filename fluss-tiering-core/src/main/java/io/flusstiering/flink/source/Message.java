package io.flusstiering.flink.source;

import io.flusstiering.round.Receipt;
import io.flusstiering.round.Round;
import io.flusstiering.round.SourceTable;
import io.flusstiering.round.Split;
import io.flusstiering.round.TieringException;
import io.flusstiering.round.UpkeepCounts;
import io.flusstiering.round.Written;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.List;
import org.apache.flink.api.connector.source.SourceEvent;
import org.apache.flink.runtime.jobgraph.OperatorID;
import org.apache.flink.util.InstantiationUtil;

/**
 * What the parts of the job tell each other, as source events or down the stream. None is ever
 * stored. Each names its round, so that a late one of an abandoned round can be dropped.
 */
public sealed interface Message extends SourceEvent {

  /** Enumerator to reader: write these splits of one round. */
  record Assigned(List<Split> splits) implements Message {}

  /** Enumerator to committer, through a reader: expect this round's splits. */
  record Started(Round round, long offsets, OperatorID replyTo) implements Message {}

  /** Enumerator to every reader, and on to the committer: stop, and remove the round's files. */
  record Abandoned(SourceTable table, String roundId) implements Message {}

  /** Reader to committer or, in an export, to enumerator. */
  record SplitWritten(Written written) implements Message {}

  /** Reader to stream, in an export: so many more rows are written. */
  record Progress(long rows) implements Message {}

  /** Reader or committer to enumerator. */
  record Failed(SourceTable table, String roundId, TieringException reason) implements Message {}

  /** Committer to enumerator and stream. In an export, enumerator to stream. */
  record Finished(Receipt receipt, Duration commitTime, UpkeepCounts upkeep) implements Message {
    public Finished(Receipt receipt) {
      this(receipt, Duration.ZERO, UpkeepCounts.NONE);
    }
  }

  /** On the stream, messages are bytes, which spares them Flink's reflective serializers. */
  default byte[] toBytes() {
    try {
      return InstantiationUtil.serializeObject(this);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  static Message fromBytes(byte[] bytes) throws IOException, ClassNotFoundException {
    return InstantiationUtil.deserializeObject(bytes, Message.class.getClassLoader());
  }
}
