package io.flusstiering.flink.source;

import io.flusstiering.round.TieringException;
import java.time.Duration;

/** When a table's next round is due. Times are those of {@link System#nanoTime}. */
final class Timing {
  private static final long FIRST_RETRY = Duration.ofMillis(500).toNanos();
  private static final long LONGEST_RETRY = Duration.ofSeconds(8).toNanos();
  private static final long LONGEST_PAUSE = Duration.ofSeconds(30).toNanos();

  private long due;
  private long started;
  private long expectedDuration;
  private int failures;

  Timing(long now) {
    due = now;
  }

  boolean isDue(long now) {
    return now - due >= 0;
  }

  int failures() {
    return failures;
  }

  void start(long now) {
    started = now;
  }

  Duration sinceStart(long now) {
    return Duration.ofNanos(now - started);
  }

  /**
   * A row that just misses a round waits for the next one to start and then to end, so the next one
   * starts early by what it may take. One slow round is remembered for a while, but rounds are
   * never made much more frequent than the freshness asks.
   */
  void finish(long now, Duration freshness, boolean backlog) {
    failures = 0;
    expectedDuration = Math.max(now - started, expectedDuration * 3 / 4);
    long promise = freshness.toNanos();
    long lead = Math.min(promise / 2, Math.max(promise / 10, expectedDuration * 3 / 2));
    due = backlog ? now : started + promise - lead;
  }

  /** Returns how long the table now waits. */
  Duration fail(long now, TieringException reason) {
    long wait =
        Math.min(
            FIRST_RETRY << Math.min(failures++, 10),
            reason.isPermanent() ? LONGEST_PAUSE : LONGEST_RETRY);
    due = now + wait;
    return Duration.ofNanos(wait);
  }
}
