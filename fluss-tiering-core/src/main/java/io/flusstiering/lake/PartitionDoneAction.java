package io.flusstiering.lake;

import java.io.IOException;
import java.util.Map;
import org.apache.flink.annotation.PublicEvolving;

/**
 * Tells someone that a partition is complete. A class that is named in {@code
 * partition.mark-done-action.custom.class} needs a public constructor without arguments.
 */
@FunctionalInterface
@PublicEvolving
public interface PartitionDoneAction {

  /**
   * A complete partition.
   *
   * @param table the lake table's name or path
   * @param location the table's directory
   * @param partition such as {@code dt=2026-03-29/hr=02}
   * @param values the partition's values by key
   */
  record Done(String table, String location, String partition, Map<String, String> values) {}

  /** Is called again if it throws, after late rows, and at times after a restart. */
  void markDone(Done done) throws IOException;
}
