package io.flusstiering.lake;

import org.apache.flink.annotation.PublicEvolving;

/**
 * A fault that trying again will not mend. Its message is shown to the user as it is, so it names
 * the cause and what to do, and holds no secret.
 */
@PublicEvolving
public final class LakeException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  public LakeException(String message) {
    super(message);
  }

  public LakeException(String message, Throwable cause) {
    super(message, cause);
  }
}
