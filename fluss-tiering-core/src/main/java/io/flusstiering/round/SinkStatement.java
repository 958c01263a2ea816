package io.flusstiering.round;

import java.io.Serializable;
import java.util.Map;

/**
 * What Flink's planner tells about the SQL statement that feeds a sink.
 *
 * @param omitsBeforeImages whether the plan may send updates without their before images
 * @param isMaterialized whether the rows come from Flink's upsert materializer, which sends an
 *     update as a delete and an insert
 * @param isOverwrite whether the statement is an {@code INSERT OVERWRITE}
 * @param staticPartition the values of its {@code PARTITION} clause, by column
 */
public record SinkStatement(
    boolean omitsBeforeImages,
    boolean isMaterialized,
    boolean isOverwrite,
    Map<String, String> staticPartition)
    implements Serializable {
  /** For rows that do not come from SQL. */
  public static final SinkStatement NONE = new SinkStatement(false, false, false, Map.of());
}
