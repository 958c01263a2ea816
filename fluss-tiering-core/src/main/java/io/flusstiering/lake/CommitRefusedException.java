package io.flusstiering.lake;

import org.apache.flink.annotation.PublicEvolving;

/** A commit certainly did not land, so its files can go and its round can be planned anew. */
@PublicEvolving
public final class CommitRefusedException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  public CommitRefusedException(String reason) {
    super(reason);
  }

  public CommitRefusedException(String reason, Throwable cause) {
    super(reason, cause);
  }
}
