package io.flusstiering.e2e.harness;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.function.UnaryOperator;
import org.apache.paimon.Snapshot;
import org.apache.paimon.catalog.Catalog;
import org.apache.paimon.catalog.FileSystemCatalog;
import org.apache.paimon.catalog.Identifier;
import org.apache.paimon.data.BinaryString;
import org.apache.paimon.data.GenericRow;
import org.apache.paimon.disk.IOManager;
import org.apache.paimon.fs.local.LocalFileIO;
import org.apache.paimon.io.CompactIncrement;
import org.apache.paimon.io.DataFileMeta;
import org.apache.paimon.io.DataIncrement;
import org.apache.paimon.manifest.ManifestEntry;
import org.apache.paimon.operation.BaseAppendFileStoreWrite;
import org.apache.paimon.operation.LocalOrphanFilesClean;
import org.apache.paimon.options.ExpireConfig;
import org.apache.paimon.schema.Schema;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.table.sink.BatchTableCommit;
import org.apache.paimon.table.sink.BatchTableWrite;
import org.apache.paimon.table.sink.BatchWriteBuilder;
import org.apache.paimon.table.sink.CommitMessage;
import org.apache.paimon.table.sink.CommitMessageImpl;
import org.apache.paimon.table.sink.TableCommitImpl;
import org.apache.paimon.table.source.DataSplit;
import org.apache.paimon.utils.InternalRowUtils;

/** Another engine on a Paimon table. */
@SuppressWarnings("try") // Paimon declares close() to throw Exception.
public record PaimonEngine(Path directory) implements ExternalEngine {
  @Override
  public boolean exists() {
    return Files.exists(directory.resolve("schema/schema-0"));
  }

  @Override
  public List<Long> listSnapshotIds() throws IOException {
    return open().snapshotManager().snapshotIdStream().sorted().toList();
  }

  @Override
  public List<Path> listMissingFiles() throws IOException {
    FileStoreTable table = open();
    List<Snapshot> snapshots = new ArrayList<>(table.tagManager().taggedSnapshots());
    table.snapshotManager().snapshots().forEachRemaining(snapshots::add);
    for (String branch : table.branchManager().branches()) {
      table.switchToBranch(branch).latestSnapshot().ifPresent(snapshots::add);
    }
    Set<Path> files = new HashSet<>();
    for (Snapshot snapshot : snapshots) {
      for (ManifestEntry entry : table.store().newScan().withSnapshot(snapshot).plan().files()) {
        files.add(
            Path.of(
                table
                    .store()
                    .pathFactory()
                    .createDataFilePathFactory(entry.partition(), entry.bucket())
                    .toPath(entry)
                    .toUri()
                    .getPath()));
      }
    }
    return files.stream().filter(Files::notExists).toList();
  }

  @Override
  public void compact() throws Exception {
    FileStoreTable table = open();
    if (table.primaryKeys().isEmpty()) {
      compactAppendTable(table);
      return;
    }
    BatchWriteBuilder builder = table.newBatchWriteBuilder();
    try (IOManager spill = IOManager.create(TestLake.scratch("spill").toString());
        BatchTableWrite write = builder.newWrite().withIOManager(spill)) {
      for (DataSplit split : table.newSnapshotReader().read().dataSplits()) {
        write.compact(split.partition(), split.bucket(), true);
      }
      commit(write.prepareCommit());
    }
  }

  private void compactAppendTable(FileStoreTable table) throws Exception {
    List<CommitMessage> messages = new ArrayList<>();
    for (DataSplit split : table.newSnapshotReader().read().dataSplits()) {
      var write = (BaseAppendFileStoreWrite) table.store().newWrite("external");
      List<DataFileMeta> files =
          write.compactRewrite(split.partition(), split.bucket(), null, split.dataFiles());
      write.close();
      messages.add(
          new CommitMessageImpl(
              split.partition(),
              split.bucket(),
              split.totalBuckets(),
              DataIncrement.emptyIncrement(),
              new CompactIncrement(split.dataFiles(), files, List.of())));
    }
    commit(messages);
  }

  @Override
  public void expire(int retainedCount) {
    open()
        .newExpireSnapshots()
        .config(
            ExpireConfig.builder()
                .snapshotRetainMin(retainedCount)
                .snapshotRetainMax(retainedCount)
                .snapshotMaxDeletes(1_000)
                .build())
        .expire();
  }

  @Override
  public void removeOrphanFiles() throws Exception {
    new LocalOrphanFilesClean(open(), System.currentTimeMillis() + 1_000).clean();
  }

  @Override
  public void createTag(String name) {
    open().createTag(name);
  }

  /** The tag keeps the main branch's expiry from deleting the branch's files. */
  @Override
  public void createBranch(String name) {
    createTag(name);
    open().createBranch(name, name);
  }

  @Override
  public void rollBack(long snapshotId) {
    open().rollbackTo(snapshotId);
    dropUntaggedBranches();
  }

  @Override
  public void rollBackToTag(String name) {
    open().rollbackTo(name);
    dropUntaggedBranches();
  }

  /**
   * What the procedure {@code rollback_to_as_latest} does, but under a commit user that does not
   * show it.
   */
  public void rollBackAsLatest(String tagName) throws Exception {
    try (TableCommitImpl commit = open().newCommit("external")) {
      assertThat(commit.rollbackToAsLatest(open().tagManager().getOrThrow(tagName))).isTrue();
    }
  }

  @Override
  public void rollBackAtRandom(Random random) throws Exception {
    List<String> tags = open().tagManager().tags().values().stream().flatMap(List::stream).toList();
    List<String> branches = open().branchManager().branches().stream().sorted().toList();
    List<Long> ids = listSnapshotIds();
    int form = random.nextInt(4);
    if (form == 0 && !tags.isEmpty()) {
      rollBackToTag(tags.get(random.nextInt(tags.size())));
    } else if (form == 1 && !branches.isEmpty()) {
      open().fastForward(branches.get(random.nextInt(branches.size())));
      dropUntaggedBranches();
    } else if (form <= 2 && !tags.isEmpty()) {
      // Paimon's expiry spares only the files of the nearest earlier tag.
      rollBackAsLatest(tags.get(tags.size() - 1));
    } else {
      rollBack(ids.get(random.nextInt(ids.size())));
    }
  }

  @Override
  public List<String> update(String column, int rowCount, UnaryOperator<String> change)
      throws Exception {
    List<String> oldValues = new ArrayList<>();
    write(
        readRows(
            column,
            rowCount,
            value -> {
              oldValues.add(value);
              return change.apply(value);
            }));
    return oldValues;
  }

  @Override
  public void replace(String column, String value) throws Exception {
    List<GenericRow> rows = readRows(column, 1, old -> value);
    try (Catalog catalog = openCatalog()) {
      catalog.replaceTable(getIdentifier(), getSchema(), false);
    }
    write(rows);
  }

  @Override
  public void recreate() throws Exception {
    Schema schema = getSchema();
    Files.move(directory, TestLake.scratch("dropped").resolve("table"));
    try (Catalog catalog = openCatalog()) {
      catalog.createTable(getIdentifier(), schema, false);
    }
  }

  @Override
  public void swapForOtherTable(String column, String value) throws Exception {
    List<GenericRow> rows = readRows(column, 1, old -> value);
    long snapshotCount = listSnapshotIds().isEmpty() ? 0 : getLatestSnapshotId() + 1;
    recreate();
    for (int i = 0; i < snapshotCount; i++) {
      write(rows);
    }
    expire(1);
  }

  private List<GenericRow> readRows(String column, int rowCount, UnaryOperator<String> change)
      throws IOException {
    FileStoreTable table = open();
    int index = table.rowType().getFieldIndex(column);
    List<GenericRow> rows = new ArrayList<>();
    var read = table.newReadBuilder();
    read.newRead()
        .createReader(read.newScan().plan())
        .forEachRemaining(
            row -> {
              if (rows.size() < rowCount) {
                GenericRow copy = new GenericRow(row.getFieldCount());
                for (int i = 0; i < row.getFieldCount(); i++) {
                  var type = table.rowType().getTypeAt(i);
                  copy.setField(i, InternalRowUtils.copy(InternalRowUtils.get(row, i, type), type));
                }
                copy.setField(
                    index, BinaryString.fromString(change.apply(copy.getString(index).toString())));
                rows.add(copy);
              }
            });
    return rows;
  }

  private void write(List<GenericRow> rows) throws Exception {
    try (BatchTableWrite write = openWriteOnly().newBatchWriteBuilder().newWrite()) {
      for (GenericRow row : rows) {
        write.write(row);
      }
      commit(write.prepareCommit());
    }
  }

  private void commit(List<CommitMessage> messages) throws Exception {
    try (BatchTableCommit commit = openWriteOnly().newBatchWriteBuilder().newCommit()) {
      commit.commit(messages);
    }
  }

  private void dropUntaggedBranches() {
    FileStoreTable table = open();
    table.branchManager().branches().stream()
        .filter(branch -> !table.tagManager().tagExists(branch))
        .forEach(table::deleteBranch);
  }

  private Schema getSchema() {
    Schema schema = open().schema().toSchema();
    Map<String, String> options = new HashMap<>(schema.options());
    options.remove("path");
    return new Schema(schema.fields(), schema.partitionKeys(), schema.primaryKeys(), options, "");
  }

  private Catalog openCatalog() {
    return new FileSystemCatalog(
        LocalFileIO.create(),
        new org.apache.paimon.fs.Path(directory.getParent().getParent().toString()));
  }

  private Identifier getIdentifier() {
    return Identifier.create(
        directory.getParent().getFileName().toString().replace(".db", ""),
        directory.getFileName().toString());
  }

  private FileStoreTable openWriteOnly() {
    return open().copy(Map.of("write-only", "true"));
  }

  private FileStoreTable open() {
    return PaimonDirectory.open(directory);
  }
}
