package io.flusstiering.e2e.faults;

import static io.flusstiering.e2e.faults.Jobs.assertTiered;
import static org.assertj.core.api.Assertions.assertThat;

import io.flusstiering.e2e.harness.RunningJob;
import io.flusstiering.e2e.harness.TestLake;
import io.flusstiering.e2e.harness.TestTable;
import io.flusstiering.playground.Await;
import io.flusstiering.playground.FlussCluster;
import io.flusstiering.playground.JavaProcess;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.fluss.metadata.TableChange;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.AfterParameterizedClassInvocation;
import org.junit.jupiter.params.BeforeParameterizedClassInvocation;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

/** One job outlives the servers of a Fluss cluster, without a restart. */
@Tag("slow")
@ParameterizedClass
@EnumSource(TestLake.class)
class FlussOutagesTest {
  private static FlussCluster cluster;
  private static RunningJob job;

  private final TestLake lake;
  private List<TestTable> tables;

  FlussOutagesTest(TestLake lake) {
    this.lake = lake;
  }

  @BeforeParameterizedClassInvocation
  static void start(TestLake lake) {
    cluster = lake.newCluster(FlussCluster.QUICK_TO_KILL);
    Map<String, String> options = new HashMap<>(FaultyLake.options(cluster));
    options.put("fluss.client.request-timeout", "5 s");
    job = RunningJob.service(cluster, options);
  }

  @AfterParameterizedClassInvocation
  static void stop() {
    job.close();
    cluster.close();
  }

  @BeforeEach
  void tierSomeRows() {
    tables = List.of(TestTable.log(cluster, Map.of()), TestTable.keyed(cluster, Map.of()));
    assertRowsFlow("before");
  }

  @AfterEach
  void dropTables() {
    tables.forEach(TestTable::close);
    assertThat(job.restarts()).as("restarts on %s", lake).isZero();
  }

  @Test
  void coordinatorRestartsAtTheSameAddress() {
    cluster.coordinator().kill();
    cluster.restartCoordinator();
    assertRowsFlow("after");
  }

  /** As when its machine is cut off, the old coordinator's sockets stay open. */
  @Test
  void coordinatorGoesSilentAndRestartsAtANewAddress() {
    try (JavaProcess silent = cluster.coordinator()) {
      silent.freeze();
      cluster.startSuccessorOfCoordinator();
      assertRowsFlow("after");
    }
  }

  /** The new coordinator would grant the table only in an hour. */
  @Test
  void aBacklogGoesOnBeforeARestartedCoordinatorGrantsItsTable() {
    TestTable table = tables.get(0);
    try (Trap reading = Trap.hang(table, Trap.Point.NEW_WRITER)) {
      // One row, so that the round which hangs has all there is.
      table.write(100, 101, "waiting");
      reading.awaitSprung();
      table.alter(TableChange.set("table.datalake.freshness", "1h"));
      cluster.restartCoordinatorAtNewPort();
      awaitLeaders();
      tables.get(1).write(0, 10, "after");
      assertTiered(tables.get(1));
    }
    assertTiered(table);
  }

  @Test
  void aTabletServerDies() {
    tables.forEach(table -> table.write(100, 200, "perhaps not yet tiered"));
    cluster.killTabletServer();
    cluster.restartTabletServer();
    assertRowsFlow("after");
  }

  private void assertRowsFlow(String name) {
    awaitLeaders();
    tables.forEach(table -> table.write(0, 100, name));
    tables.forEach(Jobs::assertTiered);
  }

  private void awaitLeaders() {
    Await.until(
        () -> {
          try {
            tables.forEach(TestTable::endOffsets);
            return true;
          } catch (RuntimeException notYet) {
            cluster.closeConnection();
            return false;
          }
        },
        TestTable.PATIENCE,
        () -> "the buckets to have leaders");
  }
}
