package io.flusstiering.e2e.lifecycle;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.flusstiering.e2e.harness.Eventually;
import io.flusstiering.e2e.harness.Rounds;
import io.flusstiering.e2e.harness.TestLake;
import io.flusstiering.e2e.harness.TestTable;
import io.flusstiering.playground.FlussCluster;
import io.flusstiering.round.ResyncMode;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** After kill -9, a sole replica of Fluss 0.9.1 cuts its log back and reuses the offsets. */
@Tag("slow")
class LogTruncationTest {
  @ParameterizedTest
  @EnumSource
  void truncatedLogPausesAlsoOnceItHasGrownAgain(TestLake lake) {
    Map<String, String> server =
        Map.of(
            "zookeeper.client.session-timeout",
            "6s",
            "log.replica.high-watermark.checkpoint-interval",
            "1h");
    try (FlussCluster cluster = lake.newCluster(server);
        TestTable table =
            TestTable.create(
                cluster,
                TestTable.describe(cluster, TestTable.idAndName().build(), Map.of())
                    .distributedBy(1)
                    .build());
        Rounds service = Rounds.service(table);
        Rounds mirror = Rounds.mirror(table, lake, Map.of())) {
      table.write(0, 100, "saved");
      cluster.restartTabletServer();
      table.write(100, 1_100, "lost");
      List<Rounds> jobs = List.of(service, mirror);
      jobs.forEach(Rounds::catchUp);

      cluster.tabletServer().kill();
      cluster.restartTabletServer();
      Eventually.await("the truncated log", () -> table.endOffsets() == 100);
      jobs.forEach(job -> job.assertPaused("was truncated"));
      table.write(1_100, 2_100, "new");
      jobs.forEach(job -> job.assertPaused("was truncated"));
      table.write(2_100, 2_600, "new");
      jobs.forEach(job -> job.assertPaused("was truncated"));

      assertThat(mirror.resync(ResyncMode.ACCEPT_GAP)).contains("at offset 100 instead of 1100");
      TestTable.assertSameRows(mirror.read(), table.expected());

      assertThatThrownBy(() -> service.resync(ResyncMode.REBUILD))
          .hasMessageContaining("--confirm");
      service.resync(ResyncMode.REBUILD_CONFIRMED);
      TestTable.assertSameRows(
          service.read(), table.expected().stream().filter(row -> !row.contains("lost")).toList());
      assertThat(service.assertVerified()).isEqualTo(1_600);
    }
  }
}
