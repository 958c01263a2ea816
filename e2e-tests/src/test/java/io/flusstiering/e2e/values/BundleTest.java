package io.flusstiering.e2e.values;

import static io.flusstiering.e2e.harness.TestTable.assertSameRows;

import io.flusstiering.e2e.harness.TestLake;
import io.flusstiering.e2e.harness.TestTable;
import io.flusstiering.playground.ClassPath;
import io.flusstiering.playground.JavaProcess;
import io.flusstiering.playground.TieringJob;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The bundle jars as a user runs them. They must have been packaged. */
class BundleTest {
  @ParameterizedTest
  @EnumSource
  void tiersOnBothFlinksForTheLakesReaderAndForUnionRead(TestLake lake) throws Exception {
    try (TestTable log = TestTable.log(lake.cluster(), Map.of());
        TestTable keyed = TestTable.keyed(lake.cluster(), Map.of())) {
      List<TestTable> tables = List.of(log, keyed);
      long first = 0;
      for (String flink : List.of(ClassPath.FLINK_1, ClassPath.FLINK_2)) {
        log.write(first, first + 20, flink);
        keyed.write(first, first + 20, flink);
        keyed.delete(first + 1);
        first += 10;
        try (JavaProcess job = TieringJob.ours(lake.cluster(), flink)) {
          for (TestTable table : tables) {
            long end = table.endOffsets();
            job.await(
                table.path() + " to be tiered",
                Duration.ofMinutes(4),
                () -> lake.cluster().tieredOffsets(table.path()) == end);
            table.assertLakeEqualsModel();
            if (lake == TestLake.PAIMON) {
              assertSameRows(
                  OldPaimon.read(table.lakeDirectory(), table.columns()), table.expected());
            }
          }
        }
      }

      tables.forEach(table -> table.write(100, 105, "only in the log"));
      UnionRead.assertEqualsModel(lake, lake == TestLake.PAIMON ? tables : List.of(log));
    }
  }
}
