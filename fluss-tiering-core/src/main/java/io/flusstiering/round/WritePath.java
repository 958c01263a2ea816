package io.flusstiering.round;

import java.io.Serializable;

/**
 * Whether a round reaches the lake's writer as batches or as rows.
 *
 * @param reason why rows, or empty for batches
 */
public record WritePath(boolean batches, String reason) implements Serializable {
  public static final WritePath BATCHES = new WritePath(true, "");

  public static WritePath rowsBecause(String reason) {
    return new WritePath(false, reason);
  }

  public String name() {
    return batches ? "batch" : "row";
  }

  @Override
  public String toString() {
    return batches ? "batch path" : "row path (" + reason + ")";
  }
}
