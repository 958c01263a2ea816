package io.flusstiering.paimon;

import io.flusstiering.lake.Ancestry;
import io.flusstiering.lake.Commit;
import io.flusstiering.lake.CommitRefusedException;
import io.flusstiering.lake.FileStamp;
import io.flusstiering.lake.LakeMerging;
import io.flusstiering.lake.LakePartitions;
import io.flusstiering.lake.LakeSnapshot;
import io.flusstiering.lake.LakeTable;
import io.flusstiering.lake.LakeTags;
import io.flusstiering.lake.LakeWriter;
import io.flusstiering.lake.TableFiles;
import io.flusstiering.lake.TableUpkeep;
import io.flusstiering.lake.WriteContext;
import io.flusstiering.paimon.snapshot.Committer;
import io.flusstiering.paimon.snapshot.HiddenRows;
import io.flusstiering.paimon.snapshot.History;
import io.flusstiering.paimon.snapshot.LastCommit;
import io.flusstiering.paimon.snapshot.ManifestDigests;
import io.flusstiering.paimon.snapshot.StampedFiles;
import io.flusstiering.paimon.store.TableHome;
import io.flusstiering.paimon.store.Tables;
import io.flusstiering.paimon.types.PaimonTypes;
import io.flusstiering.paimon.write.EncodedWriters;
import io.flusstiering.paimon.write.PaimonsOwnWriter;
import io.flusstiering.paimon.write.Placement;
import io.flusstiering.paimon.write.Results;
import io.flusstiering.paimon.write.WritePath;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;
import org.apache.fluss.types.DataField;
import org.apache.fluss.types.RowType;
import org.apache.paimon.Snapshot;
import org.apache.paimon.schema.SchemaChange;
import org.apache.paimon.schema.TableSchema;
import org.apache.paimon.shade.guava30.com.google.common.base.Suppliers;
import org.apache.paimon.table.FileStoreTable;
import org.jspecify.annotations.Nullable;

/** A Paimon table, loaded or drafted. */
final class PaimonTable implements LakeTable {
  private final TableHome home;
  private final FileStoreTable table;
  private final String id;
  private final @Nullable Snapshot current;
  private final @Nullable TableSchema draft;
  private final ManifestDigests digests;
  private final WritePath writePath;
  private final Supplier<EncodedWriters> encodedWriters;

  private PaimonTable(
      TableHome home,
      FileStoreTable table,
      String id,
      @Nullable Snapshot current,
      @Nullable TableSchema draft,
      ManifestDigests digests) {
    this.home = home;
    this.table = table;
    this.id = id;
    this.current = current;
    this.draft = draft;
    this.digests = digests;
    writePath = WritePath.of(table);
    encodedWriters = Suppliers.memoize(() -> new EncodedWriters(table));
  }

  static PaimonTable existing(TableHome home, FileStoreTable table, ManifestDigests digests) {
    Snapshot current = table.snapshotManager().latestSnapshot();
    // Rows that are merged by an older schema would lose a column that was added just now.
    FileStoreTable asNew =
        current != null && current.schemaId() > table.schema().id()
            ? table.copyWithLatestSchema()
            : table;
    return new PaimonTable(home, asNew, Tables.id(table), current, null, digests);
  }

  static PaimonTable drafted(
      TableHome home, FileStoreTable preview, TableSchema draft, ManifestDigests digests) {
    return new PaimonTable(home, preview, "draft-" + draft.timeMillis(), null, draft, digests);
  }

  WritePath writePath() {
    return writePath;
  }

  @Override
  public String id() {
    return id;
  }

  @Override
  public RowType columns() {
    return PaimonTypes.toFluss(home, table.rowType());
  }

  @Override
  public List<String> primaryKey() {
    return table.primaryKeys();
  }

  @Override
  public Map<String, String> options() {
    return Map.copyOf(table.options());
  }

  @Override
  public Iterable<LakeSnapshot> history() {
    return new History(table, current);
  }

  @Override
  public Optional<LakeSnapshot> lastCommitOf(String user) throws IOException {
    return draft == null ? new LastCommit(table, user).read() : Optional.empty();
  }

  @Override
  public List<LakeSnapshot> listLastCommits() throws IOException {
    List<LakeSnapshot> commits = new ArrayList<>();
    for (LastCommit last : draft == null ? LastCommit.listAll(table) : List.<LastCommit>of()) {
      last.read().ifPresent(commits::add);
    }
    return commits;
  }

  @Override
  public Ancestry findAncestry(LakeSnapshot commit) throws IOException {
    return new LastCommit(table, commit.user()).findAncestry(commit.id(), current);
  }

  @Override
  public void recordAncestry(String user) throws IOException {
    if (current != null) {
      new LastCommit(table, user).recordAncestry(current);
    }
  }

  @Override
  public boolean showsAllRows(LakeSnapshot snapshot) {
    return HiddenRows.noneIn(table, snapshot.id());
  }

  @Override
  public LakeWriter newWriter(WriteContext context) {
    Placement.requireKnownBuckets(home, table.schema());
    Placement placement = new Placement(table, context);
    if (writePath != WritePath.ENCODER || WritePath.roundsKeys(table, context.rowType())) {
      return new PaimonsOwnWriter(
          table,
          context,
          placement,
          writePath == WritePath.BUNDLES
              ? PaimonsOwnWriter.Mode.BUNDLES
              : PaimonsOwnWriter.Mode.ROWS);
    }
    // Asked of the table as it is now, as this object may be older than the last round.
    long firstSequence = primaryKey().isEmpty() ? 0 : digests.of(table).maxSequence() + 1;
    return encodedWriters.get().open(context, placement, firstSequence);
  }

  @Override
  public long commit(Commit commit) throws IOException {
    if (draft != null) {
      return createAndCommit(draft, commit);
    }
    FileStoreTable now = home.load().filter(found -> Tables.id(found).equals(id)).orElse(null);
    if (now == null) {
      throw new CommitRefusedException("The Paimon table " + home + " was dropped.");
    }
    return new Committer(now, digests, commit).run();
  }

  private long createAndCommit(TableSchema schema, Commit commit) throws IOException {
    commit.fence().check(List.of());
    if (!home.create(schema.toSchema())) {
      throw new CommitRefusedException("Another writer has created the Paimon table " + home + ".");
    }
    FileStoreTable created =
        home.load().orElseThrow(() -> new IOException("The Paimon table " + home + " is gone."));
    if (!created.location().toUri().getPath().equals(table.location().toUri().getPath())
        || !created.rowType().equals(table.rowType())) {
      throw new CommitRefusedException("The catalog has created " + home + " in its own way.");
    }
    try {
      return new Committer(created, digests, commit).run();
    } catch (CommitRefusedException e) {
      if (home.isDirectoryOnly() && created.latestSnapshot().isEmpty()) {
        created.schemaManager().deleteSchema(0);
      }
      throw e;
    }
  }

  @Override
  public void discard(List<byte[]> results) throws IOException {
    Tables.deleteCreatedFiles(table, Results.read(results));
  }

  @Override
  public Optional<TableFiles> files() {
    return Optional.of(new PaimonFiles(table));
  }

  @Override
  public Optional<LakeMerging> merging() {
    return Optional.of(
        new PaimonMerging(
            home,
            table,
            current,
            other -> new PaimonTable(home, other, id, current, draft, digests)));
  }

  @Override
  public Optional<LakeTags> tags() {
    return Optional.of(new PaimonTags(table));
  }

  @Override
  public Optional<LakePartitions> partitions() {
    return Optional.of(new PaimonPartitions(table));
  }

  @Override
  public void addColumns(List<DataField> columns) throws IOException {
    home.alter(
        columns.stream()
            .map(
                column ->
                    SchemaChange.addColumn(
                        column.getName(),
                        PaimonTypes.toPaimon(column.getType().copy(true)),
                        column.getDescription().orElse(null)))
            .toList());
  }

  @Override
  public void widenColumns(List<DataField> columns) throws IOException {
    home.alter(
        columns.stream()
            .map(
                column ->
                    SchemaChange.updateColumnType(
                        column.getName(), PaimonTypes.toPaimon(column.getType()), true))
            .toList());
  }

  @Override
  public String toString() {
    return home.toString();
  }

  @Override
  public Optional<TableUpkeep> upkeep() {
    return Optional.of(new PaimonUpkeep(table));
  }

  @Override
  public LakeTable writingFor(String user) {
    return new PaimonTable(home, StampedFiles.writingFor(table, user), id, current, draft, digests);
  }

  @Override
  public LakeTable withStamp(Function<String, FileStamp> stampForTable) {
    return new PaimonTable(
        home,
        StampedFiles.writing(table, stampForTable.apply(table.snapshotManager().branch())),
        id,
        current,
        draft,
        digests);
  }
}
