package io.flusstiering.round;

import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What to do next for a table.
 *
 * @param round null if there is nothing to do
 * @param keyed whether a bucket should stay with one reader, which keeps its key index
 * @param backlog whether rows were left for the next round
 */
public record Plan(
    @Nullable Round round, List<Slice> slices, boolean keyed, boolean backlog, Duration freshness) {

  public static Plan idle(Duration freshness) {
    return new Plan(null, List.of(), false, false, freshness);
  }
}
