package io.flusstiering.e2e.lifecycle;

import static io.flusstiering.e2e.lifecycle.Sources.assertPausedUntilResync;
import static io.flusstiering.e2e.lifecycle.Sources.tier;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.flusstiering.e2e.harness.ExternalEngine;
import io.flusstiering.e2e.harness.FileCalls;
import io.flusstiering.e2e.harness.PaimonEngine;
import io.flusstiering.e2e.harness.Rounds;
import io.flusstiering.e2e.harness.TestLake;
import io.flusstiering.e2e.harness.TestTable;
import io.flusstiering.engine.snapshot.Marks;
import io.flusstiering.engine.targets.Targets;
import io.flusstiering.lake.LakeTable;
import io.flusstiering.options.JobOptions;
import io.flusstiering.round.Plan;
import io.flusstiering.round.ResyncMode;
import io.flusstiering.round.Written;
import io.flusstiering.testing.Pairs;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.fluss.metadata.Schema;
import org.apache.fluss.metadata.TableDescriptor;
import org.apache.fluss.metadata.TablePath;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A job goes on only if the lake table descends from its last commit. */
class LineageTest {
  @ParameterizedTest
  @CsvSource({"PAIMON, true", "PAIMON, false", "ICEBERG, true", "ICEBERG, false"})
  void rollbackToTagOfCompactionPauses(TestLake lake, boolean isService) throws Exception {
    try (TestTable table = Sources.create(lake, isService, false);
        Rounds rounds = Sources.startJob(table)) {
      ExternalEngine external = rounds.external();
      tier(table, rounds, 6);
      external.compact();
      external.createTag("compacted");
      tier(table, rounds, 2);
      external.expire(1);
      external.rollBackToTag("compacted");
      table.write(800, 900, "a");
      assertPausedUntilResync(table, rounds, "rolled back");
    }
  }

  @ParameterizedTest
  @EnumSource
  void pauseOutlivesCompactionExpiryAndOrphanRemoval(TestLake lake) throws Exception {
    try (TestTable table = Sources.create(lake, true, false);
        Rounds rounds = Sources.startJob(table)) {
      ExternalEngine external = rounds.external();
      tier(table, rounds, 4);
      long snapshotId = external.getLatestSnapshotId();
      tier(table, rounds, 2);
      external.rollBack(snapshotId);
      for (int i = 0; i < 4; i++) {
        external.compact();
        external.expire(1);
      }
      external.removeOrphanFiles();
      table.write(600, 700, "a");
      assertPausedUntilResync(table, rounds, "rolled back");
    }
  }

  @ParameterizedTest
  @EnumSource
  void otherTableWithoutFirstSnapshotPauses(TestLake lake) throws Exception {
    try (TestTable table = Sources.create(lake, true, false);
        Rounds rounds = Sources.startJob(table)) {
      tier(table, rounds, 2);
      rounds.external().swapForOtherTable("name", "other");
      table.write(200, 300, "a");
      assertPausedUntilResync(table, rounds, "replaced");
    }
  }

  @ParameterizedTest
  @CsvSource({"PAIMON, true", "PAIMON, false", "ICEBERG, true", "ICEBERG, false"})
  void createOrReplacePauses(TestLake lake, boolean isService) throws Exception {
    try (TestTable table = Sources.create(lake, isService, true);
        Rounds rounds = Sources.startJob(table)) {
      tier(table, rounds, 2);
      rounds.external().replace("name", "other");
      table.write(200, 300, "a");
      rounds.assertPaused("replaced");
      rounds.external().compact();
      rounds.external().expire(1);
      assertPausedUntilResync(table, rounds, "replaced");
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void rollbackAsLatestPauses(boolean isService) throws Exception {
    try (TestTable table = Sources.create(TestLake.PAIMON, isService, false);
        Rounds rounds = Sources.startJob(table)) {
      PaimonEngine external = new PaimonEngine(rounds.directory());
      tier(table, rounds, 2);
      external.compact();
      external.createTag("compacted");
      tier(table, rounds, 1);
      external.rollBackAsLatest("compacted");
      rounds.assertPaused("rolled back");
      external.compact();
      external.expire(1);
      assertPausedUntilResync(table, rounds, "rolled back");
    }
  }

  @ParameterizedTest
  @EnumSource
  void roundIsRefusedOnAnotherSnapshotWithItsId(TestLake lake) throws Exception {
    try (TestTable table = Sources.create(lake, false, false);
        Rounds rounds = Sources.startJob(table)) {
      tier(table, rounds, 1);
      long first = rounds.external().getLatestSnapshotId();
      tier(table, rounds, 1);
      table.write(200, 300, "a");
      Plan plan = rounds.plan();
      List<Written> written = rounds.write(plan, rowCount -> {});
      rounds.external().rollBack(first);
      rounds.external().compact();

      assertThatThrownBy(() -> rounds.commit(plan, written)).hasMessageContaining("rolled back");
      rounds.catchUpAndCompare();
    }
  }

  @ParameterizedTest
  @EnumSource
  void roundWhoseFilesWereRemovedIsRefused(TestLake lake) throws Exception {
    try (TestTable table = Sources.create(lake, true, false);
        Rounds rounds = Sources.startJob(table)) {
      tier(table, rounds, 1);
      table.write(100, 200, "a");
      Plan plan = rounds.plan();
      List<Written> written = rounds.write(plan, rowCount -> {});
      rounds.external().removeOrphanFiles();

      assertThatThrownBy(() -> rounds.commit(plan, written))
          .hasMessageContaining("deleted before its commit");
      rounds.catchUpAndCompare();
    }
  }

  @ParameterizedTest
  @EnumSource
  void recreatedKeyedSourcePausesMirror(TestLake lake) {
    Map<String, String> options;
    TablePath path;
    try (TestTable first = Sources.create(lake, false, true);
        Rounds rounds = Sources.startJob(first)) {
      tier(first, rounds, 6);
      options = Sources.shareTarget(rounds);
      path = first.path();
    }
    Schema schema = TestTable.idAndName().primaryKey("id").build();
    TableDescriptor descriptor =
        TestTable.describe(lake.cluster(), schema, Map.of("table.datalake.enabled", "false"))
            .build();
    try (TestTable second = TestTable.create(lake.cluster(), path, descriptor);
        Rounds rounds = Rounds.mirror(second, lake, options)) {
      second.write(1_000, 1_010, "b");
      assertPausedUntilResync(second, rounds, "an earlier Fluss table of this name");
    }
  }

  /**
   * Paimon merges its manifests after 30 commits, and Iceberg lists 100 previous metadata files.
   */
  @ParameterizedTest
  @EnumSource
  void idleMirrorOutlastsAnyNumberOfOtherSnapshots(TestLake lake) throws Exception {
    try (TestTable table = Sources.create(lake, false, true);
        Rounds rounds = Sources.startJob(table)) {
      rounds.restart(
          Map.of(
              "target.option.manifest.merge-min-count",
              "4",
              "target.option.write.metadata.previous-versions-max",
              "4"));
      tier(table, rounds, 1);
      for (int i = 0; i < 6; i++) {
        rounds.external().update("name", 1, name -> name);
        rounds.external().compact();
        rounds.restart(Map.of());
        assertThat(rounds.catchUp()).isEmpty();
        rounds.external().expire(1);
      }
      tier(table, rounds, 1);
      rounds.catchUpAndCompare();
    }
  }

  @ParameterizedTest
  @EnumSource
  void stoppedMirrorOutlastsTheExpiryOfAnotherJobOfOurs(TestLake lake) throws Exception {
    Map<String, String> shortHistory =
        Pairs.parse(
            "target.option.manifest.merge-min-count=2 target.option.write.metadata.previous-versions-max=1"
                + " target.option.snapshot.num-retained.min=1 target.option.snapshot.num-retained.max=1 target.option.history.expire.max-snapshot-age-ms=1");
    try (TestTable table = Sources.create(lake, false, true);
        Rounds rounds = Sources.startJob(table)) {
      rounds.restart(shortHistory);
      tier(table, rounds, 1);
      rounds.restart(Map.of());
      try (Targets targets = new Targets(new JobOptions(rounds.getCommandOptions()))) {
        for (int i = 0; i < 4; i++) {
          rounds.external().update("name", 1, name -> name);
          rounds.external().compact();
          LakeTable other =
              targets.find(rounds.source().database(), rounds.source().name()).orElseThrow();
          assertThat(other.upkeep().orElseThrow().expire(Marks.head(other), Instant.now()))
              .isPositive();
        }
      }
      tier(table, rounds, 1);
      rounds.catchUpAndCompare();
    }
  }

  @ParameterizedTest
  @EnumSource
  void missingEvidencePausesUntilGapIsAccepted(TestLake lake) throws Exception {
    try (TestTable table = Sources.create(lake, false, true);
        Rounds rounds = Sources.startJob(table)) {
      rounds.restart(
          Map.of(
              "target.option.manifest.merge-min-count",
              "4",
              "target.option.write.metadata.previous-versions-max",
              "4"));
      tier(table, rounds, 1);
      for (int i = 0; i < 6; i++) {
        rounds.external().update("name", 1, name -> name);
        rounds.external().compact();
        rounds.external().expire(1);
      }
      table.write(100, 200, "b");
      rounds.assertPaused("nothing shows that the lake table descends from it");

      assertThat(rounds.resync(ResyncMode.ACCEPT_GAP)).contains("Committed 100 records");
      rounds.catchUpAndCompare();
    }
  }

  /** Neither the snapshot nor the hint of the dropped table may reach its successor. */
  @ParameterizedTest
  @CsvSource({"PAIMON, true", "PAIMON, false", "ICEBERG, true", "ICEBERG, false"})
  void tableRecreatedDuringCommitStaysReadable(TestLake lake, boolean isBeforePublish)
      throws Exception {
    try (TestTable table = Sources.create(lake, false, false);
        Rounds rounds = Sources.startJob(table)) {
      tier(table, rounds, 3);
      table.write(300, 400, "a");
      Plan plan = rounds.plan();
      List<Written> written = rounds.write(plan, rowCount -> {});
      String trigger =
          isBeforePublish
              ? ".*(/\\.snapshot-4.*|/[-0-9a-f]{36}\\.metadata\\.json)"
              : ".*(LATEST|version-hint).*";
      AtomicBoolean isRecreated = new AtomicBoolean();
      try (FileCalls calls =
          FileCalls.intercept(
              rounds.directory(),
              (file, writes) -> {
                if (writes && file.matches(trigger) && !isRecreated.getAndSet(true)) {
                  rounds.external().recreate();
                  Files.createDirectories(Path.of(file).getParent());
                }
              })) {
        catchThrowable(() -> rounds.commit(plan, written));
      }

      assertThat(isRecreated).isTrue();
      assertThat(rounds.read()).isEmpty();
      rounds.catchUpAndCompare();
    }
  }
}
