package io.flusstiering.e2e.harness;

import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import java.util.function.UnaryOperator;

/** What other engines and administrators do to a local table, through the lake's own library. */
public interface ExternalEngine {
  static ExternalEngine of(TestLake lake, Path directory) {
    return lake == TestLake.PAIMON ? new PaimonEngine(directory) : new IcebergEngine(directory);
  }

  boolean exists();

  /** The snapshots that a rollback can go to, oldest first. */
  List<Long> listSnapshotIds() throws Exception;

  default long getLatestSnapshotId() throws Exception {
    List<Long> ids = listSnapshotIds();
    return ids.get(ids.size() - 1);
  }

  /** The files that a snapshot, tag or branch references and that do not exist. */
  List<Path> listMissingFiles() throws Exception;

  /** Rewrites all data files. */
  void compact() throws Exception;

  void expire(int retainedCount) throws Exception;

  /** Removes unreferenced files, however young. */
  void removeOrphanFiles() throws Exception;

  /** Tags the current snapshot. */
  void createTag(String name) throws Exception;

  /** Branches off the current snapshot. */
  void createBranch(String name) throws Exception;

  void rollBack(long snapshotId) throws Exception;

  void rollBackToTag(String name) throws Exception;

  /** Rolls back in one of the ways that the lake has, if the table's state allows it. */
  void rollBackAtRandom(Random random) throws Exception;

  /**
   * Writes {@code rowCount} of the table's rows again, with a changed {@code column}. Returns their
   * old values.
   */
  List<String> update(String column, int rowCount, UnaryOperator<String> change) throws Exception;

  /**
   * {@code CREATE OR REPLACE TABLE AS SELECT} of one of the table's rows, with {@code value} in
   * {@code column}.
   */
  void replace(String column, String value) throws Exception;

  /** Drops the table, and creates an empty one like it. */
  void recreate() throws Exception;

  /**
   * Puts another table of the same schema in the directory: one such row, and no first snapshot.
   */
  void swapForOtherTable(String column, String value) throws Exception;
}
