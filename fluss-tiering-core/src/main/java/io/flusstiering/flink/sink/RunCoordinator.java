package io.flusstiering.flink.sink;

import io.flusstiering.flink.FinalCommit;
import io.flusstiering.flink.Job;
import io.flusstiering.round.SinkEngine;
import io.flusstiering.round.SinkFiles;
import io.flusstiering.round.SinkInput;
import io.flusstiering.round.Target;
import io.flusstiering.round.TieringException;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.runtime.checkpoint.CheckpointCoordinator;
import org.apache.flink.runtime.jobgraph.OperatorID;
import org.apache.flink.runtime.operators.coordination.OperatorCoordinator;
import org.apache.flink.runtime.operators.coordination.OperatorEvent;
import org.apache.flink.util.concurrent.ExecutorThreadFactory;
import org.jspecify.annotations.Nullable;

/**
 * The JobManager's part of a sink that commits once. It plans the target for all writers, gathers
 * their files, and commits them when the whole job has succeeded. Otherwise it removes them.
 */
@SuppressWarnings("try") // Flink declares how a coordinator is closed.
final class RunCoordinator implements OperatorCoordinator {
  private static final long CLEAN_UP_SECONDS = 45;

  /** To each writer. Without a target, its rows are dropped. */
  record Planned(@Nullable Target target) implements OperatorEvent {}

  /** From each writer. */
  record Finished(List<SinkFiles> files) implements OperatorEvent {}

  record Maker(Job job, SinkInput input, OperatorID id) implements Provider {
    @Override
    public OperatorID getOperatorId() {
      return id;
    }

    @Override
    public OperatorCoordinator create(Context context) {
      return new RunCoordinator(job, input, context);
    }
  }

  private final Job job;
  private final SinkInput input;
  private final Context context;
  private final Runnable commit = this::commit;

  /** Keeps the lake off the JobManager's main thread, until the commit. */
  private final ExecutorService worker =
      Executors.newSingleThreadExecutor(new ExecutorThreadFactory("fluss-tiering-sink", null));

  private final CompletableFuture<Optional<Target>> plan = new CompletableFuture<>();

  /** Another sink's commit can fail after this one's, and Flink then runs the whole job again. */
  private volatile boolean isCommitted;

  private final Map<Integer, List<SinkFiles>> finished = new ConcurrentSkipListMap<>();
  private @Nullable SinkEngine engine;

  private RunCoordinator(Job job, SinkInput input, Context context) {
    this.job = job;
    this.input = input;
    this.context = context;
  }

  @Override
  public void start() {
    engine =
        job.namedAsIn(context.metricGroup())
            .withExecutionId(context.metricGroup())
            .newSinkEngine(input, new Configuration(), 0);
    FinalCommit.await(job, commit);
    int writers = context.currentParallelism();
    CheckpointCoordinator checkpoints = context.getCheckpointCoordinator();
    worker.execute(
        () -> {
          try {
            if (checkpoints != null && checkpoints.isPeriodicCheckpointingConfigured()) {
              throw SinkOperator.changedMode();
            }
            plan.complete(engine().planRun(writers));
          } catch (RuntimeException | Error e) {
            context.failJob(Job.fatal(TieringException.of(e)));
          }
        });
  }

  @Override
  @SuppressWarnings("FutureReturnValueIgnored") // Flink restarts a task whose event is lost.
  public void executionAttemptReady(int writer, int attempt, SubtaskGateway gateway) {
    plan.thenAccept(
        target -> gateway.sendEvent(new Planned(isCommitted ? null : target.orElse(null))));
  }

  @Override
  public void handleEventFromOperator(int writer, int attempt, OperatorEvent event) {
    drop(writer);
    finished.put(writer, ((Finished) event).files());
  }

  @Override
  public void executionAttemptFailed(int writer, int attempt, @Nullable Throwable reason) {
    // Its files go when the writer is reset, or else when the job ends.
  }

  @Override
  public void subtaskReset(int writer, long checkpointId) {
    drop(writer);
  }

  @Override
  public void resetToCheckpoint(long checkpointId, byte @Nullable [] state) {
    finished.keySet().forEach(this::drop);
  }

  @Override
  public void checkpointCoordinator(long checkpointId, CompletableFuture<byte[]> state) {
    state.completeExceptionally(
        TieringException.permanent(
            "This sink commits once, when its job ends, and so can take no savepoint."));
  }

  @Override
  public void notifyCheckpointComplete(long checkpointId) {
    // None ever is.
  }

  @Override
  public void close() throws InterruptedException {
    if (engine != null && !worker.isShutdown()) {
      finished.keySet().forEach(this::drop);
      worker.execute(engine::close);
    }
    worker.shutdown();
    try {
      worker.awaitTermination(CLEAN_UP_SECONDS, TimeUnit.SECONDS);
    } finally {
      FinalCommit.forget(job, commit);
    }
  }

  private void commit() {
    if (isCommitted) {
      return;
    }
    if (finished.size() < context.currentParallelism()) {
      throw TieringException.permanent(
          "The sink has not heard from all its writers, and has committed nothing. Run it again.");
    }
    List<SinkFiles> files = finished.values().stream().flatMap(List::stream).toList();
    // From here on only the engine can tell whether they may be removed.
    finished.clear();
    plan.join().ifPresent(target -> engine().commitRun(target, files));
    isCommitted = true;
  }

  private void drop(int writer) {
    List<SinkFiles> files = finished.remove(writer);
    if (files != null) {
      worker.execute(() -> plan.join().ifPresent(target -> engine().discard(target, files)));
    }
  }

  private SinkEngine engine() {
    return Objects.requireNonNull(engine);
  }
}
