package io.flusstiering.e2e.values;

import static org.assertj.core.api.Assertions.assertThat;

import io.flusstiering.e2e.harness.RunningJob;
import io.flusstiering.e2e.harness.TestLake;
import io.flusstiering.e2e.harness.TestTable;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class ServiceTest {
  @ParameterizedTest
  @EnumSource
  void oneJobTiersLogAndKeyedTables(TestLake lake) {
    try (TestTable log = TestTable.log(lake.cluster(), Map.of());
        TestTable keyed = TestTable.keyed(lake.cluster(), Map.of());
        RunningJob job = RunningJob.service(lake.cluster(), Map.of())) {
      for (String name : List.of("a", "b")) {
        log.write(0, 100, name);
        keyed.write(0, 100, name);
        keyed.delete(3, 4);
        for (TestTable table : List.of(log, keyed)) {
          table.awaitTiered();
          table.assertLakeEqualsModel();
        }
      }

      assertThat(lake.dataFiles(log.lakeDirectory()))
          .isNotEmpty()
          .allMatch(f -> f.toFile().isFile());
      assertThat(lake.unreferencedFiles(log.lakeDirectory())).isEmpty();
      assertThat(lake.snapshots(log.lakeDirectory())).allMatch(s -> s.containsKey("fluss-offsets"));
      assertThat(job.awaitLog(log.path().toString(), "batch")).startsWith("INFO");
      assertThat(job.reports()).isNotEmpty().allMatch(report -> report.writePath().equals("batch"));
      assertThat(job.restarts()).isZero();
    }
  }
}
