package io.flusstiering.round;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Reads a sink's target outside a job. Every method may block, and fails only with a {@link
 * TieringException}.
 */
public interface SinkInspector extends StatusReader {
  /**
   * The changes that a target's own merge rules take.
   *
   * @param retractionError why it takes no deletes or before images, or null if it does
   */
  record ChangeSupport(boolean requiresBeforeImages, @Nullable String retractionError) {
    public static final ChangeSupport DEFAULT = new ChangeSupport(false, null);
  }

  boolean targetExists();

  /** For the target, or for the table that {@code input} would create. */
  ChangeSupport getChangeSupport(SinkInput input);

  /** One status for each job name under which a sink has written to the target. */
  @Override
  List<TableStatus> status();
}
