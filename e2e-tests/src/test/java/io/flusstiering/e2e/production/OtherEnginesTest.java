package io.flusstiering.e2e.production;

import static org.assertj.core.api.Assertions.assertThat;

import io.flusstiering.e2e.harness.Rounds;
import io.flusstiering.e2e.harness.TestLake;
import io.flusstiering.e2e.harness.TestTable;
import io.flusstiering.playground.ClassPath;
import io.flusstiering.playground.JavaProcess;
import io.flusstiering.testing.RandomData;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.fluss.metadata.Schema;
import org.apache.fluss.row.GenericRow;
import org.apache.fluss.types.DataField;
import org.apache.fluss.types.DataTypes;
import org.apache.fluss.types.RowType;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Engines that share no code with ours use our Iceberg tables. */
@Tag("production")
class OtherEnginesTest {
  private final Path path = TestLake.scratch("engines").resolve("table");
  private final Map<String, String> options =
      Site.job(Site.TIERING, "iceberg", Map.of(), "path", "file://" + path);

  @ParameterizedTest
  @CsvSource({"false, 2", "true, 2", "true, 3"})
  void pyIcebergReadsEveryTypeAfterUpdatesAndDeletes(boolean keyed, String formatVersion) {
    List<DataField> columns = new ArrayList<>(RandomData.everyType().getFields());
    // PyIceberg turns a null list of structs into an empty one.
    columns.removeIf(column -> column.getName().equals("c_rows"));
    columns.add(0, new DataField("id", DataTypes.BIGINT().copy(false)));
    RowType type = new RowType(columns);
    Schema.Builder schema = Schema.newBuilder().fromRowType(type);
    RandomData random = new RandomData(7);
    options.put("target.option.format-version", formatVersion);
    try (TestTable table = Site.untiered((keyed ? schema.primaryKey("id") : schema).build());
        Rounds mirror = Rounds.mirror(table, TestLake.ICEBERG, options)) {
      for (long round = 0; round < 3; round++) {
        List<GenericRow> rows = random.rows(type, 20);
        for (int i = 0; i < rows.size(); i++) {
          rows.get(i).setField(0, round * 15 + i);
        }
        table.write(rows);
        if (keyed) {
          rows.get(0).setField(0, round);
          table.delete(rows.subList(0, 1));
        }
        mirror.catchUp();
      }

      List<Map<String, String>> snapshots = TestLake.ICEBERG.snapshots(path);
      assertThat(snapshots.stream().anyMatch(s -> s.containsKey("added-position-deletes")))
          .isEqualTo(keyed);
      PyIceberg.assertReads(table, path.toString(), Map.of());
    }
  }

  @Test
  void sparkReadsAndAppendsToAPathTableAndWeGoOn() {
    ClassPath spark =
        ClassPath.withDependencies("org.apache.spark:spark-sql_2.13:4.0.1")
            .plus(ClassPath.jars("org.apache.iceberg:iceberg-spark-runtime-4.0_2.13:1.12.0"));
    try (TestTable table = Site.untiered(TestTable.idAndName().build());
        Rounds mirror = Rounds.mirror(table, TestLake.ICEBERG, options)) {
      table.write(0, 100, "before");
      mirror.catchUp();

      List<String> args = List.of(path.toString(), TestLake.scratch("spark").toString());
      try (JavaProcess append = Guests.start("SparkAppend", spark, args)) {
        assertThat(Guests.rows(append))
            .containsExactlyInAnyOrderElementsOf(
                table.expected().stream().map(row -> row.get(0) + " " + row.get(1)).toList());
      }
      table.write(100, 200, "after");
      mirror.catchUp();

      List<List<Object>> expected = new ArrayList<>(table.expected());
      expected.add(List.of(-1L, "spark"));
      TestTable.assertSameRows(TestLake.ICEBERG.read(path, table.columns()), expected);
    }
  }
}
