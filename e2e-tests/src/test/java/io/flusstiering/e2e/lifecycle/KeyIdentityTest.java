package io.flusstiering.e2e.lifecycle;

import static io.flusstiering.e2e.harness.TestTable.row;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.flusstiering.e2e.harness.Rounds;
import io.flusstiering.e2e.harness.TestLake;
import io.flusstiering.e2e.harness.TestTable;
import io.flusstiering.round.Plan;
import io.flusstiering.round.Written;
import io.flusstiering.testing.Pairs;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.apache.fluss.metadata.Schema;
import org.apache.fluss.row.BinaryString;
import org.apache.fluss.row.TimestampNtz;
import org.apache.fluss.types.DataTypes;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/**
 * One key is one row, and two keys are two, whatever the column's name or type and whoever else
 * writes.
 */
class KeyIdentityTest {
  @ParameterizedTest
  @CsvSource({"PAIMON, user.id", "ICEBERG, user.id", "PAIMON, a[0]", "ICEBERG, a[0]"})
  void olderRecordLosesWhateverTheKeysName(TestLake lake, String key) {
    Schema schema =
        Schema.newBuilder()
            .column(key, DataTypes.BIGINT())
            .column("version", DataTypes.INT())
            .build();
    try (TestTable table = Sources.create(schema);
        Rounds rounds =
            Rounds.mirror(table, lake, Map.of("primary-key", key, "ordering-column", "version"))) {
      table.write(row(1L, 2));
      rounds.catchUp();
      rounds.restart(Map.of());
      table.write(row(1L, 1));
      rounds.catchUp();
      assertThat(rounds.read()).containsExactly(List.of(1L, 2));
    }
  }

  @ParameterizedTest
  @CsvSource({"PAIMON, 2", "ICEBERG, 2", "ICEBERG, 3"})
  void twoKeyedSourcesGiveOneRowForEachKey(TestLake lake, String formatVersion) {
    try (TestTable first = Sources.create(lake, false, true);
        TestTable second = Sources.create(lake, false, true);
        Rounds one =
            Rounds.mirror(first, lake, Map.of("target.option.format-version", formatVersion));
        Rounds other = Rounds.mirror(second, lake, Sources.shareTarget(one))) {
      first.write(1_000, 1_010, "first");
      one.catchUp();
      first.write(0, 600, "first");
      second.write(300, 600, "second");
      Plan plan = one.plan();
      List<Written> written = one.write(plan, rowCount -> {});
      other.catchUp();
      one.commit(plan, written);

      assertThat(one.read()).hasSize(610).extracting(row -> row.get(0)).doesNotHaveDuplicates();
    }
  }

  @ParameterizedTest
  @EnumSource
  void updateByAnotherEngineDuringRoundLeavesOneRow(TestLake lake) throws Exception {
    try (TestTable table = Sources.create(lake, true, true);
        Rounds rounds = Sources.startJob(table)) {
      table.write(1, 9, "old");
      rounds.catchUp();
      table.write(1, 2, "ours");
      Plan plan = rounds.plan();
      List<Written> written = rounds.write(plan, rowCount -> {});
      rounds.external().update("name", 8, name -> "external");
      rounds.commit(plan, written);

      assertThat(rounds.read()).hasSize(8).extracting(row -> row.get(0)).doesNotHaveDuplicates();
    }
  }

  @ParameterizedTest
  @EnumSource
  void nanosecondKeysStayDistinctOrAreRejected(TestLake lake) {
    Schema schema =
        Schema.newBuilder()
            .column("at", DataTypes.TIMESTAMP(9))
            .column("name", DataTypes.STRING())
            .primaryKey("at")
            .build();
    try (TestTable table = Sources.create(schema);
        Rounds rounds = Rounds.mirror(table, lake, Map.of())) {
      table.write(
          IntStream.range(0, 1_000)
              .mapToObj(i -> row(TimestampNtz.fromMillis(0, 100 * i), "a"))
              .toList());
      if (lake == TestLake.PAIMON) {
        rounds.catchUpAndCompare();
      } else {
        assertThatThrownBy(rounds::catchUp)
            .hasMessageContainingAll("key column 'at'", "microseconds");
        assertThat(rounds.external().exists()).isFalse();
      }
    }
  }

  @ParameterizedTest
  @EnumSource
  void existingTableTakesNanosecondKeysOnlyWhileTheyAreExact(TestLake lake) {
    IntFunction<Schema> schema =
        precision ->
            Schema.newBuilder()
                .column("at", DataTypes.TIMESTAMP(precision))
                .primaryKey("at")
                .build();
    try (TestTable micros = Sources.create(schema.apply(6));
        TestTable nanos = Sources.create(schema.apply(9));
        Rounds creator = Rounds.mirror(micros, lake, Map.of());
        Rounds rounds = Rounds.mirror(nanos, lake, Sources.shareTarget(creator))) {
      creator.catchUp();
      nanos.write(row(TimestampNtz.fromMillis(0, 1_000)));
      rounds.catchUp();
      nanos.write(row(TimestampNtz.fromMillis(0, 1_001)));

      assertThatThrownBy(rounds::catchUp).hasMessageContaining("key column 'at'");
      assertThat(creator.read()).hasSize(1);
    }
  }

  @Test
  void icebergRejectsStringKeysThatAreNotUtf8() {
    Schema schema = Schema.newBuilder().column("id", DataTypes.STRING()).primaryKey("id").build();
    try (TestTable table = Sources.create(schema);
        Rounds rounds = Rounds.mirror(table, TestLake.ICEBERG, Map.of())) {
      table.write(
          row(BinaryString.fromBytes(new byte[] {-1})),
          row(BinaryString.fromBytes(new byte[] {-2})));
      assertThatThrownBy(rounds::catchUp).hasMessageContainingAll("key column 'id'", "UTF-8");
      assertThat(rounds.external().exists()).isFalse();
    }
  }

  @Test
  void keysThatDifferInLetterCaseAreDifferentKeys() {
    Supplier<Schema.Builder> columns =
        () ->
            Schema.newBuilder()
                .column("id", DataTypes.INT().copy(false))
                .column("ID", DataTypes.INT().copy(false));
    try (TestTable lower = Sources.create(columns.get().primaryKey("id").build());
        TestTable upper = Sources.create(columns.get().primaryKey("ID").build());
        Rounds creator = Rounds.mirror(lower, TestLake.PAIMON, Map.of());
        Rounds rounds = Rounds.mirror(upper, TestLake.PAIMON, Sources.shareTarget(creator))) {
      creator.catchUp();
      upper.write(row(1, 1), row(1, 2));
      assertThatThrownBy(rounds::catchUp)
          .hasMessageContaining("The primary key is [ID] in the source, but [id]");
    }
  }

  @Test
  void icebergReadersOfOverwrittenPaimonTableSeeNoDeletedRow() {
    Map<String, String> options =
        Pairs.parse(
            "bounded=true save-mode=overwrite target.option.metadata.iceberg.storage=table-location");
    try (TestTable table = Sources.create(TestTable.idAndName().primaryKey("id").build());
        Rounds rounds = Rounds.mirror(table, TestLake.PAIMON, options)) {
      table.write(1, 3, "a");
      table.delete(2);
      rounds.run(rounds.plan());

      assertThat(rounds.read()).containsExactly(List.of(1L, "a"));
      assertThat(TestLake.ICEBERG.read(rounds.directory(), table.columns()))
          .containsExactly(List.of(1L, "a"));
      assertThat(TestLake.PAIMON.unreferencedFiles(rounds.directory())).isEmpty();
    }
  }
}
