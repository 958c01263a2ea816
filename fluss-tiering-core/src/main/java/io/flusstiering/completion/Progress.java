package io.flusstiering.completion;

import io.flusstiering.options.CompletionSettings;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** What the source of a delivery knows of how complete the table is with it. */
public interface Progress {

  /** Why a delivery is made. */
  enum Occasion {
    /** It makes a snapshot in any case. */
    COMMIT,
    /** It has no files, and makes a snapshot only if there is a watermark or mark to record. */
    IDLE,
    /** It makes a snapshot, and the input ends with it. */
    END
  }

  Occasion occasion();

  /** The event time before which no row is to come any more, if that is known. */
  @Nullable Long watermark();

  /** The moment up to which the source was looked at. Partitions are judged as of then. */
  long asOfMillis();

  /** Whether rows for a partition may wait at the source. A null is left out of the values. */
  default boolean holdsBack(List<String> keys, Map<String, String> values) throws IOException {
    return false;
  }

  /** The checked settings, if more goes into them than the job's and the lake table's options. */
  default Optional<CompletionSettings> settings() {
    return Optional.empty();
  }

  /** Further properties for the snapshot. They are asked for only if one is made. */
  default Map<String, String> properties() throws IOException {
    return Map.of();
  }

  /** Told that the commit is still at work. */
  default void alive() {}

  /** Of a stream that brings its own watermark, and of which nothing waits elsewhere. */
  record OfStream(Occasion occasion, @Nullable Long watermark, long asOfMillis)
      implements Progress {}
}
