package io.flusstiering.e2e.values;

import static io.flusstiering.e2e.harness.TestLake.ICEBERG;
import static io.flusstiering.e2e.harness.TestLake.PAIMON;
import static io.flusstiering.e2e.harness.TestTable.row;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.flusstiering.e2e.harness.IcebergDirectory;
import io.flusstiering.e2e.harness.PaimonDirectory;
import io.flusstiering.e2e.harness.Rounds;
import io.flusstiering.e2e.harness.TestTable;
import io.flusstiering.playground.ClassPath;
import io.flusstiering.playground.Directories;
import io.flusstiering.playground.Warehouse;
import io.flusstiering.round.Plan;
import io.flusstiering.round.Receipt;
import io.flusstiering.round.Slice;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;
import org.apache.fluss.lake.lakestorage.LakeCatalog;
import org.apache.fluss.metadata.Schema;
import org.apache.fluss.metadata.TableChange;
import org.apache.fluss.metadata.TableDescriptor;
import org.apache.fluss.metadata.TablePath;
import org.apache.fluss.security.acl.FlussPrincipal;
import org.apache.fluss.types.DataTypes;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.hadoop.HadoopTables;
import org.apache.paimon.manifest.ManifestEntry;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Lake tables as Fluss 1.0 makes them, fed from the 0.9.1 server. */
class FlussOneTest {
  private record Creating(TableDescriptor getExpectedTable) implements LakeCatalog.Context {
    @Override
    public boolean isCreatingFlussTable() {
      return true;
    }

    @Override
    public FlussPrincipal getFlussPrincipal() {
      return FlussPrincipal.ANONYMOUS;
    }

    @Override
    public TableDescriptor getCurrentTable() {
      return getExpectedTable;
    }
  }

  @ParameterizedTest
  @CsvSource({"false, false", "false, true", "true, true"})
  void paimonTableWithoutSystemColumns(boolean keyed, boolean bucketKey) throws Exception {
    var descriptor =
        Tables.describe(PAIMON, Tables.idAndName(keyed), "")
            .distributedBy(2, bucketKey ? List.of("id") : List.of());
    try (TestTable table = Tables.create(PAIMON, descriptor);
        Rounds rounds = Rounds.service(table)) {
      remake(table, table.info().toTableDescriptor());

      writeTwoRounds(table, rounds);
      assertThat(PaimonDirectory.open(rounds.directory()).rowType().getFieldNames())
          .containsExactly("id", "name");
    }
  }

  /** No Iceberg plugin of Fluss 1.0 is at hand, so this table is made to its layout. */
  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void icebergTableWithoutSystemColumns(boolean keyed) {
    try (TestTable table = Tables.create(ICEBERG, Tables.idAndName(keyed), "");
        Rounds rounds = Rounds.service(table)) {
      var old = IcebergDirectory.open(rounds.directory());
      var schema =
          new org.apache.iceberg.Schema(
              old.schema().columns().subList(0, 2), old.schema().identifierFieldIds());
      PartitionSpec spec =
          keyed
              ? PartitionSpec.builderFor(schema).bucket("id", 2).build()
              : PartitionSpec.unpartitioned();
      Directories.delete(rounds.directory());
      new HadoopTables().create(schema, spec, old.properties(), rounds.directory().toString());

      writeTwoRounds(table, rounds);
      assertThat(IcebergDirectory.open(rounds.directory()).schema().columns()).hasSize(2);
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void anOlderPartitionKeepsItsBucketCount(boolean keyed) throws Exception {
    var descriptor =
        Tables.describe(PAIMON, withDay(keyed), "").partitionedBy("day").distributedBy(2, "id");
    try (TestTable table = Tables.create(PAIMON, descriptor);
        Rounds rounds = Rounds.service(table)) {
      remake(table, table.info().toTableDescriptor());
      writeDays(table, "a", "monday");
      rounds.catchUp();
      try (LakeCatalog catalog = catalog()) {
        catalog.alterTable(
            table.path(),
            List.of(TableChange.modifyBucketCount(5)),
            new Creating(table.info().toTableDescriptor()));
      }
      writeDays(table, "b", "monday");

      rounds.catchUpAndCompare();
      var lake = PaimonDirectory.open(rounds.directory());
      assertThat(lake.schema().numBuckets()).isEqualTo(5);
      assertThat(lake.store().newScan().plan().files())
          .map(ManifestEntry::totalBuckets)
          .containsOnly(2);
    }
  }

  /** A table without partitions stands in for the one partition whose rows belong to many. */
  @Test
  void rowsOfTheHistoricalPartitionGoToTheirOwn() throws Exception {
    var descriptor = Tables.describe(PAIMON, withDay(true), "").distributedBy(2, "id");
    try (TestTable table = Tables.create(PAIMON, descriptor);
        Rounds rounds = Rounds.service(table)) {
      remake(table, descriptor.partitionedBy("day").build());
      for (String name : List.of("a", "b")) {
        writeDays(table, name, "monday", "tuesday");
        Plan plan = rounds.plan();
        List<Slice> historical =
            plan.slices().stream()
                .map(s -> new Slice(s.bucket(), s.bucketCount(), false, null, s.start(), s.stop()))
                .toList();
        rounds.run(new Plan(plan.round(), historical, true, false, plan.freshness()));
      }

      table.assertLakeEqualsModel();
      assertThat(PAIMON.dataFiles(rounds.directory()))
          .map(file -> rounds.directory().relativize(file.getParent()).toString())
          .containsOnly(
              "day=monday/bucket-0",
              "day=monday/bucket-1",
              "day=tuesday/bucket-0",
              "day=tuesday/bucket-1");
    }
  }

  @Test
  void customLakeName() throws Exception {
    try (TestTable table = TestTable.keyed(PAIMON.cluster(), Map.of());
        Rounds rounds = Rounds.service(table)) {
      TablePath custom = TablePath.of("archive", "kept_" + table.path().getTableName());
      TableDescriptor descriptor = table.info().toTableDescriptor();
      try (LakeCatalog catalog = catalog()) {
        catalog.createTable(custom, descriptor, new Creating(descriptor));
      }
      nameLakeTable(table, custom);
      for (String name : List.of("a", "b")) {
        table.write(0, 10, name);
        assertThat(rounds.catchUp()).map(Receipt::target).containsExactly(custom.toString());
      }

      table.assertLakeEqualsModel(PAIMON, Warehouse.of(PAIMON.cluster()).directoryOf(custom));
      assertThat(rounds.read()).isEmpty();
    }
  }

  /** The 0.9.1 server does not know these options, but hands out whatever ZooKeeper holds. */
  private static void nameLakeTable(TestTable table, TablePath name) throws Exception {
    String node =
        "/fluss/metadata/databases/%s/tables/%s"
            .formatted(TestTable.DATABASE, table.path().getTableName());
    String options =
        "\"table.datalake.database-name\":\"%s\",\"table.datalake.table-name\":\"%s\","
            .formatted(name.getDatabaseName(), name.getTableName());
    String shaded = "org.apache.fluss.shaded.zookeeper3.org.apache.zookeeper.";
    ClassLoader server =
        OldPaimon.loader(ClassPath.flussServer(), ClassLoader.getPlatformClassLoader());
    Class<?> type = server.loadClass(shaded + "ZooKeeper");
    try (AutoCloseable client =
        (AutoCloseable)
            type.getConstructor(String.class, int.class, server.loadClass(shaded + "Watcher"))
                .newInstance(table.cluster().zooKeeperAddress(), 60_000, null)) {
      Object json =
          type.getMethod(
                  "getData", String.class, boolean.class, server.loadClass(shaded + "data.Stat"))
              .invoke(client, node, false, null);
      String changed =
          new String((byte[]) json, UTF_8).replaceFirst("\"properties\":\\{", "$0" + options);
      type.getMethod("setData", String.class, byte[].class, int.class)
          .invoke(client, node, changed.getBytes(UTF_8), -1);
    }
  }

  private static void writeTwoRounds(TestTable table, Rounds rounds) {
    table.write(0, 20, "a");
    rounds.catchUpAndCompare();
    table.write(10, 30, "b");
    rounds.catchUpAndCompare();
  }

  private static void writeDays(TestTable table, String name, String... days) {
    table.write(
        LongStream.range(0, 40)
            .mapToObj(id -> row(id, name, days[(int) id % days.length]))
            .toList());
  }

  private static Schema withDay(boolean keyed) {
    Schema.Builder schema = TestTable.idAndName().column("day", DataTypes.STRING());
    return (keyed ? schema.primaryKey("id", "day") : schema).build();
  }

  private static void remake(TestTable table, TableDescriptor as) throws Exception {
    Directories.delete(table.lakeDirectory());
    try (LakeCatalog catalog = catalog()) {
      catalog.createTable(table.path(), as, new Creating(as));
    }
  }

  private static LakeCatalog catalog() throws ReflectiveOperationException {
    return FlussOnePlugin.storage().createLakeCatalog();
  }
}
