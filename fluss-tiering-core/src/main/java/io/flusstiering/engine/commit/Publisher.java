package io.flusstiering.engine.commit;

import io.flusstiering.completion.Announcers;
import io.flusstiering.completion.CompletionStep;
import io.flusstiering.completion.Progress;
import io.flusstiering.completion.TableSettings;
import io.flusstiering.engine.failure.Failures;
import io.flusstiering.engine.snapshot.Marks;
import io.flusstiering.engine.targets.Overwrite;
import io.flusstiering.engine.targets.Targets;
import io.flusstiering.lake.Commit;
import io.flusstiering.lake.LakeSnapshot;
import io.flusstiering.lake.LakeTable;
import io.flusstiering.options.CompletionOptions;
import io.flusstiering.options.CompletionSettings;
import io.flusstiering.options.JobOptions;
import io.flusstiering.round.Round;
import io.flusstiering.round.Run;
import io.flusstiering.round.Target;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.apache.flink.util.IterableUtils;
import org.jspecify.annotations.Nullable;

/**
 * Makes fenced commits with their watermarks, and then the marks and tags that have fallen due,
 * wherever the rows are from.
 */
public final class Publisher implements AutoCloseable {

  /** What becomes of the files of a commit that has failed. */
  public enum OnFailure {
    /** Their rows can be read again. */
    DISCARD,
    /** The caller will deliver them again, or discard them itself. */
    KEEP
  }

  private final JobOptions options;
  private final Run run;
  private final Targets targets;
  private final Failures failures;
  private final Outcomes outcomes;
  private final Announcers announcers;

  public Publisher(JobOptions options, Run run, Targets targets, OnFailure onFailure) {
    this.options = options;
    this.run = run;
    this.targets = targets;
    failures = new Failures(options);
    announcers = new Announcers(failures::describe);
    outcomes = new Outcomes(targets, failures, onFailure == OnFailure.DISCARD);
  }

  /** Fails, naming the option, unless the job's and the table's settings can work on the table. */
  public CompletionSettings check(LakeTable lake) {
    CompletionSettings settings =
        CompletionSettings.of(List.of(lake.options(), CompletionOptions.givenTo(options)));
    TableSettings.check(settings, targets.factory(), lake);
    return settings;
  }

  /** Throws only if the commit is not known to be in. */
  public Published publish(Delivery delivery) throws IOException {
    Progress progress = delivery.progress();
    LakeTable lake;
    CompletionStep step;
    boolean announced;
    Map<String, String> properties = new HashMap<>(delivery.properties());
    try {
      lake = outcomes.open(delivery.target());
      CompletionSettings settings = progress.settings().orElseGet(() -> check(lake));
      LakeSnapshot last = Marks.newest(lake, delivery.user()).orElse(null);
      step =
          announcers.step(
              Outcomes.name(delivery.target()), delivery.user(), last, lake, settings, progress);
      // With nothing new to commit first, one snapshot can record the marks that are made now.
      announced = progress.occasion() == Progress.Occasion.IDLE && !step.movesWatermark();
      if (announced) {
        step.announce(lake);
        if (!step.hasUnrecordedMarks()) {
          return outcome(step, null, "");
        }
      }
      properties.putAll(progress.properties());
    } catch (IOException | RuntimeException e) {
      outcomes.giveUp(delivery);
      throw e;
    }
    Outcomes.Landed landed = commit(delivery, lake, properties, step, step::describe);
    if (!announced && step.mayAnnounce()) {
      landed = announce(delivery, properties, step, landed);
    }
    return outcome(step, landed.snapshotId(), landed.warning());
  }

  /** Never fails: files that are left over cost space, and nothing else. */
  public void discard(Target target, List<byte[]> results) {
    outcomes.discard(target, results);
  }

  @Override
  public void close() {
    announcers.close();
  }

  private Outcomes.Landed announce(
      Delivery delivery,
      Map<String, String> properties,
      CompletionStep step,
      Outcomes.Landed landed) {
    try {
      LakeTable now = outcomes.current(delivery.target()).orElseThrow();
      step.announce(now);
      if (delivery.progress().occasion() != Progress.Occasion.END || !step.hasUnrecordedMarks()) {
        return landed;
      }
      // Or else the next run would make these marks again.
      Target target = delivery.target();
      long timeMillis =
          IterableUtils.toStream(now.history())
              .filter(snapshot -> snapshot.id() == landed.snapshotId())
              .findFirst()
              .orElseThrow()
              .timeMillis();
      Target after =
          new Target(
              target.database(), target.name(), now.id(), landed.snapshotId(), timeMillis, null);
      Delivery marks =
          new Delivery(
              Round.newId(),
              after,
              delivery.user(),
              properties,
              List.of(),
              Overwrite.NONE,
              delivery.progress(),
              delivery.oldestFileMillis(),
              Delivery.Isolation.SEQUENTIAL,
              () -> {});
      commit(marks, now, properties, step, none -> step.describeMarks());
      return landed;
    } catch (IOException | RuntimeException e) {
      return new Outcomes.Landed(
          landed.snapshotId(),
          "The commit is in, but what follows it failed: " + failures.describe(e));
    }
  }

  private Outcomes.Landed commit(
      Delivery delivery,
      LakeTable lake,
      Map<String, String> given,
      CompletionStep step,
      Function<List<byte[]>, Map<String, String>> completion)
      throws IOException {
    Commit.Fence fence = delivery.fence();
    return outcomes.commit(
        delivery,
        lake,
        new Commit(
            delivery.user(),
            results -> {
              Map<String, String> properties = new HashMap<>(given);
              properties.put(Marks.VERSION, Marks.CURRENT_VERSION);
              properties.put(Marks.ROUND, delivery.id());
              properties.put(Marks.JOB, options.redact(run.jobName()));
              properties.put(Marks.RUN, run.id());
              properties.putAll(completion.apply(results));
              return properties;
            },
            delivery.results(),
            delivery.overwrite().replacesTable(),
            delivery.overwrite().toPartitionOverwrite(delivery.target().head()),
            history -> {
              fence.check(history);
              delivery.guard().run();
              UncommittedFiles.checkExist(lake, delivery);
              step.follow(history);
            },
            delivery.progress()::alive,
            targets.tempDirectory()));
  }

  private static Published outcome(CompletionStep step, @Nullable Long snapshotId, String warning) {
    return new Published(
        snapshotId, step.bytes(), step.watermark(), step.takeMarked(), step.failure(), warning);
  }
}
