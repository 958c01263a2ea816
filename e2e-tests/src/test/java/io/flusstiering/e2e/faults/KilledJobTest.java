package io.flusstiering.e2e.faults;

import static io.flusstiering.e2e.faults.Jobs.assertTiered;
import static org.assertj.core.api.Assertions.assertThat;

import io.flusstiering.e2e.faults.Trap.Point;
import io.flusstiering.e2e.harness.RunningJob;
import io.flusstiering.e2e.harness.TestLake;
import io.flusstiering.e2e.harness.TestTable;
import io.flusstiering.playground.FlussCluster;
import io.flusstiering.playground.JavaProcess;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Jobs in processes of their own that are killed, stopped or frozen. */
class KilledJobTest {
  @ParameterizedTest
  @EnumSource
  void killedBetweenTheLakeCommitAndTheFlussCommit(TestLake lake) {
    try (TestTable table = TestTable.log(lake.cluster(), Map.of())) {
      table.write(0, 100, "a");
      killAfterLakeCommit(table);
      assertThat(lake.cluster().tieredOffsets(table.path())).isZero();
      try (RunningJob next = RunningJob.service(lake.cluster(), Map.of())) {
        // In less time than the killed job's lease lasts.
        assertTiered(table);
        next.awaitLog("Fluss has missed lake snapshot", table.path().toString());
        assertThat(lake.snapshots(table.lakeDirectory())).hasSize(1);
      }
    }
  }

  @ParameterizedTest
  @EnumSource
  void killedBetweenTheCommitsAndMaintenanceCompactsAndExpires(TestLake lake) throws Exception {
    FlussCluster cluster = lake.cluster();
    var descriptor = TestTable.describe(cluster, TestTable.idAndName().build(), Map.of());
    try (TestTable table = TestTable.create(cluster, descriptor.distributedBy(1, "id").build());
        SteppedJob job = new SteppedJob(cluster)) {
      for (String name : new String[] {"a", "b"}) {
        table.write(0, 100, name);
        job.tier(table);
      }
      table.write(0, 100, "c");
      killAfterLakeCommit(table);
      Maintenance.compactAndExpire(lake, table.lakeDirectory());
      assertThat(lake.snapshots(table.lakeDirectory()))
          .singleElement()
          .matches(snapshot -> !snapshot.containsKey("fluss-offsets"));
      table.write(0, 30, "d");
      assertThat(job.tier(table).rows()).isEqualTo(30);
      assertTiered(table);
    }
  }

  /** The table is idle, so no snapshot tells the next job of the lease. */
  @ParameterizedTest
  @EnumSource
  void aJobThatIsToldToStopHandsItsTablesBack(TestLake lake) {
    try (TestTable idle = TestTable.log(lake.cluster(), Map.of());
        TestTable busy = TestTable.log(lake.cluster(), Map.of())) {
      busy.write(0, 100, "a");
      try (JavaProcess job = Jobs.startService(lake.cluster())) {
        busy.awaitTiered();
        job.stop();
      }
      idle.write(0, 100, "a");
      try (RunningJob next = RunningJob.service(lake.cluster(), Map.of())) {
        assertTiered(idle);
        assertThat(next.restarts()).isZero();
      }
    }
  }

  /** Both lakes at once, to wait for the lapse only once. */
  @Test
  @Tag("slow")
  void jobAIsFrozenBeforeItsCommitUntilItsLeaseLapses() throws IOException {
    try (FrozenJob paimon = new FrozenJob(TestLake.PAIMON);
        FrozenJob iceberg = new FrozenJob(TestLake.ICEBERG)) {
      paimon.wakeOnceOvertaken();
      iceberg.wakeOnceOvertaken();
    }
  }

  private static void killAfterLakeCommit(TestTable table) {
    try (Trap landed = Trap.hang(table, Point.AFTER_COMMIT);
        JavaProcess job = Jobs.startService(table.cluster())) {
      landed.awaitSprung();
      job.kill();
    }
  }

  /** Frozen in its table's first commit, so that its lease is not on record to be taken over. */
  private static final class FrozenJob implements AutoCloseable {
    private final TestTable table;
    private final Trap committing;
    private final JavaProcess jobA;

    FrozenJob(TestLake lake) {
      table = TestTable.log(lake.cluster(), Map.of());
      table.write(0, 100, "a");
      committing = Trap.hang(table, Point.BEFORE_COMMIT);
      jobA = Jobs.startService(lake.cluster());
      committing.awaitSprung();
      jobA.freeze();
    }

    void wakeOnceOvertaken() throws IOException {
      Map<Path, byte[]> filesOfA = new HashMap<>();
      for (Path file : Jobs.strayFiles(table)) {
        filesOfA.put(file, Files.readAllBytes(file));
      }
      assertThat(filesOfA).isNotEmpty();
      table.write(100, 200, "b");
      try (RunningJob jobB = RunningJob.service(table.cluster(), Map.of())) {
        table.awaitTiered(Duration.ofMinutes(5));
        // B's cleanup takes A's files. With them back, their removal shows that A was refused.
        Jobs.awaitNoStrayFiles(table);
        for (Map.Entry<Path, byte[]> file : filesOfA.entrySet()) {
          Files.write(file.getKey(), file.getValue());
        }
        committing.open();
        jobA.thaw();
        Jobs.awaitNoStrayFiles(table);
        jobA.awaitOutput("Fluss has ended the lease on " + table.path(), TestTable.PATIENCE);
        assertTiered(table);
        assertThat(TestLake.of(table.cluster()).snapshots(table.lakeDirectory())).hasSize(1);
        assertThat(jobB.restarts()).isZero();
      }
    }

    @Override
    public void close() {
      jobA.kill();
      table.close();
    }
  }
}
