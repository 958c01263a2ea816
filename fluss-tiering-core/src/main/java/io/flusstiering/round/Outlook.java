package io.flusstiering.round;

import java.io.Serializable;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What the plan of a round knows of how complete the table will be with it.
 *
 * @param asOfMillis a moment before the logs' ends were asked for
 * @param settings the table's options for watermarks, marks and tags
 * @param timeColumn the column from which the watermark is made
 * @param behind the buckets whose backlog the round does not finish
 * @param awaitsFirstRows whether an empty bucket of a new table holds the watermark back
 * @param idle whether the round has nothing to tier, and is made for the sake of these matters
 */
public record Outlook(
    long asOfMillis,
    Map<String, String> settings,
    @Nullable String timeColumn,
    Set<Bucket> behind,
    boolean awaitsFirstRows,
    boolean idle)
    implements Serializable {

  public static final Outlook NONE = new Outlook(0, Map.of(), null, Set.of(), false, false);

  /** The settings may hold a secret. */
  @Override
  public String toString() {
    return "behind in " + behind;
  }
}
