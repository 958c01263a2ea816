package io.flusstiering.e2e.values;

import static io.flusstiering.e2e.harness.TestTable.assertSameRows;
import static io.flusstiering.e2e.harness.TestTable.row;
import static org.assertj.core.api.Assertions.assertThat;

import io.flusstiering.e2e.harness.Rounds;
import io.flusstiering.e2e.harness.TestLake;
import io.flusstiering.e2e.harness.TestTable;
import io.flusstiering.round.Plan;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.apache.fluss.metadata.AggFunctions;
import org.apache.fluss.metadata.Schema;
import org.apache.fluss.metadata.TableDescriptor;
import org.apache.fluss.types.DataTypes;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Change kinds, merge engines, and rounds that end in awkward places. */
@ParameterizedClass
@EnumSource
class ChangesTest {
  @Parameter TestLake lake;

  @ParameterizedTest
  @ValueSource(strings = {"ARROW", "INDEXED", "COMPACTED"})
  void stopOffsetAndStartOffsetInsideABatch(String format) throws Exception {
    try (TestTable table = oneBucket(Tables.idAndName(false), "table.log.format=" + format);
        Rounds rounds = Rounds.service(table, Map.of("round.max-rows", "13"))) {
      table.write(0, 50, "a");
      List<FlussLog.Change> log = FlussLog.of(table).changes();

      for (Plan plan = rounds.plan(); plan.round() != null; plan = rounds.plan()) {
        rounds.run(plan);
        int stop = (int) plan.slices().get(0).stop();
        assertSameRows(rounds.read(), table.expected().subList(0, stop));
      }

      assertThat(lake.snapshots(rounds.directory())).hasSize(4);
      assertThat(log.stream().map(FlussLog.Change::timestamp).distinct()).hasSizeLessThan(50);
      assertSameRows(
          rounds.read(List.of("id", "__offset", "__timestamp")),
          log.stream()
              .map(c -> List.of(c.row().get(0), c.offset(), Instant.ofEpochMilli(c.timestamp())))
              .toList());
    }
  }

  @Test
  void batchesLargerThanAFetch() {
    try (TestTable table = oneBucket(Tables.idAndName(false), "");
        Rounds rounds =
            Rounds.service(
                table, Map.of("fluss.client.scanner.log.fetch.max-bytes-for-bucket", "100b"))) {
      table.write(0, 500, "a");
      table.write(row(0L, "x".repeat(1_500_000)));
      table.write(0, 500, "b");

      rounds.catchUpAndCompare();
    }
  }

  @Test
  void walImageLeavesOneRow() {
    try (TestTable table = oneBucket(Tables.idAndName(true), "table.changelog.image=WAL");
        Rounds rounds = Rounds.service(table)) {
      table.write(row(1L, "a"));
      rounds.catchUp();
      table.write(row(1L, "b"));
      rounds.catchUp();

      assertThat(rounds.read()).containsExactly(List.of(1L, "b"));
    }
  }

  @Test
  void firstRowTwiceEndsAtTheLogEnd() {
    try (TestTable table = oneBucket(Tables.idAndName(true), "table.merge-engine=first_row");
        Rounds rounds = Rounds.service(table)) {
      for (String name : List.of("first", "second", "third")) {
        table.write(row(1L, name));
        assertThat(rounds.catchUp()).hasSize(1);
      }

      assertThat(rounds.read()).containsExactly(List.of(1L, "first"));
      assertThat(lake.cluster().tieredOffsets(table.path()))
          .isEqualTo(table.endOffsets())
          .isEqualTo(3);
    }
  }

  @Test
  void deleteOfAnAbsentKeyEndsAtTheLogEnd() {
    try (TestTable table = oneBucket(Tables.idAndName(true), "");
        Rounds rounds = Rounds.service(table)) {
      table.delete(1);
      rounds.catchUpAndCompare();
      table.write(row(2L, "a"));
      table.delete(1);
      rounds.catchUpAndCompare();

      assertThat(lake.cluster().tieredOffsets(table.path()))
          .isEqualTo(table.endOffsets())
          .isEqualTo(3);
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "",
        "table.log.format=COMPACTED",
        "paimon.file.format=orc iceberg.write.format.default=orc",
        "paimon.deletion-vectors.enabled=true iceberg.format-version=3"
      })
  void roundCutBetweenAnUpdatesBeforeAndAfterImage(String properties) {
    try (TestTable table = oneBucket(Tables.idAndName(true), properties);
        Rounds rounds = Rounds.service(table, Map.of("round.max-rows", "1"))) {
      table.write(row(1L, "a"), row(1L, "b"));

      for (String name : List.of("a", "a", "b")) {
        rounds.run(rounds.plan());
        assertThat(rounds.read()).containsExactly(List.of(1L, name));
      }
      assertThat(rounds.plan().round()).isNull();
    }
  }

  @Test
  void versionedKeepsTheHighestVersion() {
    try (TestTable table =
            oneBucket(
                numbers().column("b", DataTypes.BIGINT()).build(),
                "table.merge-engine=versioned table.merge-engine.versioned.ver-column=a");
        Rounds rounds = Rounds.service(table)) {
      for (long version : new long[] {2, 5, 3}) {
        table.write(row(1L, version, 10 * version));
        rounds.catchUp();
      }

      assertThat(rounds.read()).containsExactly(List.of(1L, 5L, 50L));
    }
  }

  @Test
  void aggregationIsNotAppliedTwice() {
    Schema schema = numbers().column("b", DataTypes.BIGINT(), AggFunctions.SUM()).build();
    try (TestTable table = oneBucket(schema, "table.merge-engine=aggregation");
        Rounds rounds = Rounds.service(table)) {
      for (long amount = 1; amount <= 3; amount++) {
        table.write(row(1L, amount, amount), row(1L, amount, 10L));
        rounds.catchUp();
      }

      assertThat(rounds.read()).containsExactly(List.of(1L, 3L, 36L));
    }
  }

  @Test
  void partialUpdatesAndPartialDeletes() {
    try (TestTable table = oneBucket(numbers().column("b", DataTypes.BIGINT()).build(), "");
        Rounds rounds = Rounds.service(table)) {
      var onlyB =
          lake.cluster()
              .connection()
              .getTable(table.path())
              .newUpsert()
              .partialUpdate("id", "b")
              .createWriter();
      table.write(row(1L, 1L, 1L), row(2L, 2L, 2L));
      rounds.catchUp();
      onlyB.upsert(row(1L, null, 7L)).join();
      onlyB.delete(row(2L, null, null)).join();
      rounds.catchUp();

      assertSameRows(rounds.read(), List.of(List.of(1L, 1L, 7L), Arrays.asList(2L, 2L, null)));
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"allow", "ignore", "disable"})
  void deleteBehaviours(String behaviour) {
    try (TestTable table = oneBucket(Tables.idAndName(true), "table.delete.behavior=" + behaviour);
        Rounds rounds = Rounds.service(table)) {
      table.write(row(1L, "a"));
      rounds.catchUp();
      boolean refused =
          lake.cluster()
              .connection()
              .getTable(table.path())
              .newUpsert()
              .createWriter()
              .delete(row(1L, null))
              .handle((done, failure) -> failure != null)
              .join();
      rounds.catchUp();

      assertThat(refused).isEqualTo(behaviour.equals("disable"));
      assertThat(rounds.read()).hasSize(behaviour.equals("allow") ? 0 : 1);
      assertThat(lake.cluster().tieredOffsets(table.path())).isEqualTo(table.endOffsets());
    }
  }

  private static Schema.Builder numbers() {
    return Schema.newBuilder()
        .column("id", DataTypes.BIGINT())
        .column("a", DataTypes.BIGINT())
        .primaryKey("id");
  }

  private TestTable oneBucket(Schema schema, String properties) {
    TableDescriptor.Builder table = Tables.describe(lake, schema, properties).distributedBy(1);
    return Tables.create(lake, table);
  }
}
