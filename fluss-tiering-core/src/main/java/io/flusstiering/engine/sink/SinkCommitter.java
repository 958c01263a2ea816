package io.flusstiering.engine.sink;

import io.flusstiering.completion.Progress;
import io.flusstiering.completion.Progress.Occasion;
import io.flusstiering.engine.commit.Delivery;
import io.flusstiering.engine.commit.Published;
import io.flusstiering.engine.commit.Publisher;
import io.flusstiering.engine.snapshot.Marks;
import io.flusstiering.engine.targets.Overwrite;
import io.flusstiering.engine.targets.Targets;
import io.flusstiering.lake.Ancestry;
import io.flusstiering.lake.FileStamp;
import io.flusstiering.lake.LakeMerging;
import io.flusstiering.lake.LakeSnapshot;
import io.flusstiering.lake.LakeTable;
import io.flusstiering.lake.TableUpkeep;
import io.flusstiering.options.JobOptions;
import io.flusstiering.options.Options;
import io.flusstiering.options.SaveMode;
import io.flusstiering.options.UpkeepOptions;
import io.flusstiering.round.Round;
import io.flusstiering.round.Run;
import io.flusstiering.round.SinkCheckpoint;
import io.flusstiering.round.SinkFileScope;
import io.flusstiering.round.SinkFiles;
import io.flusstiering.round.SinkInput;
import io.flusstiering.round.Target;
import io.flusstiering.round.TieringException;
import io.flusstiering.upkeep.Upkeep;
import java.io.IOException;
import java.time.Duration;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
import org.apache.flink.util.IterableUtils;
import org.apache.flink.util.function.SupplierWithException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Makes a sink's snapshots. docs/formats.md has what they record. */
public final class SinkCommitter implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(SinkCommitter.class);

  static final String USER_PREFIX = "fluss-tiering-sink-";

  /** Runs share it, because a lake keeps the last commit of each user for good. */
  private static final String RUN_USER = USER_PREFIX + "run";

  private static final String POSITION = "fluss-tiering.position";
  private static final String CHECKPOINT = "fluss-tiering.checkpoint";

  /** All writers of a job, and those of others, may create the table or add to it at once. */
  private static final int PREPARE_ATTEMPTS = 4;

  /** The largest expected difference between the clocks of the client and of a committer. */
  private static final Duration CLOCK_TOLERANCE = Duration.ofHours(1);

  private static final Duration PREPARE_PAUSE = Duration.ofMillis(200);

  private final JobOptions options;
  private final Run run;
  private final SinkInput input;
  private final Targets targets;
  private final SinkTarget table;
  private final Publisher keeping;
  private final Publisher discarding;
  private final Upkeep upkeep;

  /**
   * The earliest time of the next commit's files. Those of a restored checkpoint may be of any age.
   */
  private long oldestFileMillis;

  public SinkCommitter(
      JobOptions options, Run run, SinkInput input, Targets targets, SinkTarget table) {
    this.options = options;
    this.run = run;
    this.input = input;
    this.targets = targets;
    this.table = table;
    keeping = new Publisher(options, run, targets, Publisher.OnFailure.KEEP);
    discarding = new Publisher(options, run, targets, Publisher.OnFailure.DISCARD);
    upkeep = targets.newUpkeep();
  }

  /** Empty also if the run is committed already, as after a failover of the JobManager. */
  public Optional<Target> plan(int writers) throws IOException {
    return isRunCommitted() ? Optional.empty() : despiteRivals(() -> prepare(writers));
  }

  /** A stream's table gets an empty snapshot, so that all files are written for one that exists. */
  public Target create(int writers) throws IOException {
    return despiteRivals(
        () -> {
          Target target = prepare(writers).orElseThrow();
          if (target.draft() == null) {
            return target;
          }
          keeping.publish(ofRun(Round.newId(), target, List.of(), Overwrite.NONE, Occasion.COMMIT));
          return prepare(writers).orElseThrow();
        });
  }

  public long commitRun(Target planned, List<SinkFiles> files) throws IOException {
    Delivery delivery;
    try {
      Target target =
          options.get(Options.SAVE_MODE) == SaveMode.APPEND ? catchUp(planned) : planned;
      Overwrite overwrite =
          options.get(Options.SAVE_MODE).isOverwrite()
              ? Overwrite.resolve(options, input.statement(), targets.open(target))
              : Overwrite.NONE;
      delivery = ofRun(run.id(), target, files, overwrite, Occasion.END);
    } catch (IOException | RuntimeException e) {
      discard(planned, files);
      throw e;
    }
    Published published = discarding.publish(delivery);
    if (delivery.overwrite().equals(Overwrite.NONE)) {
      completeChangelog();
    }
    return report(published, files, Occasion.END);
  }

  public long commitCheckpoints(String sinkId, String from, List<SinkCheckpoint> checkpoints)
      throws IOException {
    String user = USER_PREFIX + sinkId;
    LakeTable lake = table.find().orElseThrow(SinkCommitter::replaced);
    LakeSnapshot last = Marks.newest(lake, user).orElse(null);
    // A sink cannot read its input again, so only a rollback that has removed its commit fails it.
    if (last != null
        && IterableUtils.toStream(lake.history()).noneMatch(last::equals)
        && lake.findAncestry(last) == Ancestry.REFUTED) {
      throw replaced();
    }
    String reached = last == null ? "" : last.properties().getOrDefault(POSITION, "");
    List<SinkCheckpoint> missing = after(reached, from, checkpoints);
    if (missing.isEmpty()) {
      return 0;
    }
    Target target = table.at(lake);
    List<SinkFiles> files = missing.stream().flatMap(each -> each.files().stream()).toList();
    if (files.stream().anyMatch(each -> !each.tableId().equals(target.tableId()))) {
      throw replaced();
    }
    SinkCheckpoint newest = missing.get(missing.size() - 1);
    Occasion occasion =
        missing.stream().anyMatch(SinkCheckpoint::last)
            ? Occasion.END
            : files.isEmpty() ? Occasion.IDLE : Occasion.COMMIT;
    Map<String, String> properties =
        new HashMap<>(Map.of(POSITION, newest.position(), CHECKPOINT, Long.toString(newest.id())));
    files.stream()
        .map(SinkFiles::scope)
        .filter(scope -> !scope.equals(SinkFileScope.NONE))
        .max(Comparator.comparingLong(SinkFileScope::checkpointId))
        .ifPresent(
            scope ->
                properties.put(
                    FileStamp.COMMITTED_PROPERTY,
                    FileStamp.formatCommitted(scope.writerId(), scope.checkpointId())));
    Published published =
        keeping.publish(
            new Delivery(
                Round.newId(),
                target,
                user,
                properties,
                results(files),
                Overwrite.NONE,
                progress(occasion, newest.watermark()),
                oldestFileMillis,
                Delivery.Isolation.SEQUENTIAL,
                () -> {}));
    oldestFileMillis = Long.MAX_VALUE;
    if (occasion == Occasion.END) {
      completeChangelog();
    }
    if (published.snapshotId() != null) {
      upkeep.committed(target, user, published.snapshotId(), null, List.of());
    }
    return report(published, files, occasion);
  }

  public void discard(Target target, List<SinkFiles> files) {
    discarding.discard(target, results(files));
  }

  @Override
  public void close() {
    try (keeping;
        discarding) {
      upkeep.close();
    }
  }

  private boolean isRunCommitted() throws IOException {
    Optional<LakeTable> lake = table.find();
    if (lake.isEmpty()) {
      return false;
    }
    long earliestMillis = run.startMillis() - CLOCK_TOLERANCE.toMillis();
    return Stream.concat(
            IterableUtils.toStream(lake.get().history())
                .takeWhile(snapshot -> snapshot.timeMillis() >= earliestMillis),
            lake.get().lastCommitOf(RUN_USER).stream())
        .anyMatch(snapshot -> Marks.isOf(snapshot, run.id()));
  }

  /**
   * No maintenance follows the end of the input, and some tables get their changelog only from a
   * compaction.
   */
  private void completeChangelog() {
    try {
      LakeTable lake = table.find().orElseThrow(SinkCommitter::replaced);
      TableUpkeep maintenance = lake.upkeep().orElse(null);
      if (maintenance != null
          && lake.merging().filter(LakeMerging::compactsForChangelog).isPresent()
          && options
              .find(UpkeepOptions.AUTO_COMPACTION)
              .orElse(maintenance.defaults().compacts())) {
        boolean hasCompacted = true;
        while (hasCompacted) {
          hasCompacted =
              despiteRivals(
                  () -> maintenance.compact(TableUpkeep.Effort.ROUTINE, targets.tempDirectory()));
        }
      }
    } catch (IOException | RuntimeException e) {
      LOG.warn(
          "The rows are committed, but reach the changelog only with the next compaction. {}",
          new SinkFailures(options).explain(e).getMessage());
    }
  }

  /** The checkpoints that come after the position that the lake has reached. */
  private static List<SinkCheckpoint> after(
      String reached, String from, List<SinkCheckpoint> checkpoints) {
    if (reached.equals(from)) {
      return checkpoints;
    }
    int index = checkpoints.stream().map(SinkCheckpoint::position).toList().indexOf(reached);
    if (index >= 0) {
      return checkpoints.subList(index + 1, checkpoints.size());
    }
    throw reached.isEmpty()
        ? replaced()
        : TieringException.permanent(
            "The table does not stand where the sink's state has left it, so rows would be doubled"
                + " or lost. Either the job has committed after this savepoint, or the table was"
                + " rolled back. Restore the job's latest checkpoint, or start without the sink's"
                + " state.");
  }

  private static TieringException replaced() {
    return TieringException.permanent(
        "The table was dropped, replaced or rolled back since the sink wrote to it. Bring it back,"
            + " or start without the sink's state.");
  }

  /**
   * What others have committed meanwhile does not stand in the way of more rows. Nor does their
   * creating a keyed table, since its changes fit any layout until they are merged.
   */
  private Target catchUp(Target planned) throws IOException {
    Optional<LakeTable> lake = table.find();
    if (lake.isPresent() && lake.get().id().equals(planned.tableId())) {
      return table.at(lake.get());
    }
    boolean createdKeyed =
        planned.draft() != null && lake.isPresent() && !lake.get().primaryKey().isEmpty();
    return createdKeyed ? plan(1).orElseThrow() : planned;
  }

  private Optional<Target> prepare(int writers) throws IOException {
    Optional<Targets.Prepared> prepared = table.prepare(input, writers);
    prepared.ifPresent(found -> keeping.check(found.table()));
    return prepared.map(Targets.Prepared::target);
  }

  private <T> T despiteRivals(SupplierWithException<T, IOException> step) throws IOException {
    for (int attempt = 1; ; attempt++) {
      try {
        return step.get();
      } catch (IOException | RuntimeException e) {
        if (e instanceof TieringException || attempt == PREPARE_ATTEMPTS) {
          throw e;
        }
        LockSupport.parkNanos(PREPARE_PAUSE.toNanos());
      }
    }
  }

  private Delivery ofRun(
      String id, Target target, List<SinkFiles> files, Overwrite overwrite, Occasion occasion) {
    return new Delivery(
        id,
        target,
        RUN_USER,
        Map.of(),
        results(files),
        overwrite,
        progress(occasion, null),
        run.startMillis(),
        Delivery.Isolation.CONCURRENT,
        () -> {});
  }

  private long report(Published published, List<SinkFiles> files, Occasion occasion) {
    long rows = files.stream().mapToLong(SinkFiles::rows).sum();
    if (published.snapshotId() != null) {
      LOG.info(
          "Committed {} rows as snapshot {} of {}. {}",
          rows,
          published.snapshotId(),
          options.redact(SinkTarget.address(options).toString()),
          published.warning());
    }
    // No later commit will try again.
    if (occasion == Occasion.END && !published.markFailure().isEmpty()) {
      throw TieringException.permanent("The rows are committed. " + published.markFailure());
    }
    return rows;
  }

  private static Progress progress(Occasion occasion, @Nullable Long watermark) {
    return new Progress.OfStream(occasion, watermark, System.currentTimeMillis());
  }

  private static List<byte[]> results(List<SinkFiles> files) {
    return files.stream().map(SinkFiles::files).toList();
  }
}
