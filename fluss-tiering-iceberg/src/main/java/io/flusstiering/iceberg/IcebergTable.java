package io.flusstiering.iceberg;

import io.flusstiering.iceberg.table.History;
import io.flusstiering.iceberg.table.LastCommits;
import io.flusstiering.iceberg.table.StampedFiles;
import io.flusstiering.iceberg.table.TableState;
import io.flusstiering.iceberg.types.IcebergTypes;
import io.flusstiering.iceberg.write.BucketSink;
import io.flusstiering.lake.Ancestry;
import io.flusstiering.lake.Commit;
import io.flusstiering.lake.FileStamp;
import io.flusstiering.lake.LakeException;
import io.flusstiering.lake.LakeMerging;
import io.flusstiering.lake.LakePartitions;
import io.flusstiering.lake.LakeSnapshot;
import io.flusstiering.lake.LakeTable;
import io.flusstiering.lake.LakeTags;
import io.flusstiering.lake.LakeWriter;
import io.flusstiering.lake.TableAddress;
import io.flusstiering.lake.TableFiles;
import io.flusstiering.lake.TableUpkeep;
import io.flusstiering.lake.WriteContext;
import io.flusstiering.write.SinkWriter;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.apache.fluss.types.DataField;
import org.apache.fluss.types.RowType;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableOperations;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.UpdateSchema;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.util.Tasks;
import org.jspecify.annotations.Nullable;

/** An Iceberg table, or a draft of one, as the engine sees it. */
final class IcebergTable implements LakeTable {
  private final IcebergLake lake;
  private final TableState state;
  private final TableAddress address;
  private final TableMetadata metadata;
  private final @Nullable Draft draft;

  IcebergTable(IcebergLake lake, TableState state, @Nullable Draft draft) {
    this.lake = lake;
    this.state = state;
    this.draft = draft;
    address = state.address();
    metadata = state.metadata();
  }

  @Override
  public String id() {
    return state.id();
  }

  @Override
  public RowType columns() {
    try {
      return IcebergTypes.toFluss(metadata.schema().asStruct());
    } catch (IllegalArgumentException e) {
      throw new LakeException(
          "In the Iceberg table " + address + ", " + e.getMessage() + ". Drop that column.", e);
    }
  }

  @Override
  public List<String> primaryKey() {
    return state.primaryKey();
  }

  @Override
  public Map<String, String> options() {
    return metadata.properties();
  }

  @Override
  public Iterable<LakeSnapshot> history() {
    return History.of(metadata);
  }

  @Override
  public Optional<LakeSnapshot> lastCommitOf(String user) {
    return LastCommits.find(metadata, user);
  }

  @Override
  public List<LakeSnapshot> listLastCommits() {
    return LastCommits.list(metadata);
  }

  @Override
  public Ancestry findAncestry(LakeSnapshot commit) {
    return LastCommits.findAncestry(state, commit);
  }

  @Override
  public void recordAncestry(String user) throws IOException {
    TableOperations operations = lake.store().reopen(address, metadata.uuid());
    TableMetadata base = operations.current();
    long currentId = History.currentId(metadata);
    // If the table has changed since it was verified, the next call does the work.
    if (History.currentId(base) == currentId) {
      TableMetadata updated = LastCommits.recordAncestry(base, user, currentId);
      if (!updated.properties().equals(base.properties())) {
        operations.commit(base, updated);
      }
    }
  }

  @Override
  public LakeTable forOverwrite() {
    return new IcebergTable(lake, state.forOverwrite(), draft);
  }

  /** A key that holds the source columns of all partition fields cannot be in another partition. */
  @Override
  public LakeTable forPartitionOverwrite() {
    boolean keyFixesPartition =
        metadata.spec().fields().stream()
            .allMatch(field -> metadata.schema().identifierFieldIds().contains(field.sourceId()));
    return keyFixesPartition ? forOverwrite() : this;
  }

  @Override
  public LakeWriter newWriter(WriteContext context) {
    TableState.checkWritable(address, metadata);
    BucketSink sink = new BucketSink(state, lake.indexes(), context);
    return new SinkWriter<>(context, sink, sink);
  }

  @Override
  public long commit(Commit commit) throws IOException {
    return new Committer(lake, address, draft, id(), commit).commit(metadata.properties());
  }

  @Override
  public void discard(List<byte[]> results) throws IOException {
    state.delete(new IcebergUpkeep(lake, address, state).listFiles(results));
  }

  @Override
  public Optional<TableFiles> files() {
    return Optional.of(new IcebergFiles(state));
  }

  @Override
  public Optional<LakeMerging> merging() {
    return Optional.of(new IcebergMerging(state, lake.store(), this::newWriter));
  }

  @Override
  public Optional<LakeTags> tags() {
    return Optional.of(new IcebergTags(lake.store(), address, metadata.uuid()));
  }

  @Override
  public Optional<LakePartitions> partitions() {
    return Optional.of(new IcebergPartitions(state));
  }

  @Override
  public void addColumns(List<DataField> columns) throws IOException {
    Tasks.foreach(address)
        .retry(TableProperties.COMMIT_NUM_RETRIES_DEFAULT)
        .onlyRetryOn(CommitFailedException.class)
        .run(unused -> addMissing(columns), IOException.class);
  }

  private void addMissing(List<DataField> columns) throws IOException {
    TableOperations current = lake.store().reopen(address, metadata.uuid());
    Types.StructType present = current.current().schema().asStruct();
    List<DataField> missing =
        columns.stream().filter(column -> present.field(column.getName()) == null).toList();
    if (!missing.isEmpty()) {
      UpdateSchema update = new BaseTable(current, address.toString()).updateSchema();
      for (DataField column : missing) {
        Type type = IcebergTypes.toIceberg(column.getType());
        update.addColumn(null, column.getName(), type, column.getDescription().orElse(null));
      }
      update.commit();
    }
  }

  @Override
  public void widenColumns(List<DataField> columns) throws IOException {
    UpdateSchema update =
        new BaseTable(lake.store().reopen(address, metadata.uuid()), address.toString())
            .updateSchema();
    columns.forEach(
        column ->
            update.updateColumn(
                column.getName(), IcebergTypes.toIceberg(column.getType()).asPrimitiveType()));
    update.commit();
  }

  boolean takesColumns() {
    return state.settings().usesEncoder();
  }

  @Override
  public Optional<TableUpkeep> upkeep() {
    return Optional.of(new IcebergUpkeep(lake, address, state));
  }

  @Override
  public LakeTable writingFor(String user) {
    return new IcebergTable(lake, state.stamping(new StampedFiles(state).stamp(user)), draft);
  }

  @Override
  public LakeTable withStamp(Function<String, FileStamp> stampForTable) {
    return new IcebergTable(lake, state.stamping(stampForTable.apply(state.getStampId())), draft);
  }
}
