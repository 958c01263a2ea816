package io.flusstiering.lake;

import java.util.Map;
import org.apache.flink.annotation.PublicEvolving;
import org.jspecify.annotations.Nullable;

/**
 * The partitions that a commit replaces. The lake refuses the commit if a snapshot after {@code
 * baseSnapshotId} has changed their rows.
 *
 * @param staticValues by column, in the text form of SQL. Every partition with these values is
 *     replaced, even if it gets no rows. If the map is empty, the partitions that get new files are
 *     replaced.
 * @param baseSnapshotId the current snapshot when the overwrite was planned, or null if there was
 *     none
 */
@PublicEvolving
public record PartitionOverwrite(Map<String, String> staticValues, @Nullable Long baseSnapshotId) {
  /** The exception for a concurrent write in {@code snapshotId}. */
  public static CommitRefusedException createConflict(long snapshotId) {
    return new CommitRefusedException(
        "Another writer has changed these partitions since the overwrite began, in snapshot %d. Nothing was overwritten. Run the job again"
            .formatted(snapshotId));
  }
}
