package io.flusstiering.e2e.merge;

import io.flusstiering.e2e.harness.TestLake;
import io.flusstiering.e2e.harness.TestTable;
import io.flusstiering.iceberg.IcebergTieringFactory;
import io.flusstiering.lake.Bucketing;
import io.flusstiering.lake.Commit;
import io.flusstiering.lake.Lake;
import io.flusstiering.lake.LakeTable;
import io.flusstiering.lake.LakeTieringFactory;
import io.flusstiering.lake.LakeWriter;
import io.flusstiering.lake.TableAddress;
import io.flusstiering.lake.TableUpkeep;
import io.flusstiering.lake.WriteContext;
import io.flusstiering.merge.Merging;
import io.flusstiering.paimon.PaimonTieringFactory;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.fluss.types.RowType;

/** Stages and commits changes as a job does, and keeps what a job keeps between commits. */
final class MergingJob implements AutoCloseable {
  private static final long MEMORY = 16 << 20;

  private final TableAddress address;
  private final String user;
  private final Path temp;
  private final Lake lake;
  private final Merging merging;

  MergingJob(TestLake format, TableAddress address, String user, Path temp) throws IOException {
    this.address = address;
    this.user = user;
    this.temp = Files.createDirectories(temp);
    LakeTieringFactory factory =
        format == TestLake.PAIMON ? new PaimonTieringFactory() : new IcebergTieringFactory();
    lake = factory.open(Map.of(), LakeTieringFactory.Addressing.PATH);
    merging = new Merging(temp, MEMORY);
  }

  Lake lake() {
    return lake;
  }

  LakeTable load() throws IOException {
    return merging.of(loadUnmerged(), "test", () -> lake.load(address));
  }

  LakeTable loadUnmerged() throws IOException {
    return lake.load(address).orElseThrow();
  }

  long commit(Change... changes) throws IOException {
    return commit(List.of(changes));
  }

  long commit(List<Change> changes) throws IOException {
    LakeTable table = load();
    return commit(table, stage(table, changes), false);
  }

  long commit(LakeTable table, List<byte[]> staged, boolean overwrite) throws IOException {
    return table.commit(new Commit(user, Map.of(), staged, overwrite, history -> {}));
  }

  /** Starts another writer wherever a change carries other columns than the one before. */
  List<byte[]> stage(LakeTable table, List<Change> changes) throws IOException {
    RowType columns = table.columns();
    List<byte[]> results = new ArrayList<>();
    for (int next = 0; next < changes.size(); ) {
      List<String> absent = absent(columns, changes.get(next));
      try (BufferAllocator allocator = new RootAllocator();
          LakeWriter writer = table.newWriter(context(columns, absent, allocator))) {
        for (; next < changes.size() && absent(columns, changes.get(next)).equals(absent); next++) {
          Change change = changes.get(next);
          Object[] values =
              IntStream.range(0, columns.getFieldCount())
                  .mapToObj(i -> change.carries(i) ? change.values().get(i) : null)
                  .toArray();
          writer.write(change.type(), TestTable.row(values));
        }
        results.add(writer.finish());
      }
    }
    return results;
  }

  boolean compact() throws IOException {
    return load().upkeep().orElseThrow().compact(TableUpkeep.Effort.SETTLE, temp);
  }

  /** Expires all but the current snapshot, if the table's retention allows. */
  int expire() throws IOException {
    LakeTable table = load();
    long current = table.history().iterator().next().id();
    return table.upkeep().orElseThrow().expire(current, Instant.now());
  }

  @Override
  public void close() throws IOException {
    merging.close();
    lake.close();
  }

  private WriteContext context(RowType columns, List<String> absent, BufferAllocator allocator) {
    Bucketing any = new Bucketing(List.of(), 1, "");
    return new WriteContext(
        columns, List.of(), any, 0, allocator, () -> MEMORY, temp, absent, () -> {});
  }

  private static List<String> absent(RowType columns, Change change) {
    return IntStream.range(0, columns.getFieldCount())
        .filter(i -> !change.carries(i))
        .mapToObj(columns.getFieldNames()::get)
        .toList();
  }
}
