package io.flusstiering.paimon;

import io.flusstiering.arrow.RecordBatch;
import io.flusstiering.arrow.RowBatcher;
import io.flusstiering.lake.Bucketing;
import io.flusstiering.lake.Commit;
import io.flusstiering.lake.Lake;
import io.flusstiering.lake.LakeTable;
import io.flusstiering.lake.LakeTieringFactory.Addressing;
import io.flusstiering.lake.LakeWriter;
import io.flusstiering.lake.RecordBatchWriter;
import io.flusstiering.lake.TableAddress;
import io.flusstiering.lake.TableDefinition;
import io.flusstiering.lake.WriteContext;
import io.flusstiering.testing.Pairs;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.fluss.record.ChangeType;
import org.apache.fluss.row.BinaryString;
import org.apache.fluss.row.GenericRow;
import org.apache.fluss.types.DataTypes;
import org.apache.fluss.types.RowType;
import org.apache.paimon.fs.local.LocalFileIO;
import org.apache.paimon.io.DataFileMeta;
import org.apache.paimon.manifest.ManifestEntry;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.table.FileStoreTableFactory;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/** One table in a local warehouse, written through the SPI as the engine would. */
abstract class PaimonFixture {
  static final PaimonTieringFactory FACTORY = new PaimonTieringFactory();
  static final TableAddress ADDRESS = new TableAddress.InCatalog("db", "t");
  static final String USER = "tiering";
  static final Commit.Fence OPEN = history -> {};
  static final RowType PAIR =
      RowType.builder()
          .field("id", DataTypes.INT().copy(false))
          .field("v", DataTypes.STRING())
          .build();

  record Change(ChangeType type, GenericRow row) {}

  @TempDir Path warehouse;
  @TempDir Path temp;
  final BufferAllocator allocator = new RootAllocator();
  Lake lake;
  RowType type = PAIR;
  Bucketing bucketing = new Bucketing(List.of(), 1, "");
  List<String> constantColumns = List.of();
  long memory = 64 << 20;

  @BeforeEach
  void openLake() throws IOException {
    lake = FACTORY.open(Map.of("warehouse", warehouse.toString()), Addressing.EXISTING_CATALOG);
  }

  @AfterEach
  void closeLakeAndFindLeaks() throws IOException {
    lake.close();
    allocator.close();
  }

  TableDefinition definition(List<String> key, List<String> partitionBy, String options) {
    return new TableDefinition(type, key, partitionBy, bucketing, Pairs.parse(options));
  }

  void create(List<String> key, List<String> partitionBy, String options) throws IOException {
    lake.openDraft(lake.draft(ADDRESS, definition(key, partitionBy, options)))
        .commit(new Commit("creator", Map.of(), List.of(), false, OPEN));
  }

  void createLog(String options) throws IOException {
    create(List.of(), List.of(), options);
  }

  LakeTable load() throws IOException {
    return lake.load(ADDRESS).orElseThrow();
  }

  LakeWriter writer(LakeTable table, int bucket) throws IOException {
    return table.newWriter(
        new WriteContext(type, constantColumns, bucketing, bucket, allocator, () -> memory, temp));
  }

  /** Mixes rows with slices of batches, if the table takes batches. */
  byte[] write(LakeTable table, int bucket, List<Change> changes) throws IOException {
    try (LakeWriter writer = writer(table, bucket);
        RowBatcher batcher = new RowBatcher(type, allocator)) {
      changes.forEach(change -> batcher.add(change.type, change.row));
      RecordBatch all = batcher.batch();
      int row = 0;
      while (row < changes.size()) {
        if (FACTORY.supportsRecordBatchWrite(table) && row % 5 != 3) {
          int end = Math.min(changes.size(), row + 37);
          ((RecordBatchWriter) writer).write(all.rows(row, end));
          row = end;
        } else {
          writer.write(changes.get(row).type, changes.get(row).row);
          row++;
        }
      }
      return writer.finish();
    }
  }

  long commit(byte[]... results) throws IOException {
    return load().commit(new Commit(USER, Map.of("p", "1"), List.of(results), false, OPEN));
  }

  long append(GenericRow... rows) throws IOException {
    return commit(write(load(), 0, inserts(List.of(rows))));
  }

  static List<Change> inserts(List<GenericRow> rows) {
    return rows.stream().map(row -> new Change(ChangeType.INSERT, row)).toList();
  }

  static GenericRow row(Object... values) {
    return GenericRow.of(
        Arrays.stream(values)
            .map(value -> value instanceof String text ? BinaryString.fromString(text) : value)
            .toArray());
  }

  FileStoreTable paimon() {
    return FileStoreTableFactory.create(
        LocalFileIO.create(),
        new org.apache.paimon.fs.Path(warehouse.resolve("db.db/t").toString()));
  }

  List<List<Object>> read() throws IOException {
    return PaimonRead.rows(paimon().newReadBuilder());
  }

  List<ManifestEntry> entries() {
    return paimon().store().newScan().plan().files();
  }

  List<DataFileMeta> files() {
    return entries().stream().map(ManifestEntry::file).toList();
  }

  /** The names of the files in the warehouse that start so. */
  List<String> filesOnDisk(String prefix) throws IOException {
    try (Stream<Path> paths = Files.walk(warehouse)) {
      return new ArrayList<>(
          paths
              .filter(Files::isRegularFile)
              .map(path -> path.getFileName().toString())
              .filter(name -> name.startsWith(prefix))
              .toList());
    }
  }
}
