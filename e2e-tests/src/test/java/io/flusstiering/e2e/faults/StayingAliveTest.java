package io.flusstiering.e2e.faults;

import static io.flusstiering.e2e.faults.Jobs.assertTiered;
import static io.flusstiering.e2e.faults.Jobs.awaitNoStrayFiles;
import static io.flusstiering.e2e.harness.TestTable.row;
import static org.assertj.core.api.Assertions.assertThat;

import io.flusstiering.CommitReport;
import io.flusstiering.e2e.faults.Trap.Point;
import io.flusstiering.e2e.harness.RunningJob;
import io.flusstiering.e2e.harness.TestLake;
import io.flusstiering.e2e.harness.TestTable;
import io.flusstiering.playground.Await;
import io.flusstiering.playground.Directories;
import io.flusstiering.playground.FlussCluster;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.fluss.metadata.PartitionSpec;
import org.apache.fluss.metadata.TableChange;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.AfterParameterizedClassInvocation;
import org.junit.jupiter.params.BeforeParameterizedClassInvocation;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

/** One job for each lake goes through all of these, and never restarts. */
@ParameterizedClass
@EnumSource(TestLake.class)
class StayingAliveTest {
  private static final int ROUND_ROWS = 1_000;
  private static RunningJob job;

  private final TestLake lake;
  private final FlussCluster cluster;
  private TestTable table;
  private TestTable other;
  private int otherWrites;

  StayingAliveTest(TestLake lake) {
    this.lake = lake;
    cluster = lake.cluster();
  }

  @BeforeParameterizedClassInvocation
  static void startJob(TestLake lake) {
    job = newJob(lake);
  }

  @AfterParameterizedClassInvocation
  static void stopJob() {
    job.close();
  }

  private static RunningJob newJob(TestLake lake) {
    Map<String, String> options = new HashMap<>(FaultyLake.options(lake.cluster()));
    options.put("round.stall-timeout", "4 s");
    options.put("round.max-rows", Integer.toString(ROUND_ROWS));
    return RunningJob.service(lake.cluster(), options);
  }

  @BeforeEach
  void createTables() {
    table = TestTable.log(cluster, Map.of());
    other = TestTable.keyed(cluster, Map.of());
  }

  @AfterEach
  void theJobHasNotRestarted() {
    table.close();
    other.close();
    assertThat(job.restarts()).isZero();
  }

  @Test
  void oneOfTwoLakeTablesIsMissing() throws IOException {
    Path away = Files.move(table.lakeDirectory(), TestLake.scratch("away").resolve("table"));
    table.write(0, 100, "a");
    awaitLogOfTable("is paused", "The lake has no table");
    assertOtherTableFlows();
    Files.move(away, table.lakeDirectory());
    assertTiered(table);
    awaitLogOfTable("is tiered again");
  }

  @Test
  void oneOfTwoLakeTablesIsUnwritable() {
    Path files = table.lakeDirectory().resolve(lake == TestLake.PAIMON ? "bucket-0" : "data");
    Directories.write(files, "not a directory");
    table.write(0, 100, "a");
    awaitLogOfTable("has failed", files.toString());
    assertOtherTableFlows();
    Directories.delete(files);
    assertTiered(table);
  }

  @Test
  void tableDroppedWhileItIsRead() {
    try (Trap reading = Trap.hang(table, Point.NEW_WRITER)) {
      table.write(0, 100, "a");
      reading.awaitSprung();
      table.close();
      job.awaitLog("Fluss has ended the lease on " + table.path() + ":");
    }
    assertOtherTableFlows();
    assertThat(lake.snapshots(table.lakeDirectory())).isEmpty();
    awaitNoStrayFiles(table);
  }

  @Test
  void partitionDroppedWhileItIsRead() {
    var descriptor = TestTable.describe(cluster, TestTable.idAndName().build(), Map.of());
    try (TestTable parts = TestTable.create(cluster, descriptor.partitionedBy("name").build())) {
      try (Trap reading = Trap.hang(parts, Point.NEW_WRITER)) {
        parts.write(row(1L, "dropped"));
        reading.awaitSprung();
        PartitionSpec dropped = new PartitionSpec(Map.of("name", "dropped"));
        cluster.connection().getAdmin().dropPartition(parts.path(), dropped, false).join();
        job.awaitLog("Table " + parts.path() + " has failed");
      }
      parts.write(row(2L, "kept"));
      parts.awaitTiered();
      assertThat(lake.read(parts.lakeDirectory(), parts.columns()))
          .containsExactly(List.of(2L, "kept"));
      assertOtherTableFlows();
    }
  }

  @Test
  void oneFileCloseFailsOnce() {
    Trap.fail(table, Point.FINISH);
    table.write(0, 100, "a");
    awaitLogOfTable("has failed", "Slow down");
    assertTiered(table);
    awaitNoStrayFiles(table);
  }

  @Test
  void aFileWriteHangs() {
    hangs(Point.WRITE, "Writing bucket");
  }

  @Test
  void oneTablesCommitHangs() {
    hangs(Point.BEFORE_COMMIT, "The commit");
  }

  @Test
  void anOffsetRequestHangs() {
    table.write(0, 100, "a");
    table.awaitTiered();
    cluster.tabletServer().freeze();
    try {
      awaitLogOfTable("Planning made no progress");
    } finally {
      cluster.tabletServer().thaw();
    }
    table.write(100, 200, "b");
    assertTiered(table);
  }

  @Test
  void aBacklogCommitsInStepsBesideIdleTablesAndASmallBusyOne() {
    List<TestTable> idle =
        Stream.generate(() -> TestTable.log(cluster, Map.of())).limit(20).toList();
    try (TestTable backlog = TestTable.log(cluster, Map.of("table.datalake.enabled", "false"))) {
      backlog.write(0, 10 * ROUND_ROWS, "old");
      try (Trap secondStep = Trap.hangSecond(backlog, Point.BEFORE_COMMIT)) {
        backlog.alter(TableChange.set("table.datalake.enabled", "true"));
        secondStep.awaitSprung();
        assertOtherTableFlows();
      }
      assertTiered(backlog);
      assertThat(lake.snapshots(backlog.lakeDirectory()).size()).isGreaterThanOrEqualTo(10);
      assertThat(job.reports())
          .filteredOn(report -> report.sourceTable().equals(backlog.path().toString()))
          .map(CommitReport::rowCount)
          .allMatch(rows -> rows <= ROUND_ROWS + 2);
      assertThat(idle).allMatch(each -> lake.snapshots(each.lakeDirectory()).isEmpty());
    } finally {
      idle.forEach(TestTable::close);
    }
  }

  @Test
  void aTableThatHasGoneIdleMakesNoSnapshot() {
    table.write(row(1L, "a"));
    table.awaitTiered();
    for (int round = 0; round < 3; round++) {
      assertOtherTableFlows();
    }
    assertThat(lake.snapshots(table.lakeDirectory())).hasSize(1);
  }

  /** Neither a lease nor the hour of the table's freshness is waited for. */
  @Test
  void tablesResumeAtOnceAfterAStopAndARestart() {
    table.write(100, 200, "before");
    table.awaitTiered();
    table.alter(TableChange.set("table.datalake.freshness", "1h"));
    job.close();
    table.write(0, 100, "a");
    job = newJob(lake);
    assertTiered(table);
  }

  /** The table goes on without the hung call, whose files are removed once it returns. */
  private void hangs(Point point, String step) {
    try (Trap hang = Trap.hang(table, point)) {
      table.write(0, 100, "a");
      hang.awaitSprung();
      assertOtherTableFlows();
      awaitLogOfTable(step, "made no progress");
      assertTiered(table);
    }
    Await.until(
        () ->
            Thread.getAllStackTraces().values().stream()
                .flatMap(Stream::of)
                .noneMatch(frame -> frame.getClassName().equals(Trap.class.getName())),
        TestTable.PATIENCE,
        () -> "the hung call to go on");
    awaitNoStrayFiles(table);
    assertTiered(table);
  }

  private void assertOtherTableFlows() {
    other.write(0, 10, "write " + otherWrites++);
    assertTiered(other);
  }

  private void awaitLogOfTable(String... texts) {
    job.awaitLog(
        Stream.concat(Stream.of("Table " + table.path() + " "), Stream.of(texts))
            .toArray(String[]::new));
  }
}
