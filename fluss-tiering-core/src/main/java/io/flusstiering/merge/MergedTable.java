package io.flusstiering.merge;

import io.flusstiering.lake.Ancestry;
import io.flusstiering.lake.Commit;
import io.flusstiering.lake.CommitRefusedException;
import io.flusstiering.lake.FileStamp;
import io.flusstiering.lake.LakeException;
import io.flusstiering.lake.LakeMerging;
import io.flusstiering.lake.LakePartitions;
import io.flusstiering.lake.LakeSnapshot;
import io.flusstiering.lake.LakeTable;
import io.flusstiering.lake.LakeTags;
import io.flusstiering.lake.LakeWriter;
import io.flusstiering.lake.TableFiles;
import io.flusstiering.lake.TableUpkeep;
import io.flusstiering.lake.WriteContext;
import io.flusstiering.write.SinkWriter;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.apache.fluss.types.DataField;
import org.apache.fluss.types.RowType;

/**
 * Stands in front of a lake's keyed table. Its writers take batches and any key, and only stage the
 * changes. Its commit merges them with the stored rows in the order of the results, and writes
 * whole rows through the lake's own writer, so no reader has to know of it.
 *
 * <p>Staged changes stay valid whatever is committed meanwhile, until they are committed or
 * discarded.
 */
public final class MergedTable implements LakeTable {
  private final LakeTable table;
  private final String name;
  private final Merging.Loader loader;
  private final Merging merging;
  private final TableFiles files;
  private final String stamp;

  MergedTable(LakeTable table, String name, Merging.Loader loader, Merging merging, String stamp) {
    this.table = table;
    this.name = name;
    this.loader = loader;
    this.merging = merging;
    this.stamp = stamp;
    if (table.primaryKey().isEmpty()) {
      throw new LakeException(
          "The lake table %s has merge properties but no primary key. Remove them."
              .formatted(name));
    }
    files = table.files().orElseThrow(MergedTable::notSupported);
  }

  /** For a lake that lacks what merging needs. */
  public static LakeException notSupported() {
    return new LakeException(
        "This lake cannot merge. Write whole rows to it, without merge options.");
  }

  /** Rejects a table whose rows cannot be merged here, because it applies rules of its own. */
  public static void checkHasNoOwnRules(LakeTable table) {
    if (table.merging().orElseThrow(MergedTable::notSupported).hasOwnRules()) {
      throw new LakeException(
          "The lake table %s merges or expires rows by options of its own, such as merge-engine, sequence.field or ignore-delete. Write whole rows without merge options, or use a table without them."
              .formatted(table));
    }
  }

  /**
   * The {@code result} of a merged table's writer, with its retractions to be applied by {@code
   * mode}.
   */
  public static byte[] withRetractionMode(byte[] result, RetractionMode mode) throws IOException {
    Staged staged = Staged.fromBytes(result).orElseThrow(MergedTable::notStaged);
    return new Staged(staged.file(), staged.columns(), mode).toBytes();
  }

  /** Whether all of these results are of a merged table's writers. */
  public static boolean areStaged(List<byte[]> results) {
    return results.stream().allMatch(Staged::isOne);
  }

  /** For results of the lake's own writers. */
  public static CommitRefusedException notStaged() {
    return new CommitRefusedException(
        "The lake table has changed during the round, and its rows must be merged from now on");
  }

  /** A key may come from a nullable column. A record whose key is null is refused. */
  public static RowType withNullableKey(RowType columns, List<String> key) {
    return new RowType(
        columns.getFields().stream()
            .map(
                column ->
                    key.contains(column.getName())
                        ? new DataField(column.getName(), column.getType().copy(true))
                        : column)
            .toList());
  }

  /** Lets merging go on without the notes files that cannot be read, and returns their names. */
  public List<String> discardUnreadableNotes() throws IOException {
    return NoteFiles.discardUnreadable(table);
  }

  @Override
  public RowType columns() {
    return withNullableKey(table.columns(), primaryKey());
  }

  @Override
  public LakeWriter newWriter(WriteContext context) {
    StagingSink sink = new StagingSink(table, files, Folder.STAGED.newFile(stamp), context);
    return new SinkWriter<>(context, sink, sink);
  }

  @Override
  public LakeTable writingFor(String user) {
    return new MergedTable(table, name, loader, merging, Sweep.stamp(table, user).text());
  }

  @Override
  public LakeTable withStamp(Function<String, FileStamp> stampForTable) {
    return new MergedTable(
        table, name, loader, merging, stampForTable.apply(Sweep.STAMPED_TABLE).text());
  }

  @Override
  public long commit(Commit commit) throws IOException {
    List<Staged> staged = new ArrayList<>();
    for (byte[] result : commit.results()) {
      staged.add(Staged.fromBytes(result).orElseThrow(MergedTable::notStaged));
    }
    staged.removeIf(changes -> changes.file().isEmpty());
    TableState state = merging.take(name);
    try {
      return new MergeCommit(table, loader, state, merging.memory()).run(commit, staged);
    } finally {
      merging.giveBack(name, state);
    }
  }

  @Override
  public void discard(List<byte[]> results) throws IOException {
    for (byte[] result : results) {
      Optional<Staged> staged = Staged.fromBytes(result);
      if (staged.isEmpty()) {
        table.discard(List.of(result));
      } else if (!staged.get().file().isEmpty()) {
        files.delete(staged.get().file());
      }
    }
  }

  @Override
  public String id() throws IOException {
    return table.id();
  }

  @Override
  public List<String> primaryKey() {
    return table.primaryKey();
  }

  @Override
  public Map<String, String> options() {
    return table.options();
  }

  @Override
  public Iterable<LakeSnapshot> history() {
    return table.history();
  }

  @Override
  public Optional<LakeSnapshot> lastCommitOf(String user) throws IOException {
    return table.lastCommitOf(user);
  }

  @Override
  public List<LakeSnapshot> listLastCommits() throws IOException {
    return table.listLastCommits();
  }

  @Override
  public Ancestry findAncestry(LakeSnapshot commit) throws IOException {
    return table.findAncestry(commit);
  }

  @Override
  public void recordAncestry(String user) throws IOException {
    table.recordAncestry(user);
  }

  @Override
  public boolean showsAllRows(LakeSnapshot snapshot) throws IOException {
    return table.showsAllRows(snapshot);
  }

  @Override
  public Optional<LakeTags> tags() {
    return table.tags();
  }

  @Override
  public Optional<LakePartitions> partitions() {
    return table.partitions();
  }

  @Override
  public Optional<TableFiles> files() {
    return table.files();
  }

  @Override
  public Optional<LakeMerging> merging() {
    return table.merging();
  }

  @Override
  public void addColumns(List<DataField> columns) throws IOException {
    table.addColumns(columns);
  }

  @Override
  public void widenColumns(List<DataField> columns) throws IOException {
    table.widenColumns(columns);
  }

  @Override
  public Optional<TableUpkeep> upkeep() {
    return table.upkeep();
  }

  @Override
  public String toString() {
    return name;
  }
}
