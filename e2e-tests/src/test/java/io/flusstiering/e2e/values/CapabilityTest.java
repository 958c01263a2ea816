package io.flusstiering.e2e.values;

import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;

import io.flusstiering.CommitReport;
import io.flusstiering.FlussTiering;
import io.flusstiering.e2e.harness.RunningJob;
import io.flusstiering.e2e.harness.TestLake;
import io.flusstiering.e2e.harness.TestTable;
import io.flusstiering.playground.Await;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** A factory's declaration alone decides the write path. */
class CapabilityTest {
  private TestTable table;
  private Map<Integer, Integer> rowsOfEachBucket;

  @BeforeEach
  void fill() throws Exception {
    CountingLake.reset();
    table =
        Tables.create(
            TestLake.PAIMON,
            Tables.describe(TestLake.PAIMON, Tables.idAndName(false), "").distributedBy(3, "id"));
    table.write(0, 300, "a");
    rowsOfEachBucket =
        FlussLog.of(table).changes().stream()
            .collect(toMap(FlussLog.Change::bucket, change -> 1, Integer::sum));
  }

  @AfterEach
  void drop() {
    table.close();
  }

  @Test
  void everyBucketComesInBatchesIfTheFactoryDeclaresIt() {
    CommitReport report = firstReport("declaring");

    assertThat(CountingLake.IN_BATCHES).hasSize(3).isEqualTo(rowsOfEachBucket);
    assertThat(CountingLake.AS_ROWS).isEmpty();
    assertThat(report.writePath()).isEqualTo("batch");
  }

  @Test
  void everyBucketComesAsRowsIfItDoesNot() {
    CommitReport report = firstReport("silent");

    assertThat(CountingLake.AS_ROWS).hasSize(3).isEqualTo(rowsOfEachBucket);
    assertThat(CountingLake.IN_BATCHES).isEmpty();
    assertThat(report.writePath()).isEqualTo("row");
    assertThat(report.fallbackReason()).contains("silent takes no batches");
  }

  @Test
  void aFactoryThatSaysYesButGivesARowWriterIsNamed() {
    try (RunningJob job = start("declaring", "rows")) {
      assertThat(job.awaitLog("is not a RecordBatchWriter"))
          .contains(table.path().toString(), CountingLake.Declaring.class.getName());
    }
    assertThat(CountingLake.AS_ROWS).isEmpty();
    assertThat(CountingLake.HISTORY).isEmpty();
  }

  private CommitReport firstReport(String format) {
    try (RunningJob job = start(format, "batches")) {
      Await.until(() -> !job.reports().isEmpty(), TestTable.PATIENCE, () -> "a report");
      return job.reports().get(0);
    }
  }

  private RunningJob start(String format, String writer) {
    return RunningJob.start(
        FlussTiering.mirror(table.path().toString())
            .bootstrapServers(table.cluster().bootstrapServers())
            .lake(format, Map.of("writer", writer)));
  }
}
