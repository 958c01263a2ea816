package io.flusstiering.flink.source;

import io.flusstiering.flink.Job;
import io.flusstiering.round.Engine;
import io.flusstiering.round.TieringException;
import java.time.Duration;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Function;
import org.apache.flink.api.connector.source.SplitEnumerator;
import org.apache.flink.api.connector.source.SplitEnumeratorContext;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.util.concurrent.ExecutorThreadFactory;
import org.jspecify.annotations.Nullable;

/**
 * What the two enumerators share. All their state belongs to Flink's coordinator thread, which
 * never waits: calls to the engine run on workers, and their outcomes come back to that thread.
 */
abstract class RoundEnumerator implements SplitEnumerator<Stateless, Stateless> {
  private static final long TICK_MILLIS = 50;

  final Job job;
  final SplitEnumeratorContext<Stateless> context;
  final Engine engine;
  final Workers workers;
  final Dispatcher dispatcher;
  private final ScheduledExecutorService clock =
      Executors.newSingleThreadScheduledExecutor(
          new ExecutorThreadFactory("fluss-tiering-clock", null));
  private volatile boolean closed;

  RoundEnumerator(Job job, SplitEnumeratorContext<Stateless> context) {
    this.job = job;
    this.context = context;
    engine = job.newEngine(new Configuration(), 0);
    workers = new Workers("planner", job::stallTimeout);
    dispatcher = new Dispatcher(context);
  }

  /** Starts whatever has become due. */
  abstract void tick();

  /** Last work with the engine, before it is closed. */
  abstract void beforeClose();

  @Override
  @SuppressWarnings("FutureReturnValueIgnored") // The clock runs until it is shut down.
  public void start() {
    clock.scheduleWithFixedDelay(
        () -> onCoordinator(this::tick), 0, TICK_MILLIS, TimeUnit.MILLISECONDS);
  }

  final <T> void call(
      Workers pool,
      Object lane,
      String name,
      Function<Engine, T> work,
      Consumer<T> done,
      Consumer<TieringException> failed) {
    pool.submit(
        lane,
        new Workers.Task<T>(
            name,
            alive -> work.apply(engine),
            result -> onCoordinator(() -> done.accept(result)),
            reason -> onCoordinator(() -> failed.accept(reason)),
            late -> {}));
  }

  private void onCoordinator(Runnable step) {
    if (!closed) {
      context.runInCoordinatorThread(
          () -> {
            if (!closed) {
              step.run();
            }
          });
    }
  }

  @Override
  public void handleSplitRequest(int reader, @Nullable String host) {}

  @Override
  public Stateless snapshotState(long checkpointId) {
    return Stateless.INSTANCE;
  }

  @Override
  public void close() {
    closed = true;
    clock.shutdownNow();
    // On a worker, so that a server that hangs cannot keep the job from ending.
    Workers last = new Workers("closing", job::stallTimeout);
    workers.close(Duration.ZERO);
    last.clean(
        () -> {
          try (engine) {
            beforeClose();
          }
        });
    last.close(Duration.ofSeconds(job.options().isExport() ? 45 : 10));
  }
}
