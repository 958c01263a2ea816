package io.flusstiering.iceberg;

import io.flusstiering.arrow.RowBatcher;
import io.flusstiering.lake.Bucketing;
import io.flusstiering.lake.Commit;
import io.flusstiering.lake.Lake;
import io.flusstiering.lake.LakeTable;
import io.flusstiering.lake.LakeTieringFactory;
import io.flusstiering.lake.LakeTieringFactory.Addressing;
import io.flusstiering.lake.LakeWriter;
import io.flusstiering.lake.RecordBatchWriter;
import io.flusstiering.lake.TableAddress;
import io.flusstiering.lake.TableDefinition;
import io.flusstiering.lake.WriteContext;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.ServiceLoader;
import java.util.stream.Stream;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.fluss.record.ChangeType;
import org.apache.fluss.row.GenericRow;
import org.apache.fluss.row.InternalRow;
import org.apache.fluss.types.RowType;
import org.apache.iceberg.Table;

/** Plays the engine: opens a lake, writes rounds through the SPI and commits them. */
final class Tiering implements AutoCloseable {
  static final String USER = "tester";
  static final TableAddress ADDRESS = new TableAddress.InCatalog("db", "t");
  static final Bucketing NO_KEY = new Bucketing(List.of(), 1, "");

  record Change(ChangeType type, InternalRow row) {}

  final Path directory;
  final Lake lake;
  final BufferAllocator allocator = new RootAllocator();
  Bucketing bucketing = NO_KEY;
  List<String> constants = List.of();
  long memory = 64 << 20;

  Tiering(Path directory) throws IOException {
    this(
        directory,
        Map.of("type", "hadoop", "warehouse", "file://" + directory),
        Addressing.CATALOG);
  }

  Tiering(Path directory, Map<String, String> options, Addressing addressing) throws IOException {
    this.directory = directory;
    lake =
        ServiceLoader.load(LakeTieringFactory.class)
            .findFirst()
            .orElseThrow()
            .open(options, addressing);
  }

  LakeTable draft(
      TableAddress address,
      RowType type,
      List<String> key,
      List<String> partitionBy,
      Map<String, String> options)
      throws IOException {
    return lake.openDraft(
        lake.draft(address, new TableDefinition(type, key, partitionBy, bucketing, options)));
  }

  LakeTable create(
      RowType type, List<String> key, List<String> partitionBy, Map<String, String> options)
      throws IOException {
    commit(draft(ADDRESS, type, key, partitionBy, options));
    return load();
  }

  LakeTable load() throws IOException {
    return lake.load(ADDRESS).orElseThrow();
  }

  /** The table as another engine sees it. */
  Table outside() {
    return Outside.load(directory.resolve("db/t"));
  }

  LakeWriter writer(LakeTable table, RowType type, int bucket) throws IOException {
    return table.newWriter(
        new WriteContext(
            type, constants, bucketing, bucket, allocator, () -> memory, directory.resolve("tmp")));
  }

  /** Writes batches of 50 and single rows in turns. */
  byte[] write(LakeTable table, RowType type, int bucket, List<Change> changes) throws IOException {
    try (LakeWriter writer = writer(table, type, bucket);
        RowBatcher batch = new RowBatcher(type, allocator)) {
      for (int i = 0; i < changes.size(); i++) {
        Change change = changes.get(i);
        if (i % 100 < 50) {
          writer.write(change.type(), change.row());
        } else {
          batch.add(change.type(), change.row());
          if (i % 100 == 99 || i == changes.size() - 1) {
            ((RecordBatchWriter) writer).write(batch.batch());
            batch.clear();
          }
        }
      }
      return writer.finish();
    }
  }

  byte[] insert(LakeTable table, RowType type, List<GenericRow> rows) throws IOException {
    return write(
        table, type, 0, rows.stream().map(row -> new Change(ChangeType.INSERT, row)).toList());
  }

  static long commit(LakeTable table, byte[]... results) throws IOException {
    return table.commit(new Commit(USER, Map.of(), List.of(results), false, history -> {}));
  }

  List<Path> dataFiles() throws IOException {
    try (Stream<Path> files = Files.walk(directory)) {
      return files.filter(file -> file.toString().matches(".*\\.(parquet|puffin)")).toList();
    }
  }

  /** Fails if a writer has leaked Arrow memory. */
  @Override
  public void close() throws IOException {
    try (allocator) {
      lake.close();
    }
  }
}
