package io.flusstiering.lake;

import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.apache.flink.annotation.PublicEvolving;
import org.apache.fluss.types.DataField;
import org.apache.fluss.types.RowType;

/** A lake table as it stood when it was loaded. Several threads may use it at once. */
@PublicEvolving
public interface LakeTable {

  /** Differs between two tables that held the same name one after the other. */
  String id() throws IOException;

  /**
   * The columns in the lake's order, each as the widest Fluss type that it holds.
   *
   * @throws LakeException if a column has no Fluss type
   */
  RowType columns();

  /** The primary key with its partition columns, or empty for an append table. */
  List<String> primaryKey();

  /** The table's own options or properties. */
  Map<String, String> options();

  /**
   * The current snapshot and then its ancestors, read lazily, down to the first that has expired.
   */
  Iterable<LakeSnapshot> history();

  /**
   * The last snapshot that {@link #commit} made for this user, kept where neither snapshot expiry
   * nor a rollback reaches. It is asked for only if {@link #history} has none by that user.
   */
  Optional<LakeSnapshot> lastCommitOf(String user) throws IOException;

  /** The {@link #lastCommitOf} of every user. A lake that expires snapshots must override this. */
  default List<LakeSnapshot> listLastCommits() throws IOException {
    Map<String, LakeSnapshot> byUser = new HashMap<>();
    history().forEach(snapshot -> byUser.putIfAbsent(snapshot.user(), snapshot));
    return List.copyOf(byUser.values());
  }

  /**
   * Whether the oldest snapshot of {@link #history} descends from {@code commit}, which is not in
   * that history. A lake whose tables can be rolled back must override this.
   */
  default Ancestry findAncestry(LakeSnapshot commit) throws IOException {
    return lastCommitOf(commit.user()).filter(last -> last.id() == commit.id()).isPresent()
        ? Ancestry.CONFIRMED
        : Ancestry.UNKNOWN;
  }

  /**
   * Stores that the current snapshot descends from the last commit of {@code user}, as the caller
   * has verified, so that {@link #findAncestry} needs no older snapshot. It makes no snapshot.
   */
  default void recordAncestry(String user) throws IOException {}

  /**
   * Whether a reader of this snapshot sees every row committed up to it. Where a lake hides new
   * rows until a later step, {@link #commit} takes that step, also for earlier commits and also if
   * it is given no files.
   */
  default boolean showsAllRows(LakeSnapshot snapshot) throws IOException {
    return true;
  }

  /** Starts a writer for the rows of one Fluss bucket. */
  LakeWriter newWriter(WriteContext context) throws IOException;

  /**
   * Publishes files on top of whatever the table holds by then, and makes a snapshot even if there
   * are none. It never deletes the files it was given.
   *
   * @return the id of the newest snapshot that it made
   * @throws CommitRefusedException only if no snapshot was made. After any other exception the
   *     outcome counts as unknown.
   */
  long commit(Commit commit) throws IOException;

  /** Deletes the files behind results of {@link LakeWriter#finish} that were never committed. */
  void discard(List<byte[]> results) throws IOException;

  /** Empty if this lake has no tags. */
  default Optional<LakeTags> tags() {
    return Optional.empty();
  }

  /** Empty if this lake does not tell which partitions its files are in. */
  default Optional<LakePartitions> partitions() {
    return Optional.empty();
  }

  /** Empty if this lake has no place for files of our own. */
  default Optional<TableFiles> files() {
    return Optional.empty();
  }

  /** Empty if this lake cannot have changes merged with its rows. */
  default Optional<LakeMerging> merging() {
    return Optional.empty();
  }

  /** Appends nullable columns. This object goes on showing the old ones. */
  void addColumns(List<DataField> columns) throws IOException;

  /** Changes existing columns to these wider types. This object goes on showing the old ones. */
  default void widenColumns(List<DataField> columns) throws IOException {
    throw new LakeException(
        "This lake cannot widen columns. Set 'schema-evolution' to add-columns.");
  }

  /** Compaction, expiry and cleanup, if this lake has them. */
  default Optional<TableUpkeep> upkeep() {
    return Optional.empty();
  }

  /**
   * The same table, for writers whose files will be committed by this user's next commit or never.
   * Their names get a {@link FileStamp}, by which upkeep removes them in the second case.
   */
  default LakeTable writingFor(String user) throws IOException {
    return this;
  }

  /**
   * The same table, for writers whose files get the stamp that {@code stampForTable} returns for
   * the table's identity in {@link FileStamp#of}.
   */
  default LakeTable withStamp(Function<String, FileStamp> stampForTable) {
    return this;
  }

  /**
   * The same table, for writers whose files will be committed with a {@link PartitionOverwrite}.
   */
  default LakeTable forPartitionOverwrite() {
    return this;
  }

  /** The same table, for writers whose files will replace all rows. They need not read any. */
  default LakeTable forOverwrite() {
    return this;
  }
}
