package io.flusstiering.e2e.values;

import static io.flusstiering.e2e.harness.TestTable.assertSameRows;
import static io.flusstiering.e2e.harness.TestTable.row;
import static org.assertj.core.api.Assertions.assertThat;

import io.flusstiering.e2e.harness.IcebergDirectory;
import io.flusstiering.e2e.harness.LakeValues;
import io.flusstiering.e2e.harness.PaimonDirectory;
import io.flusstiering.e2e.harness.Rounds;
import io.flusstiering.e2e.harness.TestLake;
import io.flusstiering.e2e.harness.TestTable;
import io.flusstiering.playground.Await;
import io.flusstiering.round.Plan;
import io.flusstiering.round.Written;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.fluss.client.admin.Admin;
import org.apache.fluss.metadata.PartitionInfo;
import org.apache.fluss.metadata.PartitionSpec;
import org.apache.fluss.metadata.Schema;
import org.apache.fluss.metadata.TableChange;
import org.apache.fluss.types.DataTypes;
import org.apache.iceberg.types.Types;
import org.apache.paimon.schema.SchemaChange;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Buckets, partitions and columns, and changes to them. */
@ParameterizedClass
@EnumSource
class LayoutTest {
  @Parameter TestLake lake;

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void logInThreeBucketsWithAndWithoutABucketKey(boolean bucketKey) throws Exception {
    var descriptor =
        Tables.describe(lake, Tables.idAndName(false), "")
            .distributedBy(3, bucketKey ? List.of("id") : List.of());
    try (TestTable table = Tables.create(lake, descriptor);
        Rounds rounds = Rounds.service(table)) {
      // Without a key, each write goes to a bucket at random.
      for (long id = 0; id < 100; id += 5) {
        table.write(id, id + 5, "a");
      }
      rounds.catchUpAndCompare();

      List<FlussLog.Change> log = FlussLog.of(table).changes();
      assertSameRows(
          rounds.read(List.of("id", "__bucket")),
          log.stream().map(change -> List.of(change.row().get(0), change.bucket())).toList());
      String prefix = lake == TestLake.PAIMON ? "bucket-" : bucketKey ? "id_bucket=" : "__bucket=";
      boolean allInZero = lake == TestLake.PAIMON && !bucketKey;
      assertThat(lake.dataFiles(rounds.directory()))
          .map(file -> file.getParent().getFileName().toString())
          .hasSameElementsAs(log.stream().map(c -> prefix + (allInZero ? 0 : c.bucket())).toList());
    }
  }

  @ParameterizedTest
  @CsvSource({"false, false", "false, true", "true, false", "true, true"})
  void addColumnBetweenRoundsAndDuringOne(boolean keyed, boolean systemColumns) {
    try (TestTable table =
            Tables.create(
                lake, Tables.idAndName(keyed), "table.datalake.enabled=" + systemColumns);
        Rounds rounds = Rounds.of(table, Map.of())) {
      table.write(0, 10, "tiered");
      rounds.catchUp();
      table.write(5, 15, "waiting");
      addColumn(table, rounds.directory(), "between");
      table.write(row(1L, "a", "b"), row(20L, "a", "b"));

      Plan plan = rounds.plan();
      addColumn(table, rounds.directory(), "before_the_files");
      table.write(row(2L, "a", "b", "c"), row(21L, "a", "b", "c"));
      List<Written> files = rounds.write(plan, rows -> {});
      addColumn(table, rounds.directory(), "before_the_commit");
      table.write(row(3L, "a", "b", "c", "d"), row(22L, "a", "b", "c", "d"));
      rounds.commit(plan, files);

      rounds.catchUpAndCompare();
      assertThat(lakeColumns(rounds.directory())).hasSize(systemColumns ? 8 : 5);
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void anotherEngineAddsANullableColumn(boolean keyed) throws Exception {
    try (TestTable table = Tables.create(lake, Tables.idAndName(keyed), "");
        Rounds rounds = Rounds.service(table)) {
      table.write(0, 10, "a");
      rounds.catchUp();
      if (lake == TestLake.PAIMON) {
        PaimonDirectory.open(rounds.directory())
            .schemaManager()
            .commitChanges(
                SchemaChange.addColumn(
                    "theirs",
                    org.apache.paimon.types.DataTypes.STRING(),
                    null,
                    SchemaChange.Move.first("theirs")));
      } else {
        IcebergDirectory.open(rounds.directory())
            .updateSchema()
            .addColumn("theirs", Types.StringType.get())
            .moveFirst("theirs")
            .commit();
      }
      table.write(5, 15, "b");

      rounds.catchUpAndCompare();
      assertThat(rounds.read(List.of("theirs"))).map(row -> row.get(0)).containsOnlyNulls();
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void partitionsAddedDroppedAndMadeAgain(boolean keyed) {
    try (TestTable table =
            Tables.create(lake, Tables.describe(lake, byName(keyed), "").partitionedBy("name"));
        Rounds rounds = Rounds.service(table)) {
      assertThat(rounds.catchUp()).isEmpty();
      for (String name : List.of("north", "south")) {
        table.write(0, 10, name);
        rounds.catchUpAndCompare();
      }

      // The lake keeps the rows of a partition that Fluss has dropped.
      admin().dropPartition(table.path(), partition("north"), false).join();
      table.write(5, 15, "south");
      rounds.catchUpAndCompare();

      admin().createPartition(table.path(), partition("north"), false).join();
      // A client that has written to the old partition would go on using its id.
      lake.cluster().closeConnection();
      table.write(5, 15, "north");
      rounds.catchUp();
      TestTable.assertSameRows(rounds.read(), LakeValues.asHeldBy(lake, table.expected()));
      rounds.assertVerified();
      assertThat(lake.cluster().tieredOffsets(table.path())).isEqualTo(table.endOffsets());
    }
  }

  @Test
  void autoPartitionedTable() {
    String properties =
        "table.auto-partition.enabled=true table.auto-partition.time-unit=YEAR"
            + " table.auto-partition.num-precreate=2";
    try (TestTable table =
            Tables.create(
                lake, Tables.describe(lake, byName(true), properties).partitionedBy("name"));
        Rounds rounds = Rounds.service(table)) {
      Await.until(
          () -> admin().listPartitionInfos(table.path()).join().size() == 2,
          TestTable.PATIENCE,
          () -> "Fluss to make the partitions");

      for (PartitionInfo year : admin().listPartitionInfos(table.path()).join()) {
        table.write(0, 10, year.getPartitionName());
        rounds.catchUpAndCompare();
      }
      assertThat(rounds.read()).hasSize(20);
    }
  }

  /** Fluss 0.9.1 cannot alter an Iceberg table, so this does for it what it does for Paimon. */
  private void addColumn(TestTable table, Path dir, String name) {
    if (lake == TestLake.ICEBERG && lakeColumns(dir).contains("__bucket")) {
      table.alter(TableChange.set("table.datalake.enabled", "false"));
      IcebergDirectory.open(dir)
          .updateSchema()
          .addColumn(name, Types.StringType.get())
          .moveBefore(name, "__bucket")
          .commit();
    }
    table.addColumn(name, DataTypes.STRING());
  }

  private List<String> lakeColumns(Path dir) {
    return lake == TestLake.PAIMON
        ? PaimonDirectory.open(dir).rowType().getFieldNames()
        : IcebergDirectory.open(dir).schema().columns().stream().map(c -> c.name()).toList();
  }

  private static Schema byName(boolean keyed) {
    return (keyed ? TestTable.idAndName().primaryKey("id", "name") : TestTable.idAndName()).build();
  }

  private static PartitionSpec partition(String name) {
    return new PartitionSpec(Map.of("name", name));
  }

  private Admin admin() {
    return lake.cluster().connection().getAdmin();
  }
}
