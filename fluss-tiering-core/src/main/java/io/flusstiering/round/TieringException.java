package io.flusstiering.round;

import org.apache.flink.annotation.PublicEvolving;

/**
 * A failure in words for the user. It carries no cause: the classes of a cause may be hidden from
 * Flink, and its text may hold secrets.
 */
@PublicEvolving
public final class TieringException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  private final boolean permanent;

  private TieringException(String message, boolean permanent) {
    super(message);
    this.permanent = permanent;
  }

  /** Lasts until somebody mends the cause. */
  public static TieringException permanent(String message) {
    return new TieringException(message, true);
  }

  /** May be gone at the next try. */
  public static TieringException passing(String message) {
    return new TieringException(message, false);
  }

  /** The one inside a failure, or else a passing one that describes it. */
  public static TieringException of(Throwable failure) {
    for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
      if (cause instanceof TieringException known) {
        return known;
      }
    }
    return passing(failure.toString());
  }

  public boolean isPermanent() {
    return permanent;
  }
}
