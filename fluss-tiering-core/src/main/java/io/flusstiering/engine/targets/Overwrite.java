package io.flusstiering.engine.targets;

import io.flusstiering.lake.LakePartitions;
import io.flusstiering.lake.LakeTable;
import io.flusstiering.lake.PartitionOverwrite;
import io.flusstiering.options.JobOptions;
import io.flusstiering.options.Options;
import io.flusstiering.options.SaveMode;
import io.flusstiering.round.SinkStatement;
import io.flusstiering.round.TieringException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The rows that a commit replaces.
 *
 * @param staticValues as in {@link PartitionOverwrite}
 */
public record Overwrite(Scope scope, Map<String, String> staticValues) {
  /** The extent of an overwrite. */
  public enum Scope {
    NONE,
    PARTITIONS,
    TABLE
  }

  public static final Overwrite NONE = new Overwrite(Scope.NONE, Map.of());
  public static final Overwrite TABLE = new Overwrite(Scope.TABLE, Map.of());

  /**
   * Resolves {@code save-mode} and {@code statement} against the partitioning of {@code table}, or
   * rejects them.
   */
  public static Overwrite resolve(JobOptions options, SinkStatement statement, LakeTable table) {
    SaveMode mode = options.get(Options.SAVE_MODE);
    if (mode != SaveMode.OVERWRITE_PARTITIONS) {
      return mode == SaveMode.OVERWRITE ? TABLE : NONE;
    }
    Optional<LakePartitions> partitions = table.partitions().filter(LakePartitions::isPartitioned);
    List<String> declaredFields = options.findList(Options.PARTITION_BY).orElse(List.of());
    for (String field : declaredFields) {
      if (partitions.filter(existing -> existing.isPartitionedBy(field)).isEmpty()) {
        throw TieringException.permanent(
            "The job overwrites partitions by '%s', but the lake table is partitioned by %s, so other rows would be lost. Declare the table's partitioning, or set 'save-mode' to overwrite to replace all rows."
                .formatted(field, partitions.map(LakePartitions::keys).orElse(List.of())));
      }
    }
    if (partitions.isEmpty()) {
      return TABLE;
    }
    Map<String, String> staticValues = statement.staticPartition();
    boolean isStatic =
        (statement.isOverwrite() && !partitions.get().overwritesDynamically())
            || (!staticValues.isEmpty() && staticValues.size() == declaredFields.size());
    if (isStatic && staticValues.isEmpty()) {
      return TABLE;
    }
    Overwrite overwrite = new Overwrite(Scope.PARTITIONS, isStatic ? staticValues : Map.of());
    partitions.get().checkOverwrite(overwrite.staticValues());
    return overwrite;
  }

  public boolean replacesTable() {
    return scope == Scope.TABLE;
  }

  public @Nullable PartitionOverwrite toPartitionOverwrite(@Nullable Long baseSnapshotId) {
    return scope == Scope.PARTITIONS ? new PartitionOverwrite(staticValues, baseSnapshotId) : null;
  }
}
