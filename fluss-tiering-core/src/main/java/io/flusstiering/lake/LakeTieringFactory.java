package io.flusstiering.lake;

import java.io.IOException;
import java.util.Map;
import org.apache.flink.annotation.PublicEvolving;

/** A lake format. Implementations are found by {@link java.util.ServiceLoader}. */
@PublicEvolving
public interface LakeTieringFactory {

  /** The value of {@code datalake.format} that selects this lake, in lower case. */
  String format();

  /**
   * Opens the lake.
   *
   * @param options the {@code datalake.<format>.*} options without their prefix
   * @param addressing how tables will be named, and so whether a catalog is needed
   * @throws LakeException if the options are wrong; the message names the option in full
   */
  Lake open(Map<String, String> options, Addressing addressing) throws IOException;

  /**
   * Whether every writer for this table is a {@link RecordBatchWriter}. If so, Arrow logs reach it
   * as batches and are never turned into rows.
   */
  default boolean supportsRecordBatchWrite(LakeTable table) {
    return false;
  }

  /**
   * Whether partitions can be marked done. If so, every table has {@link LakePartitions}. If not, a
   * table that asks for marks is refused.
   */
  default boolean supportsPartitionMarkDone() {
    return false;
  }

  /**
   * Whether a table of this lake can {@link LakeMerging#hasOwnRules have merge rules of its own}.
   * If so, the SQL planner loads the table to plan an updating query.
   */
  default boolean hasMergeEngines() {
    return false;
  }

  /**
   * Stops the threads that the lake's library keeps for itself, so that its classes can be
   * unloaded. It is called after a job that has brought the bundle along, with all lakes closed.
   */
  default void unload() {}

  /** How a job reaches its tables. */
  enum Addressing {
    /** In a catalog that must exist already, because Fluss creates its tables there. */
    EXISTING_CATALOG,
    /** In a catalog whose warehouse may be made on first use. */
    CATALOG,
    /** By path alone. */
    PATH
  }
}
