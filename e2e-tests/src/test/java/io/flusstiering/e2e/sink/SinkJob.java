package io.flusstiering.e2e.sink;

import static io.flusstiering.e2e.harness.Eventually.await;

import io.flusstiering.FlussTieringSink;
import io.flusstiering.e2e.harness.RunningJob;
import io.flusstiering.e2e.harness.TestLake;
import io.flusstiering.e2e.harness.TestTable;
import io.flusstiering.playground.Await;
import java.util.Map;
import java.util.concurrent.CompletionException;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.core.execution.SavepointFormatType;

/** A feed flowing into a sink, with checkpoints that come only when the test asks for them. */
record SinkJob(Feed feed, RunningJob job) implements AutoCloseable {
  static SinkJob start(Feed feed, FlussTieringSink sink) {
    return start(feed, sink, Map.of());
  }

  static SinkJob restore(String savepoint, Feed feed, FlussTieringSink sink) {
    return start(feed, sink, Map.of("execution.state-recovery.path", savepoint));
  }

  static SinkJob start(Feed feed, FlussTieringSink sink, Map<String, String> settings) {
    Configuration config = RunningJob.loopback();
    config.setString("parallelism.default", "3");
    config.setString("pipeline.generic-types", "false");
    config.setString("pipeline.auto-generate-uids", "false");
    config.setString("execution.checkpointing.interval", "1000 d");
    config.setString("restart-strategy.type", "fixed-delay");
    config.setString("restart-strategy.fixed-delay.attempts", "100");
    config.setString("restart-strategy.fixed-delay.delay", "100 ms");
    settings.forEach(config::setString);
    return new SinkJob(feed, RunningJob.start(env -> sink.attachTo(feed.source(env)), config));
  }

  /** Takes a checkpoint with all that is fed, and does not wait for its commit. */
  void checkpoint() {
    Await.until(
        () -> {
          failIfEnded();
          try {
            return feed.isRead() && job.flink().triggerCheckpoint(job.id()).join() != null;
          } catch (CompletionException tasksAreNotRunning) {
            return false;
          }
        },
        TestTable.PATIENCE,
        () -> "a checkpoint");
  }

  /** The committer takes part in a checkpoint only after it has committed the one before. */
  void commit() {
    checkpoint();
    checkpoint();
  }

  /** Flink tells no operator that such a savepoint is complete, so nothing is committed. */
  String savepoint() {
    await("the feed to be read", feed::isRead);
    return job.flink()
        .triggerSavepoint(job.id(), savepoints(), false, SavepointFormatType.CANONICAL)
        .join();
  }

  String stop() {
    await("the feed to be read", feed::isRead);
    return job.flink()
        .stopWithSavepoint(job.id(), savepoints(), false, SavepointFormatType.CANONICAL)
        .join();
  }

  @Override
  public void close() {
    job.close();
  }

  private void failIfEnded() {
    if (job.status().isGloballyTerminalState()) {
      try {
        job.awaitEnd();
      } catch (Exception e) {
        throw new IllegalStateException(e);
      }
    }
  }

  private static String savepoints() {
    return TestLake.scratch("savepoints").toUri().toString();
  }
}
