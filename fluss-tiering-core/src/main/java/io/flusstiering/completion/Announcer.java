package io.flusstiering.completion;

import io.flusstiering.completion.PendingMarks.LastWrite;
import io.flusstiering.lake.LakePartitions;
import io.flusstiering.lake.LakeSnapshot;
import io.flusstiering.lake.LakeTable;
import io.flusstiering.lake.LakeTags;
import io.flusstiering.lake.PartitionDoneAction;
import io.flusstiering.options.CompletionOptions;
import io.flusstiering.options.CompletionSettings;
import io.flusstiering.round.TieringException;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.apache.flink.util.IterableUtils;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Tells the readers of one table what is complete in it, by marks and by tags. */
final class Announcer {
  private static final Logger LOG = LoggerFactory.getLogger(Announcer.class);
  private static final Duration BETWEEN_LOOKS_AT_TAGS = Duration.ofMinutes(10);
  private static final Duration PATIENCE_AT_END = Duration.ofMinutes(10);

  private final String table;
  private final Marker marker;
  private final Function<Throwable, String> reasons;
  private String taggedPeriod = "";
  private Instant nextLookAtTags = Instant.MIN;
  private String logged = "";

  Announcer(String table, Marker marker, Function<Throwable, String> reasons) {
    this.table = table;
    this.marker = marker;
    this.reasons = reasons;
  }

  Marker marker() {
    return marker;
  }

  /**
   * Acts on what is committed.
   *
   * @return what has failed and will be tried again, or empty
   */
  synchronized String announce(
      LakeTable lake,
      CompletionSettings settings,
      Progress progress,
      @Nullable Long watermark,
      Map<String, LastWrite> pending) {
    List<String> problems = new ArrayList<>();
    try {
      if (watermark != null) {
        tag(lake, settings, watermark);
      }
    } catch (IOException | RuntimeException e) {
      problems.add("The tags could not be brought up to date: " + reasons.apply(e));
    }
    try {
      if (settings.marksPartitions()) {
        mark(lake, settings, progress, watermark, pending).ifPresent(problems::add);
        problems.add(marker.failure());
      }
    } catch (IOException | RuntimeException e) {
      problems.add("No partition could be marked done: " + reasons.apply(e));
    }
    String failure = String.join(" ", problems).strip();
    boolean waits =
        watermark == null && (settings.tagsByWatermark() || settings.marksByWatermark());
    warnOnce(
        failure.isEmpty() && waits
            ? "There is no watermark yet, for which its marks or tags wait."
            : failure);
    return failure;
  }

  /** Returns what is wrong with the first partition whose time cannot be read. */
  private Optional<String> mark(
      LakeTable lake,
      CompletionSettings settings,
      Progress progress,
      @Nullable Long watermark,
      Map<String, LastWrite> pending)
      throws IOException {
    LakePartitions partitions = lake.partitions().orElseThrow();
    MarkSchedule schedule = MarkSchedule.of(settings, partitions);
    boolean ends = progress.occasion() == Progress.Occasion.END;
    boolean all = ends && settings.isSet(CompletionOptions.AT_END);
    Map<String, LastWrite> due = new HashMap<>();
    List<String> unreadable = new ArrayList<>();
    pending.forEach(
        (partition, last) -> {
          try {
            if (all || schedule.dueAt(partition, last, watermark) <= progress.asOfMillis()) {
              due.put(partition, last);
            }
          } catch (TieringException e) {
            unreadable.add(reasons.apply(e));
          }
        });
    Optional<LakeSnapshot> head = IterableUtils.toStream(lake.history()).findFirst();
    if (!due.isEmpty() && head.isPresent() && !lake.showsAllRows(head.get())) {
      return Optional.of("The marks wait until a compaction shows all rows.");
    }
    List<PartitionDoneAction> actions = DoneActions.of(settings, partitions);
    Marker.Mark mark =
        partition -> {
          Map<String, String> values = partitions.values(partition);
          if (progress.holdsBack(partitions.keys(), values)) {
            return false;
          }
          for (PartitionDoneAction action : actions) {
            action.markDone(
                new PartitionDoneAction.Done(table, partitions.location(), partition, values));
          }
          LOG.info("Partition {} of {} is marked done", partition, table);
          return true;
        };
    if (ends) {
      marker.finish(due, mark, PATIENCE_AT_END);
    } else {
      marker.offer(due, mark);
    }
    return unreadable.stream().findFirst();
  }

  /** Tags that were made by hand lapse here too, since the table may have no other writer. */
  private void tag(LakeTable lake, CompletionSettings settings, long watermark) throws IOException {
    PeriodTags periods = settings.tagsByWatermark() ? new PeriodTags(settings) : null;
    String period = periods == null ? "" : periods.lastComplete(watermark);
    Instant now = Instant.now();
    LakeTags tags = lake.tags().orElse(null);
    if (tags == null || (period.equals(taggedPeriod) && now.isBefore(nextLookAtTags))) {
      return;
    }
    if (periods != null) {
      periods.update(watermark, lake);
    }
    Instant next = now.plus(BETWEEN_LOOKS_AT_TAGS);
    for (LakeTags.Tag tag : tags.list()) {
      Instant expires = tag.expires();
      if (expires != null && expires.isBefore(now)) {
        tags.delete(tag.name());
      } else if (expires != null && expires.isBefore(next)) {
        next = expires;
      }
    }
    taggedPeriod = period;
    nextLookAtTags = next;
  }

  private void warnOnce(String problem) {
    if (!problem.isEmpty() && !problem.equals(logged)) {
      LOG.warn("Table {}: {}", table, problem);
    }
    logged = problem;
  }
}
