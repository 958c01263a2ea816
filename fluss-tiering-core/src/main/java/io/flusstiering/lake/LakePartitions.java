package io.flusstiering.lake;

import java.io.IOException;
import java.time.ZoneId;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.flink.annotation.PublicEvolving;

/**
 * A table's partitions, each named as the lake names its directory: {@code dt=2026-03-29/hr=02}.
 * Fields that only spread rows, such as buckets, are no part of a partition.
 */
@PublicEvolving
public interface LakePartitions {

  /** The partition fields in order. One that holds a column's value has that column's name. */
  List<String> keys();

  /**
   * The partitions that results of {@link LakeWriter#finish} change, with the bytes of their new
   * files. In a table without partitions the one name is empty.
   */
  Map<String, Long> writtenBy(List<byte[]> results) throws IOException;

  /** A partition's values by key, with dates and times in ISO form. A null is left out. */
  Map<String, String> values(String partition);

  /** Whether the table has partition fields, including those that {@link #keys} leaves out. */
  default boolean isPartitioned() {
    return !keys().isEmpty();
  }

  /**
   * Whether {@code field}, a column or a transform as in {@code partition-by}, is a partition
   * field.
   */
  default boolean isPartitionedBy(String field) {
    return keys().stream().anyMatch(field::equalsIgnoreCase);
  }

  /**
   * False if the table's options make {@code INSERT OVERWRITE} also replace partitions that get no
   * rows.
   */
  default boolean overwritesDynamically() {
    return true;
  }

  /**
   * Throws a {@link LakeException} unless a {@link PartitionOverwrite} with these values can be
   * committed.
   */
  default void checkOverwrite(Map<String, String> staticValues) {
    throw new LakeException(
        "This lake cannot overwrite single partitions. Set 'save-mode' to overwrite to replace the whole table.");
  }

  /** The zone of the partitions' times, if the lake fixes it. */
  Optional<ZoneId> zone();

  /** The table's directory. */
  String location();

  /**
   * The lake's own way to take a mark-done action, if it has one. Reaches out to nothing.
   *
   * @param options the {@code partition.*} options in force
   * @throws LakeException if the action cannot work on this table
   */
  Optional<PartitionDoneAction> action(String name, Map<String, String> options);
}
