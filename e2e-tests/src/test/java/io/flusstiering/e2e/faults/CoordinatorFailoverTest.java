package io.flusstiering.e2e.faults;

import static org.assertj.core.api.Assertions.assertThat;

import io.flusstiering.e2e.harness.Rounds;
import io.flusstiering.e2e.harness.TestLake;
import io.flusstiering.e2e.harness.TestTable;
import io.flusstiering.playground.Await;
import io.flusstiering.playground.FlussCluster;
import io.flusstiering.round.TieringException;
import java.time.Duration;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("slow")
class CoordinatorFailoverTest {
  @Test
  void serviceGoesOnWhenTheOldLeaderOfFlussOneReturnsAsStandby() {
    try (FlussCluster cluster = FlussCluster.startVersionOne(TestLake.scratch("fluss-one"));
        TestTable table = TestTable.log(cluster, Map.of());
        Rounds rounds = Rounds.service(table)) {
      table.write(0, 100, "a");
      rounds.catchUpAndCompare();

      cluster.failOverCoordinator();

      table.write(100, 200, "b");
      Await.until(
          () -> isTiered(rounds),
          Duration.ofSeconds(30),
          () -> "a heartbeat and a round after the failover");
      rounds.catchUpAndCompare();
      assertThat(cluster.tieredOffsets(table.path())).isEqualTo(200);
    }
  }

  private static boolean isTiered(Rounds rounds) {
    try {
      boolean isLeased = rounds.engine().tables().contains(rounds.source());
      rounds.catchUp();
      return isLeased;
    } catch (TieringException e) {
      assertThat(e.isPermanent()).as(e.getMessage()).isFalse();
      return false;
    }
  }
}
