package io.flusstiering.round;

import java.time.Instant;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * How a table stands. What could not be found out is null.
 *
 * @param source the Fluss table, or the sink's job
 * @param error the last that went wrong and what to do, or null
 */
public record TableStatus(
    String source,
    State state,
    @Nullable String target,
    @Nullable Lag lag,
    @Nullable LastCommit commit,
    @Nullable WritePath writePath,
    @Nullable String error) {

  /** From best to worst. */
  public enum State {
    OK,
    /** Rows have waited for much longer than the freshness, for no known reason. */
    BEHIND,
    /** Rounds fail for a reason that may pass. */
    FAILING,
    /** Rounds fail until somebody mends the cause. */
    PAUSED;

    @Override
    public String toString() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  /** The newest lake snapshot with rows of the table. */
  public record LastCommit(long snapshotId, Instant time, @Nullable Instant watermark) {}
}
