package io.flusstiering.flink.source;

import io.flusstiering.flink.Job;
import io.flusstiering.round.Engine;
import io.flusstiering.round.Receipt;
import io.flusstiering.round.Round;
import io.flusstiering.round.Written;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import org.apache.flink.runtime.execution.Environment;
import org.apache.flink.runtime.jobgraph.OperatorID;
import org.apache.flink.runtime.source.event.SourceEventWrapper;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.util.SerializedValue;
import org.jspecify.annotations.Nullable;

/**
 * Commits each round once all its splits have come, each table on a thread of its own, and tells
 * the enumerator how it went.
 */
final class CommitOperator extends AbstractStreamOperator<byte[]>
    implements OneInputStreamOperator<byte[], byte[]> {
  private static final long serialVersionUID = 1L;

  /** Lets a commit that is under way finish, well within the time that Flink gives a cancel. */
  private static final Duration GRACE = Duration.ofSeconds(5);

  private record Parts(Engine engine, Workers workers, OpenRounds rounds) {}

  private final Job job;
  private transient volatile @Nullable OperatorID source;
  private transient @Nullable Parts parts;

  CommitOperator(Job job) {
    this.job = job;
  }

  @Override
  public void open() {
    Engine engine =
        job.namedAsIn(getMetricGroup())
            .newEngine(environment().getTaskManagerInfo().getConfiguration(), 0);
    Workers workers = new Workers("committer", job::stallTimeout);
    workers.clean(engine::check);
    parts =
        new Parts(
            engine,
            workers,
            new OpenRounds(this::commit, written -> workers.clean(() -> engine.discard(written))));
  }

  @Override
  public void processElement(StreamRecord<byte[]> element) throws Exception {
    OpenRounds rounds = Objects.requireNonNull(parts).rounds();
    Message message = Message.fromBytes(element.getValue());
    if (message instanceof Message.Started started) {
      source = started.replyTo();
      rounds.expect(started.round());
    } else if (message instanceof Message.SplitWritten split) {
      rounds.add(split.written());
    } else if (message instanceof Message.Abandoned abandoned) {
      rounds.abandon(abandoned.roundId());
    }
  }

  private void commit(Round round, List<Written> written) {
    Parts open = Objects.requireNonNull(parts);
    open.workers()
        .submit(
            round.table(),
            new Workers.Task<Message.Finished>(
                "The commit",
                alive -> {
                  long start = System.nanoTime();
                  Receipt receipt = open.engine().commit(round, written, alive);
                  Duration time = Duration.ofNanos(System.nanoTime() - start);
                  return new Message.Finished(receipt, time, open.engine().upkeep(round.target()));
                },
                this::finish,
                reason -> tellEnumerator(new Message.Failed(round.table(), round.id(), reason)),
                this::finish));
  }

  private void finish(Message.Finished finished) {
    tellEnumerator(finished);
    environment()
        .getMainMailboxExecutor()
        .execute(() -> output.collect(new StreamRecord<>(finished.toBytes())), "commit report");
  }

  /** A stream has no way back, but any task may address the source's coordinator. */
  private void tellEnumerator(Message message) {
    try {
      environment()
          .getOperatorCoordinatorEventGateway()
          .sendOperatorEventToCoordinator(
              Objects.requireNonNull(source),
              new SerializedValue<>(new SourceEventWrapper(message)));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private Environment environment() {
    return getContainingTask().getEnvironment();
  }

  @Override
  public void close() throws Exception {
    if (parts != null) {
      try {
        parts.rounds().abandonAll();
        parts.workers().close(GRACE);
      } finally {
        parts.engine().close();
      }
    }
    super.close();
  }
}
