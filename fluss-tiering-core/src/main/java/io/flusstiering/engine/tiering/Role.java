package io.flusstiering.engine.tiering;

import io.flusstiering.lake.LakeTable;
import io.flusstiering.lake.TableUpkeep;
import io.flusstiering.round.Bucket;
import io.flusstiering.round.Round;
import io.flusstiering.round.SourceTable;
import io.flusstiering.round.Target;
import io.flusstiering.round.Written;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.fluss.metadata.TableInfo;
import org.jspecify.annotations.Nullable;

/** All that differs between the service and a mirror: who picks tables, and who is told. */
public interface Role {
  /** What a round does to the rows that the lake table holds. */
  enum Effect {
    APPEND,
    /** Replaces them, unless any were committed after the plan. */
    OVERWRITE,
    /** The same for the partitions that get rows. */
    OVERWRITE_PARTITIONS,
    /** Replaces them, including those that the role's own user has committed after the plan. */
    REBUILD
  }

  /**
   * Where a table stands in the lake.
   *
   * @param offsets null if the lake has had nothing from this table
   * @param recorded the properties of the snapshot with these offsets, if it is known
   * @param needsCommit whether a snapshot is due even without new rows
   */
  record Standing(
      LakeTable lake,
      Target target,
      @Nullable Map<Bucket, Long> offsets,
      Map<String, String> recorded,
      @Nullable Long flussSnapshot,
      boolean needsCommit,
      Map<String, String> properties) {
    public Standing withProgress(
        @Nullable Map<Bucket, Long> newOffsets,
        Map<String, String> newRecorded,
        boolean newNeedsCommit) {
      return new Standing(
          lake, target, newOffsets, newRecorded, flussSnapshot, newNeedsCommit, properties);
    }
  }

  Set<SourceTable> tables() throws IOException;

  default void takeOver() throws IOException {}

  /** Empty if the table is to be left alone. Pauses the table unless its progress is verified. */
  Optional<Standing> standing(TableInfo table) throws IOException;

  /** The progress as it was last recorded, whether or not the lake table descends from it. */
  Standing findUnverifiedStanding(TableInfo table) throws IOException;

  default Effect getEffect() {
    return Effect.APPEND;
  }

  /** Under whose name the table's rounds commit. */
  String getUser(TableInfo table);

  /** The snapshot properties that record the round's offsets. */
  Map<String, String> recordOffsets(Round round) throws IOException;

  /** Runs with the fence. Throws if the target can no longer take the round's files. */
  default void checkTarget(TableInfo source, Target target, List<byte[]> results)
      throws IOException {}

  default void committed(Round round, List<Written> written, LakeTable lake, long snapshotId)
      throws IOException {}

  /** The upkeep that the Fluss table asks for, or null where the lake table decides. */
  default TableUpkeep.@Nullable Policy switches(TableInfo table) {
    return null;
  }

  default void endRound(SourceTable table) {}

  default void release() throws IOException {}
}
