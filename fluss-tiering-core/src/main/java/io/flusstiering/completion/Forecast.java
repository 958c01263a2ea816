package io.flusstiering.completion;

import io.flusstiering.lake.LakeSnapshot;
import io.flusstiering.lake.LakeTable;
import io.flusstiering.options.CompletionOptions;
import io.flusstiering.options.CompletionSettings;
import io.flusstiering.round.Bucket;
import io.flusstiering.round.Outlook;
import io.flusstiering.round.TieringException;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.apache.flink.util.function.SupplierWithException;
import org.apache.fluss.metadata.TableInfo;
import org.jspecify.annotations.Nullable;

/** What a plan foresees of a table's watermark, marks and tags. */
public final class Forecast {
  private final TableInfo info;
  private final LakeTable lake;
  private final CompletionSettings settings;
  private final @Nullable String column;
  private final Duration idleTimeout;
  private final Completion completion;

  public Forecast(
      TableInfo info,
      LakeTable lake,
      SupplierWithException<Optional<LakeSnapshot>, IOException> lastCommit,
      CompletionSettings settings)
      throws IOException {
    this.info = info;
    this.lake = lake;
    this.settings = settings;
    column = settings.text(CompletionOptions.COLUMN).orElse(null);
    idleTimeout = settings.duration(CompletionOptions.IDLE_TIMEOUT).orElseThrow();
    completion =
        column != null || settings.marksPartitions()
            ? Completion.read(lake, lastCommit.get().orElse(null))
            : Completion.NONE;
  }

  /** What the round's commit goes on from. */
  public Map<String, String> properties() {
    String clocks = completion.recorded().get(BucketClocks.PROPERTY);
    return column == null || clocks == null ? Map.of() : Map.of(BucketClocks.PROPERTY, clocks);
  }

  public Outlook outlook(long asOf, Set<Bucket> behind, boolean awaitsBuckets, boolean idle) {
    boolean awaitsFirstRows = awaitsBuckets && asOf < firstIdle();
    return new Outlook(asOf, settings.values(), column, behind, awaitsFirstRows, idle);
  }

  /** When a table to which nothing more is written next needs a round, or another look. */
  public long nextRound(Outlook outlook) throws IOException {
    long next = MarkSchedule.NEVER;
    Long watermark = completion.watermark();
    if (column != null) {
      BucketClocks clocks = BucketClocks.read(properties()).after(List.of(), outlook, idleTimeout);
      Long moved =
          clocks.watermark(outlook, settings.duration(CompletionOptions.DELAY).orElseThrow());
      if (!Objects.equals(Completion.later(watermark, moved), watermark) || lacksTag(watermark)) {
        return outlook.asOfMillis();
      }
      next = outlook.awaitsFirstRows() ? firstIdle() : clocks.nextIdle(idleTimeout);
    }
    if (settings.marksPartitions()) {
      MarkSchedule schedule = MarkSchedule.of(settings, lake.partitions().orElseThrow());
      for (var pending : completion.pending().entrySet()) {
        next = Math.min(next, dueAt(schedule, pending.getKey(), pending.getValue()));
      }
    }
    return next;
  }

  /** Whether an export has marks left over from an earlier one. */
  public boolean owesMarksAtEnd() {
    return settings.isSet(CompletionOptions.AT_END) && !completion.pending().isEmpty();
  }

  private long dueAt(MarkSchedule schedule, String partition, PendingMarks.LastWrite last) {
    try {
      return schedule.dueAt(partition, last, completion.watermark());
    } catch (TieringException unreadable) {
      // A round reports it, for as long as it lasts.
      return 0;
    }
  }

  private boolean lacksTag(@Nullable Long watermark) throws IOException {
    return watermark != null
        && settings.tagsByWatermark()
        && !new PeriodTags(settings)
            .missing(watermark, lake, WatermarkTags.of(lake).list())
            .isEmpty();
  }

  /** From when a bucket that has never had a row counts as idle. */
  private long firstIdle() {
    return info.getCreatedTime() + idleTimeout.toMillis();
  }
}
