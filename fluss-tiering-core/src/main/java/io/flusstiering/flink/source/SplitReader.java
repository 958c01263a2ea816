package io.flusstiering.flink.source;

import io.flusstiering.flink.Job;
import io.flusstiering.round.Engine;
import io.flusstiering.round.SourceTable;
import io.flusstiering.round.Split;
import io.flusstiering.round.TieringException;
import io.flusstiering.round.Written;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.flink.api.connector.source.ReaderOutput;
import org.apache.flink.api.connector.source.SourceEvent;
import org.apache.flink.api.connector.source.SourceReader;
import org.apache.flink.api.connector.source.SourceReaderContext;
import org.apache.flink.connector.base.source.reader.synchronization.FutureCompletingBlockingQueue;
import org.apache.flink.core.io.InputStatus;

/** Writes the splits that it is assigned, those of different tables side by side. */
final class SplitReader implements SourceReader<byte[], Stateless> {
  private static final int OUTBOX_SIZE = 4096;
  private static final long ROWS_A_PROGRESS_MESSAGE = 100_000;

  private final SourceReaderContext context;
  private final boolean export;
  private final Engine engine;
  private final Workers workers;
  private final long memory;
  private final FutureCompletingBlockingQueue<Message> outbox =
      new FutureCompletingBlockingQueue<>(OUTBOX_SIZE);

  /** What the enumerator sends down the stream. The task's thread must never wait on the outbox. */
  private final Queue<Message> passing = new ArrayDeque<>();

  private final AtomicLong unreportedRows = new AtomicLong();

  /** The round that each table's lane was last given. Only the task's thread uses it. */
  private final Map<SourceTable, String> rounds = new HashMap<>();

  private boolean ended;

  SplitReader(Job job, SourceReaderContext context) {
    this.context = context;
    export = job.options().isExport();
    engine = job.newEngine(context.getConfiguration(), context.getIndexOfSubtask());
    workers = new Workers("reader", job::stallTimeout);
    memory = job.memory(context.getConfiguration());
  }

  @Override
  public void start() {
    // Connecting takes seconds in a cold JVM, which the first round should not wait for.
    workers.clean(engine::check);
  }

  @Override
  public void handleSourceEvents(SourceEvent event) {
    if (event instanceof Message.Assigned assigned) {
      assigned.splits().forEach(this::write);
      return;
    }
    if (event instanceof Message.Abandoned abandoned
        && rounds.remove(abandoned.table(), abandoned.roundId())) {
      workers.cancel(abandoned.table());
    }
    passing.add((Message) event);
    outbox.notifyAvailable();
  }

  private void write(Split split) {
    rounds.put(split.table(), split.roundId());
    workers.submit(
        split.table(),
        new Workers.Task<Written>(
            "Writing " + split.slice().bucket(),
            alive ->
                engine.write(
                    split,
                    rows -> {
                      alive.run();
                      report(rows, ROWS_A_PROGRESS_MESSAGE);
                    },
                    () -> memory / Math.max(1, workers.runningCount())),
            written -> {
              report(0, 1);
              post(new Message.SplitWritten(written));
            },
            reason -> post(new Message.Failed(split.table(), split.roundId(), reason)),
            written -> engine.discard(List.of(written))));
  }

  private void report(long rows, long atLeast) {
    if (export && unreportedRows.addAndGet(rows) >= atLeast) {
      post(new Message.Progress(unreportedRows.getAndSet(0)));
    }
  }

  private void post(Message message) {
    try {
      outbox.put(0, message);
    } catch (InterruptedException e) {
      throw TieringException.passing("The reader is stopping.");
    }
  }

  @Override
  public InputStatus pollNext(ReaderOutput<byte[]> output) {
    Message message = passing.isEmpty() ? outbox.poll() : passing.remove();
    if (message == null) {
      return ended ? InputStatus.END_OF_INPUT : InputStatus.NOTHING_AVAILABLE;
    }
    if (message instanceof Message.Failed || (export && message instanceof Message.SplitWritten)) {
      context.sendSourceEventToCoordinator(message);
    } else {
      output.collect(message.toBytes());
    }
    return InputStatus.MORE_AVAILABLE;
  }

  @Override
  public CompletableFuture<Void> isAvailable() {
    return outbox.getAvailabilityFuture();
  }

  @Override
  public void notifyNoMoreSplits() {
    ended = true;
    outbox.notifyAvailable();
  }

  @Override
  public void addSplits(List<Stateless> none) {}

  @Override
  public List<Stateless> snapshotState(long checkpointId) {
    return List.of();
  }

  @Override
  public void close() {
    try (engine) {
      workers.close(Duration.ZERO);
      for (Message message = outbox.poll(); message != null; message = outbox.poll()) {
        if (message instanceof Message.SplitWritten unsent) {
          engine.discard(List.of(unsent.written()));
        }
      }
    }
  }
}
