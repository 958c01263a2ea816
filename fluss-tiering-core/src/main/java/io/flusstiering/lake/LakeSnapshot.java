package io.flusstiering.lake;

import java.util.Map;
import org.apache.flink.annotation.PublicEvolving;
import org.jspecify.annotations.Nullable;

/**
 * One state of a lake table.
 *
 * @param parentId the snapshot before it, expired or not; null only for a table's first
 * @param user who committed it, or empty if the lake does not know
 * @param changesRows false if it only rearranged files, as a compaction does
 * @param timeMillis when it was committed, or 0 if that is not known
 * @param watermark the event time up to which it is complete, if it has one
 * @param resetsTable whether it discards the state of its parent: a rollback or a table replacement
 *     that the lake commits as a new snapshot. Its properties may be another snapshot's.
 */
@PublicEvolving
public record LakeSnapshot(
    long id,
    @Nullable Long parentId,
    String user,
    boolean changesRows,
    Map<String, String> properties,
    long timeMillis,
    @Nullable Long watermark,
    boolean resetsTable) {
  /** The property that holds the watermark, in milliseconds. */
  public static final String WATERMARK = "fluss-tiering.watermark";

  /** For a lake that has no field of its own for the watermark. */
  public LakeSnapshot(
      long id,
      @Nullable Long parentId,
      String user,
      boolean changesRows,
      Map<String, String> properties,
      long timeMillis) {
    this(id, parentId, user, changesRows, properties, timeMillis, watermarkIn(properties), false);
  }

  /** A snapshot of unknown time. */
  public LakeSnapshot(
      long id,
      @Nullable Long parentId,
      String user,
      boolean changesRows,
      Map<String, String> properties) {
    this(id, parentId, user, changesRows, properties, 0);
  }

  /** The value of {@link #WATERMARK}. */
  public static @Nullable Long watermarkIn(Map<String, String> properties) {
    String text = properties.get(WATERMARK);
    return text == null ? null : Long.valueOf(text);
  }
}
