package io.flusstiering.upkeep;

import io.flusstiering.e2e.harness.TestLake;
import io.flusstiering.e2e.harness.TestTable;
import io.flusstiering.engine.targets.Lineage;
import io.flusstiering.lake.Bucketing;
import io.flusstiering.lake.Commit;
import io.flusstiering.lake.FileStamp;
import io.flusstiering.lake.Lake;
import io.flusstiering.lake.LakeTable;
import io.flusstiering.lake.LakeTieringFactory;
import io.flusstiering.lake.LakeWriter;
import io.flusstiering.lake.TableAddress;
import io.flusstiering.lake.TableDefinition;
import io.flusstiering.lake.TableUpkeep;
import io.flusstiering.lake.WriteContext;
import io.flusstiering.options.JobOptions;
import io.flusstiering.playground.Warehouse;
import io.flusstiering.round.Target;
import io.flusstiering.round.UpkeepCounts;
import io.flusstiering.testing.Values;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.ServiceLoader;
import java.util.Set;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.fluss.metadata.TablePath;
import org.apache.fluss.record.ChangeType;
import org.apache.fluss.row.GenericRow;
import org.apache.fluss.types.DataTypes;
import org.apache.fluss.types.RowType;

/** Rounds into a lake table of one bucket, with no Fluss and no Flink, and a model of its rows. */
final class LakeRounds implements AutoCloseable {
  static final String USER = "fluss-tiering-mirror-1";
  private static final TableAddress ADDRESS = new TableAddress.InCatalog("db", "t");
  private static final RowType TYPE =
      RowType.builder()
          .field("id", DataTypes.BIGINT().copy(false))
          .field("customer", DataTypes.INT())
          .field("total", DataTypes.DOUBLE())
          .field("note", DataTypes.STRING())
          .build();

  private final JobOptions options;
  private final Lake opened;
  private final Path temp;
  final Path directory;
  private final TestLake lake;
  private final boolean keyed;
  private final Map<Long, GenericRow> model = new LinkedHashMap<>();
  private final Random random = new Random(1);
  private long nextId;
  private Target target;
  private long snapshotId;

  LakeRounds(
      TestLake lake, Path root, boolean keyed, Map<String, String> table, Map<String, String> job)
      throws IOException {
    this.lake = lake;
    this.keyed = keyed;
    Warehouse warehouse = new Warehouse(lake.format(), root.resolve("lake"));
    Map<String, String> all = new HashMap<>(warehouse.prefixedOptions());
    all.putAll(job);
    all.put("fluss.bootstrap.servers", "localhost:9123");
    all.put("tables", "db.t");
    options = new JobOptions(all);
    opened =
        ServiceLoader.load(LakeTieringFactory.class).stream()
            .map(ServiceLoader.Provider::get)
            .filter(factory -> factory.format().equals(lake.format()))
            .findFirst()
            .orElseThrow()
            .open(options.lakeOptions(), LakeTieringFactory.Addressing.CATALOG);
    temp = root;
    directory = warehouse.directoryOf(TablePath.of("db", "t"));
    List<String> key = keyed ? List.of("id") : List.of();
    byte[] draft =
        opened.draft(ADDRESS, new TableDefinition(TYPE, key, List.of(), bucketing(), table));
    target = new Target("db", "t", "", null, 0, draft);
    snapshotId =
        opened.openDraft(draft).commit(new Commit(USER, Map.of(), List.of(), false, h -> {}));
  }

  /** Table options that let all but the newest ten snapshots go. */
  static Map<String, String> shortRetention(TestLake lake) {
    return lake == TestLake.PAIMON
        ? Map.of("snapshot.num-retained.min", "10", "snapshot.num-retained.max", "10")
        : Map.of(
            "history.expire.max-snapshot-age-ms", "0",
            "history.expire.min-snapshots-to-keep", "10");
  }

  LakeTable load() throws IOException {
    return opened.load(ADDRESS).orElseThrow();
  }

  long head() throws IOException {
    return load().history().iterator().next().id();
  }

  /** New rows. In a keyed table every second one updates any of the older keys. */
  List<GenericRow> changes(int count) {
    List<GenericRow> rows = new ArrayList<>();
    for (int i = 0; i < count; i++) {
      long id = keyed && i % 2 == 1 ? random.nextLong(nextId) : nextId++;
      String note = "note " + Long.toHexString(random.nextLong());
      rows.add(TestTable.row(id, random.nextInt(10_000), random.nextInt(100_000) / 100.0, note));
    }
    return rows;
  }

  byte[] write(LakeTable table, Collection<GenericRow> rows) throws IOException {
    try (BufferAllocator allocator = new RootAllocator();
        LakeWriter writer =
            table.newWriter(
                new WriteContext(
                    TYPE, List.of(), bucketing(), 0, allocator, () -> 1L << 28, temp))) {
      for (GenericRow row : rows) {
        writer.write(keyed ? ChangeType.UPDATE_AFTER : ChangeType.APPEND_ONLY, row);
      }
      return writer.finish();
    }
  }

  /** Returns the nanoseconds that the commit took, with the loading of the table for it. */
  long round(Collection<GenericRow> rows) throws IOException {
    LakeTable table = load();
    target = Lineage.createTarget("db", "t", table);
    byte[] files = write(table.writingFor(USER), rows);
    long start = System.nanoTime();
    snapshotId = commit(USER, target.head(), files, List.of());
    long nanos = System.nanoTime() - start;
    rows.forEach(row -> model.put(row.getLong(0), row));
    return nanos;
  }

  long commit(String user, Long head, byte[] files, List<GenericRow> rows) throws IOException {
    rows.forEach(row -> model.put(row.getLong(0), row));
    Commit.Fence fence = FileStamp.of("", user, head).fence();
    return load().commit(new Commit(user, Map.of(), List.of(files), false, fence));
  }

  /** Runs a pass of upkeep on this thread. */
  UpkeepCounts upkeep(TableUpkeep.Policy ofFluss, TableUpkeep.Effort effort, boolean cleans) {
    return new Chores(options, this::find, Throwable::toString, temp)
        .run(
            new Chores.Order(target, ofFluss, snapshotId, Set.of(), effort, cleans, Instant.EPOCH),
            () -> {});
  }

  Upkeep newUpkeep() {
    return new Upkeep(options, this::find, Throwable::toString, temp);
  }

  void tell(Upkeep upkeep) {
    upkeep.committed(target, USER, snapshotId, null, List.of());
  }

  Target target() {
    return target;
  }

  Collection<GenericRow> rows() {
    return model.values();
  }

  void assertEqualsModel() {
    TestTable.assertSameRows(
        lake.read(directory, TYPE.getFieldNames()),
        rows().stream().map(row -> Values.of(TYPE, row)).toList());
  }

  @Override
  public void close() throws IOException {
    opened.close();
  }

  private Optional<LakeTable> find(String database, String name) throws IOException {
    return opened.load(new TableAddress.InCatalog(database, name));
  }

  private static Bucketing bucketing() {
    return new Bucketing(List.of(), 1, "");
  }
}
