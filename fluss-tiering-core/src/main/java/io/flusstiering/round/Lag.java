package io.flusstiering.round;

import java.time.Duration;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * What Fluss holds and the lake does not.
 *
 * @param rows log records, of which an update may take two
 * @param oldest when Fluss took the first of them, or null if none waits
 */
public record Lag(long rows, @Nullable Instant oldest) {
  public static final Lag NONE = new Lag(0, null);

  /** How long the oldest row has waited. A table that nobody writes to is never behind. */
  public Duration time() {
    Instant now = Instant.now();
    return oldest == null || oldest.isAfter(now) ? Duration.ZERO : Duration.between(oldest, now);
  }
}
