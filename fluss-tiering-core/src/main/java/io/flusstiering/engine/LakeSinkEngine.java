package io.flusstiering.engine;

import io.flusstiering.engine.inspection.SinkStatuses;
import io.flusstiering.engine.sink.RowDataWriter;
import io.flusstiering.engine.sink.SinkCommitter;
import io.flusstiering.engine.sink.SinkFailures;
import io.flusstiering.engine.sink.SinkTarget;
import io.flusstiering.engine.targets.Targets;
import io.flusstiering.lake.FileStamp;
import io.flusstiering.lake.LakeTable;
import io.flusstiering.options.JobOptions;
import io.flusstiering.options.Options;
import io.flusstiering.round.Run;
import io.flusstiering.round.SinkCheckpoint;
import io.flusstiering.round.SinkEngine;
import io.flusstiering.round.SinkFileScope;
import io.flusstiering.round.SinkFiles;
import io.flusstiering.round.SinkInput;
import io.flusstiering.round.Target;
import io.flusstiering.round.TieringException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The parts of a sink, which open the lake on first use. */
final class LakeSinkEngine implements SinkEngine {
  private static final Logger LOG = LoggerFactory.getLogger(LakeSinkEngine.class);

  /** How long a bounded job may take from the start of a file to its commit. */
  private static final Duration BOUNDED_FILE_RETENTION = Duration.ofDays(7);

  private record Parts(Targets targets, SinkTarget table, SinkCommitter committer) {}

  @FunctionalInterface
  private interface Query<T> {
    T on(Parts parts) throws IOException;
  }

  private final JobOptions options;
  private final Run run;
  private final Path tempDirectory;
  private final SinkInput input;
  private final SinkFailures failures;
  private @Nullable Parts opened;

  LakeSinkEngine(JobOptions options, Run run, Path tempDirectory, SinkInput input) {
    this.options = options;
    this.run = run;
    this.tempDirectory = tempDirectory;
    this.input = input;
    failures = new SinkFailures(options);
  }

  @Override
  public Optional<Target> planRun(int writers) {
    return query(parts -> parts.committer().plan(writers));
  }

  @Override
  public Target createTarget(int writers) {
    return query(parts -> parts.committer().create(writers));
  }

  @Override
  public Writer newWriter(Target target, int index, long memory, @Nullable SinkFileScope scope) {
    return query(
        parts ->
            new RowDataWriter(
                parts.targets(),
                parts.targets().open(target).withStamp(table -> createStamp(table, scope)),
                input,
                new RowDataWriter.Share(index, memory, tempDirectory),
                scope,
                failures));
  }

  @Override
  public void commitRun(Target target, List<SinkFiles> files) {
    query(parts -> parts.committer().commitRun(target, files));
  }

  @Override
  public long commitCheckpoints(String sinkId, String from, List<SinkCheckpoint> checkpoints) {
    return query(parts -> parts.committer().commitCheckpoints(sinkId, from, checkpoints));
  }

  @Override
  public void recordFailure(TieringException error) {
    try {
      query(
          parts -> {
            Optional<LakeTable> table =
                parts.table().find().filter(found -> !Targets.isManagedByFluss(found));
            if (table.isPresent()) {
              new SinkStatuses(table.get()).recordFailure(options.redact(run.jobName()), error);
            }
            return table;
          });
    } catch (TieringException e) {
      LOG.warn("The failure could not be stored for status. {}", e.getMessage());
    }
  }

  @Override
  public void discard(Target target, List<SinkFiles> files) {
    query(Parts::committer).discard(target, files);
  }

  @Override
  @SuppressWarnings("try") // The lake is a resource only to be closed.
  public synchronized void close() {
    if (opened != null) {
      try (Targets targets = opened.targets()) {
        opened.committer().close();
      } catch (IOException | RuntimeException e) {
        LOG.warn("The lake could not be closed. {}", failures.explain(e).getMessage());
      }
      opened = null;
    }
  }

  private FileStamp createStamp(String table, @Nullable SinkFileScope scope) {
    Optional<Duration> retention =
        scope == null
            ? Optional.of(BOUNDED_FILE_RETENTION)
            : options.find(Options.SINK_STATE_RETENTION);
    long expiryMillis =
        retention.map(age -> Instant.now().plus(age).toEpochMilli()).orElse(Long.MAX_VALUE);
    SinkFileScope files = Objects.requireNonNullElse(scope, SinkFileScope.NONE);
    return FileStamp.ofSink(
        table, files.writerId(), new FileStamp.Sink(files.checkpointId(), expiryMillis));
  }

  private <T> T query(Query<T> query) {
    return failures.explained(() -> query.on(open()));
  }

  private synchronized Parts open() throws IOException {
    if (opened == null) {
      Files.createDirectories(tempDirectory);
      Targets targets = new Targets(options, tempDirectory);
      SinkTarget table = new SinkTarget(options, targets);
      opened = new Parts(targets, table, new SinkCommitter(options, run, input, targets, table));
    }
    return opened;
  }
}
