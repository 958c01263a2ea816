package io.flusstiering.e2e.lifecycle;

import static io.flusstiering.e2e.lifecycle.Sources.tier;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.flusstiering.e2e.harness.FileCalls;
import io.flusstiering.e2e.harness.Rounds;
import io.flusstiering.e2e.harness.TestLake;
import io.flusstiering.e2e.harness.TestTable;
import io.flusstiering.playground.ClassPath;
import io.flusstiering.playground.JavaProcess;
import io.flusstiering.playground.TieringJob;
import io.flusstiering.round.Plan;
import io.flusstiering.round.ResyncMode;
import io.flusstiering.round.TableStatus;
import io.flusstiering.round.Written;
import java.nio.file.Files;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

class ResyncTest {
  @ParameterizedTest
  @CsvSource({"PAIMON, true", "PAIMON, false", "ICEBERG, true", "ICEBERG, false"})
  void rebuildsInOneSnapshotAndTellsFluss(TestLake lake, boolean isService) throws Exception {
    try (TestTable table = Sources.create(lake, isService, false);
        Rounds rounds = Sources.startJob(table)) {
      tier(table, rounds, 1);
      rounds.external().compact();
      rounds.external().createTag("compacted");
      tier(table, rounds, 2);
      rounds.external().expire(1);
      rounds.external().rollBackToTag("compacted");
      int snapshotCount = rounds.external().listSnapshotIds().size();

      assertThat(rounds.resync(ResyncMode.DRY_RUN))
          .contains("Replaces all rows", "Fluss holds every row")
          .doesNotContain("Committed");
      assertThat(rounds.read()).hasSize(100);
      assertThat(rounds.resync(ResyncMode.REBUILD)).contains("Committed 300 records");

      assertThat(rounds.external().listSnapshotIds()).hasSize(snapshotCount + 1);
      assertThat(rounds.catchUp()).isEmpty();
      rounds.catchUpAndCompare();
      if (isService) {
        assertThat(
                table
                    .cluster()
                    .connection()
                    .getAdmin()
                    .getLatestLakeSnapshot(table.path())
                    .join()
                    .getSnapshotId())
            .isEqualTo(rounds.external().getLatestSnapshotId());
      }
    }
  }

  @ParameterizedTest
  @CsvSource({"PAIMON, true", "PAIMON, false", "ICEBERG, true", "ICEBERG, false"})
  void rowsThatFlussLacksNeedConfirmation(TestLake lake, boolean isService) throws Exception {
    try (TestTable table = Sources.create(lake, isService, true);
        Rounds rounds = Sources.startJob(table)) {
      tier(table, rounds, 1);
      rounds.external().update("name", 3, name -> "external");

      assertThat(rounds.resync(ResyncMode.DRY_RUN))
          .contains("3 rows of the lake table are not in Fluss");
      assertThatThrownBy(() -> rounds.resync(ResyncMode.REBUILD))
          .hasMessageContainingAll("Nothing was changed", "--confirm");
      assertThat(rounds.read()).filteredOn(row -> row.contains("external")).hasSize(3);

      rounds.resync(ResyncMode.REBUILD_CONFIRMED);
      rounds.catchUpAndCompare();
    }
  }

  @ParameterizedTest
  @CsvSource({"PAIMON, true", "PAIMON, false", "ICEBERG, true", "ICEBERG, false"})
  void repairsTableThatHasLostDataFiles(TestLake lake, boolean isService) throws Exception {
    try (TestTable table = Sources.create(lake, isService, true);
        Rounds rounds = Sources.startJob(table)) {
      tier(table, rounds, 2);
      Files.delete(lake.dataFiles(rounds.directory()).get(0));

      assertThatThrownBy(() -> rounds.resync(ResyncMode.REBUILD)).hasMessageContaining("--confirm");
      rounds.resync(ResyncMode.REBUILD_CONFIRMED);
      rounds.catchUpAndCompare();
    }
  }

  @ParameterizedTest
  @CsvSource({"PAIMON, true", "PAIMON, false", "ICEBERG, true", "ICEBERG, false"})
  void worksWhileTheJobCommits(TestLake lake, boolean isService) throws Exception {
    try (TestTable table = Sources.create(lake, isService, false);
        Rounds job = Sources.startJob(table)) {
      tier(table, job, 1);
      AtomicBoolean hasCommitted = new AtomicBoolean();
      // The job commits newer offsets than the rebuild has, while the rebuild writes its files.
      try (FileCalls calls =
          FileCalls.intercept(
              job.directory(),
              (file, writes) -> {
                if (writes && file.endsWith(".parquet") && !hasCommitted.getAndSet(true)) {
                  tier(table, job, 1);
                }
              })) {
        assertThat(job.resync(ResyncMode.REBUILD)).contains("Committed 100 records");
      }
      assertThat(table.expected()).hasSize(200);
      TestTable.assertSameRows(job.read(), table.expected());

      table.write(200, 300, "a");
      Plan plan = job.plan();
      List<Written> written = job.write(plan, rowCount -> {});
      job.resync(ResyncMode.REBUILD);
      assertThatThrownBy(() -> job.commit(plan, written)).hasMessageContaining("Another round");
      job.catchUpAndCompare();
    }
  }

  @ParameterizedTest
  @EnumSource
  void isRefusedIfAnotherEngineWritesMeanwhile(TestLake lake) {
    try (TestTable table = Sources.create(lake, true, true);
        Rounds job = Sources.startJob(table)) {
      tier(table, job, 1);
      AtomicBoolean hasWritten = new AtomicBoolean();
      try (FileCalls calls =
          FileCalls.intercept(
              job.directory(),
              (file, writes) -> {
                if (writes && file.endsWith(".parquet") && !hasWritten.getAndSet(true)) {
                  job.external().update("name", 1, name -> "external");
                }
              })) {
        assertThatThrownBy(() -> job.resync(ResyncMode.REBUILD))
            .hasMessageContaining("Nothing was overwritten");
      }
      assertThat(job.read()).hasSize(100).filteredOn(row -> row.contains("external")).hasSize(1);
      assertThat(lake.unreferencedFiles(job.directory())).isEmpty();
    }
  }

  @ParameterizedTest
  @EnumSource
  void acceptedRollbackKeepsLakeRowsAndGoesOn(TestLake lake) throws Exception {
    try (TestTable table = Sources.create(lake, true, false);
        Rounds rounds = Sources.startJob(table)) {
      tier(table, rounds, 1);
      long first = rounds.external().getLatestSnapshotId();
      tier(table, rounds, 1);
      rounds.external().rollBack(first);

      assertThat(rounds.resync(ResyncMode.ACCEPT_GAP)).contains("stay missing");
      tier(table, rounds, 1);

      TestTable.assertSameRows(
          rounds.read(),
          table.expected().stream().filter(row -> (long) row.get(0) / 100 != 1).toList());
      assertThat(rounds.getStatus().state()).isEqualTo(TableStatus.State.OK);
    }
  }

  @ParameterizedTest
  @EnumSource
  void commandLineResolvesWhatVerifyReports(TestLake lake) throws Exception {
    try (TestTable table = Sources.create(lake, true, true);
        Rounds rounds = Sources.startJob(table)) {
      tier(table, rounds, 1);
      rounds.external().update("name", 1, name -> "external");

      assertThat(runCommand(lake, rounds, 1, "verify")).contains("resync --tables " + table.path());
      assertThat(runCommand(lake, rounds, 1, "resync"))
          .contains("1 rows of the lake table are not in Fluss", "--confirm");
      assertThat(runCommand(lake, rounds, 0, "resync", "--confirm"))
          .contains("Replaces all rows", "Committed 100 records");
      rounds.catchUpAndCompare();
    }
  }

  private static String runCommand(
      TestLake lake, Rounds rounds, int expectedStatus, String... words) {
    JavaProcess.Builder command =
        JavaProcess.of(
                TieringJob.ourClassPath(lake.format(), ClassPath.FLINK_2), TieringJob.MAIN_CLASS)
            .args(words);
    rounds.getCommandOptions().forEach((key, value) -> command.args("--" + key, value));
    try (JavaProcess process = command.start(TestLake.scratch("command").resolve("command.log"))) {
      assertThat(process.awaitExit()).as(process::output).isEqualTo(expectedStatus);
      return process.output();
    }
  }
}
