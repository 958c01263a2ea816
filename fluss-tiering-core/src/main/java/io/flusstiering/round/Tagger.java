package io.flusstiering.round;

import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** Tags the lake table that its options name. It fails only with a {@link TieringException}. */
public interface Tagger extends AutoCloseable {

  /** The snapshot that was tagged. */
  record Tagged(long snapshotId, long commitMillis, long watermark) {}

  /**
   * Tags the first snapshot whose watermark reaches the given one.
   *
   * @param retained null to keep the tag for ever
   */
  Tagged tag(String name, long watermark, @Nullable Duration retained);

  /** The lake is open only during a call. */
  @Override
  default void close() {}
}
