package io.flusstiering.e2e.lifecycle;

import static org.assertj.core.api.Assertions.assertThat;

import io.flusstiering.e2e.harness.LogLines;
import io.flusstiering.e2e.harness.Rounds;
import io.flusstiering.e2e.harness.TestLake;
import io.flusstiering.e2e.harness.TestTable;
import io.flusstiering.round.ResyncMode;
import io.flusstiering.testing.Pairs;
import java.time.Year;
import java.time.ZoneOffset;
import java.util.Map;
import org.apache.fluss.metadata.PartitionSpec;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DroppedPartitionTest {
  @ParameterizedTest
  @CsvSource({"PAIMON, true", "PAIMON, false", "ICEBERG, true", "ICEBERG, false"})
  void partitionThatMayLackRowsIsNamed(TestLake lake, boolean isService) {
    try (TestTable table =
            createTable(lake, Map.of("table.datalake.enabled", String.valueOf(isService)));
        Rounds rounds = Sources.startJob(table)) {
      table.write(0, 10, "complete");
      table.write(10, 20, "behind");
      rounds.catchUp();
      dropPartition(table, "complete");
      table.write(20, 25, "behind");
      int logStart = LogLines.mark();
      assertThat(rounds.plan().round()).isNotNull();
      assertThat(rounds.getStatus().error()).isNull();

      dropPartition(table, "behind");
      assertThat(rounds.getStatus().error()).contains("partition behind", "bucket 0 at 10");
      table.write(30, 40, "next");
      rounds.catchUp();

      assertThat(LogLines.since(logStart))
          .filteredOn(line -> line.contains("has dropped"))
          .singleElement()
          .asString()
          .contains("WARN", "partition behind", "bucket 0 at 10 of 15");
      assertThat(rounds.getStatus().error())
          .contains("partition behind", "bucket 0 at 10 of 15", "--accept-gap");
      rounds.resync(ResyncMode.ACCEPT_GAP);
      assertThat(rounds.getStatus().error()).isNull();
    }
  }

  @ParameterizedTest
  @CsvSource({"PAIMON, true", "PAIMON, false", "ICEBERG, true", "ICEBERG, false"})
  void oldRowsOfRecreatedPartitionAreNoDifference(TestLake lake, boolean isService) {
    try (TestTable table =
            createTable(lake, Map.of("table.datalake.enabled", String.valueOf(isService)));
        Rounds rounds = Sources.startJob(table)) {
      table.write(0, 10, "p");
      table.write(0, 1, "other");
      rounds.catchUp();
      dropPartition(table, "p");
      table.write(1, 2, "other");
      rounds.catchUp();
      table
          .cluster()
          .connection()
          .getAdmin()
          .createPartition(table.path(), new PartitionSpec(Map.of("name", "p")), false)
          .join();
      table.cluster().closeConnection();
      table.write(10, 15, "p");
      rounds.catchUp();

      assertThat(rounds.read()).hasSize(17);
      assertThat(rounds.assertVerified()).isEqualTo(7);
    }
  }

  @Test
  void partitionNearRetentionIsTieredFirst() {
    Map<String, String> retention =
        Pairs.parse(
            "table.auto-partition.enabled=true table.auto-partition.time-unit=YEAR table.auto-partition.num-retention=1 table.auto-partition.time-zone=UTC");
    String year = Year.now(ZoneOffset.UTC).toString();
    String expiringYear = Year.now(ZoneOffset.UTC).minusYears(1).toString();
    try (TestTable table = createTable(TestLake.PAIMON, retention);
        Rounds rounds = Rounds.service(table, Map.of("round.max-rows", "120"))) {
      table.write(0, 1_000, year);
      table.write(0, 100, expiringYear);

      rounds.run(rounds.plan());

      assertThat(rounds.read())
          .hasSize(120)
          .filteredOn(row -> row.contains(expiringYear))
          .hasSize(100);
    }
  }

  private static TestTable createTable(TestLake lake, Map<String, String> properties) {
    return TestTable.create(
        lake.cluster(),
        TestTable.describe(lake.cluster(), TestTable.idAndName().build(), properties)
            .distributedBy(1)
            .partitionedBy("name")
            .build());
  }

  private static void dropPartition(TestTable table, String name) {
    table
        .cluster()
        .connection()
        .getAdmin()
        .dropPartition(table.path(), new PartitionSpec(Map.of("name", name)), false)
        .join();
  }
}
