package io.flusstiering.e2e.values;

import io.flusstiering.e2e.harness.RunningJob;
import io.flusstiering.e2e.harness.TestLake;
import io.flusstiering.e2e.harness.TestTable;
import io.flusstiering.playground.JavaProcess;
import io.flusstiering.playground.TieringJob;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.apache.fluss.metadata.TableChange;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

@Tag("slow")
class StockJobTest {
  /** Long enough for a lease that the stock job took with it to lapse. */
  private static final Duration TIMEOUT = Duration.ofMinutes(4);

  @ParameterizedTest
  @EnumSource
  @SuppressWarnings("try") // The jobs only have to run.
  void stockOursStockOurs(TestLake lake) throws Exception {
    try (TestTable log = TestTable.log(lake.cluster(), Map.of());
        TestTable keyed = TestTable.keyed(lake.cluster(), Map.of())) {
      List<TestTable> tables = List.of(log, keyed);
      for (int turn = 0; turn < 4; turn += 2) {
        try (JavaProcess stock = TieringJob.stock(lake.cluster())) {
          takeTurn(log, keyed, turn);
          // An idle job holds no lease, so the next one need not wait.
          setFreshness(tables, "1h");
          Thread.sleep(3_000);
        }
        setFreshness(tables, "500ms");
        try (RunningJob ours = RunningJob.service(lake.cluster(), Map.of())) {
          takeTurn(log, keyed, turn + 1);
        }
      }

      tables.forEach(table -> table.write(100, 105, "only in the log"));
      if (lake == TestLake.PAIMON) {
        UnionRead.assertEqualsModel(lake, tables);
      } else {
        UnionRead.assertEqualsModel(lake, List.of(log));
        UnionRead.assertStreamEqualsModel(lake, keyed);
      }
    }
  }

  /** Each turn updates and deletes rows of all the turns before, and brings deleted keys back. */
  private static void takeTurn(TestTable log, TestTable keyed, int turn) {
    log.write(0, 10, "turn " + turn);
    keyed.write(3L * turn, 20 + 5L * turn, "turn " + turn);
    keyed.delete(3L * turn - 1, 15 + turn, 19 + 5L * turn);
    for (TestTable table : List.of(log, keyed)) {
      table.awaitTiered(TIMEOUT);
      table.assertLakeEqualsModel();
    }
  }

  private static void setFreshness(List<TestTable> tables, String freshness) {
    tables.forEach(table -> table.alter(TableChange.set("table.datalake.freshness", freshness)));
  }
}
