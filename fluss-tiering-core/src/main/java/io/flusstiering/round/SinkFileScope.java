package io.flusstiering.round;

import java.io.Serializable;

/**
 * Identifies the files that a sink's writers begin between two checkpoints.
 *
 * @param writerId shared by all writers of the sink, and restored with their state
 * @param checkpointId the last checkpoint that the writer has passed or restored, or 0
 */
public record SinkFileScope(String writerId, long checkpointId) implements Serializable {
  /** For files without a stamp, which state of format 1 holds. */
  public static final SinkFileScope NONE = new SinkFileScope("", 0);
}
