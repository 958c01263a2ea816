package io.flusstiering.lake;

import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.flink.annotation.PublicEvolving;

/** What a keyed table must offer for changes to be merged with its rows. The rules are in core. */
@PublicEvolving
public interface LakeMerging {

  /** Is told when the values of a row are complete. */
  @FunctionalInterface
  interface RowEnd {
    void reached() throws IOException;
  }

  /**
   * Whether the table combines the rows of a key by rules of its own. A write that lacks columns is
   * then passed on as it is.
   */
  default boolean combinesRows() {
    return false;
  }

  /**
   * Whether a row can read differently from how it was last written, by the table's own options.
   */
  default boolean hasOwnRules() {
    return combinesRows();
  }

  /** Whether the table's own rules give a wrong result for an update without its before image. */
  default boolean requiresBeforeImages() {
    return false;
  }

  /**
   * Why the table's own rules cannot apply a delete or a before image, and what to do. Empty if
   * they can.
   */
  default Optional<String> findRetractionError() {
    return Optional.empty();
  }

  /**
   * Whether the written changes are also the table's changelog, so that each update needs its
   * before image.
   */
  default boolean recordsChangelog() {
    return false;
  }

  /** Whether the table's changelog lags until the next compaction. */
  default boolean compactsForChangelog() {
    return false;
  }

  /**
   * Reads the rows of the snapshot that the table was loaded at, those that are committed but still
   * hidden from readers included. Rows outside the ranges may come too, and may be out of date.
   */
  void scan(List<KeyRange> ranges, ValueSink values, RowEnd end) throws IOException;

  /** Gives one row that holds each column's default, or null where it has none. */
  void defaults(ValueSink values);

  /** As {@link LakeTable#newWriter}, except that a null is never replaced by a default. */
  LakeWriter newWriter(WriteContext context) throws IOException;

  /**
   * As {@link #newWriter}, except that the table's own rules get every before image, also one
   * without an after image.
   */
  default LakeWriter newRetractingWriter(WriteContext context) throws IOException {
    return newWriter(context);
  }

  /** Stores options with the table. This object goes on showing the old ones. */
  void setOptions(Map<String, String> options) throws IOException;
}
