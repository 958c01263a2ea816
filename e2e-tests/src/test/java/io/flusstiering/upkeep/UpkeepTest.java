package io.flusstiering.upkeep;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.flusstiering.e2e.harness.TestLake;
import io.flusstiering.e2e.harness.TestTable;
import io.flusstiering.lake.CommitRefusedException;
import io.flusstiering.lake.TableUpkeep;
import io.flusstiering.lake.TableUpkeep.Effort;
import io.flusstiering.lake.TableUpkeep.Policy;
import io.flusstiering.playground.Await;
import io.flusstiering.round.UpkeepCounts;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.fluss.row.GenericRow;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

class UpkeepTest {
  private static final Policy NEITHER = new Policy(false, false);

  @TempDir private Path root;

  @ParameterizedTest
  @EnumSource(TestLake.class)
  void cleanupRemovesTheFilesOfDeadRoundsAndNoOthers(TestLake lake) throws IOException {
    try (LakeRounds table = new LakeRounds(lake, root, false, Map.of(), Map.of())) {
      table.round(table.changes(10));
      table.round(table.changes(10));
      table.upkeep(null, Effort.SETTLE, false);
      Path foreign = lake.dataFiles(table.directory).get(0).resolveSibling("data-foreign.parquet");
      Files.createFile(foreign);
      Long head = table.head();
      byte[] dead = table.write(table.load().writingFor(LakeRounds.USER), table.changes(10));
      table.write(table.load().writingFor(TableUpkeep.USER), table.changes(10));
      List<GenericRow> slowRows = table.changes(10);
      byte[] slow = table.write(table.load().writingFor("another job"), slowRows);
      List<GenericRow> sinkRows = table.changes(10);
      byte[] inSavepoint = table.write(table.load(), sinkRows);
      assertThat(table.upkeep(NEITHER, Effort.ROUTINE, true)).isEqualTo(UpkeepCounts.NONE);

      table.round(table.changes(10));
      assertThat(table.upkeep(NEITHER, Effort.ROUTINE, true).removedFiles()).isOne();
      assertThatThrownBy(() -> table.commit(LakeRounds.USER, head, dead, List.of()))
          .isInstanceOf(CommitRefusedException.class);
      // A compaction's files die with the next compaction.
      assertThat(table.upkeep(null, Effort.SETTLE, true).removedFiles()).isOne();

      table.commit("another job", head, slow, slowRows);
      table.commit("a sink", head, inSavepoint, sinkRows);
      assertThat(table.upkeep(NEITHER, Effort.ROUTINE, true)).isEqualTo(UpkeepCounts.NONE);
      assertThat(lake.unreferencedFiles(table.directory)).containsExactly(foreign);
      table.assertEqualsModel();
    }
  }

  @ParameterizedTest
  @EnumSource(TestLake.class)
  void itRunsBesideRoundsThatUpdateKeys(TestLake lake) throws IOException {
    try (LakeRounds table =
            new LakeRounds(lake, root, true, LakeRounds.shortRetention(lake), Map.of());
        Upkeep upkeep = table.newUpkeep()) {
      for (int step = 1; step <= 3; step++) {
        for (int round = 0; round < 8; round++) {
          table.round(table.changes(500));
          table.tell(upkeep);
        }
        int due = step;
        Await.until(
            () -> upkeep.counts(table.target()).compactions() >= due,
            TestTable.PATIENCE,
            () -> "a compaction, with " + upkeep.counts(table.target()));
      }
      Await.until(
          () -> upkeep.counts(table.target()).expiredSnapshots() > 0,
          TestTable.PATIENCE,
          () -> "an expiry");

      assertThat(upkeep.counts(table.target()).lastError()).isEmpty();
      table.assertEqualsModel();
    }
  }

  /** Fluss's switches are given for the service only. An empty flag is one that is not set. */
  @ParameterizedTest
  @CsvSource({
    "false,      , false",
    "false, true , true",
    "true , false, true",
    "     ,      , true",
    "     , false, false"
  })
  void theJobsFlagsAddToFlussSwitchesAndOverruleTheLakes(Boolean ofFluss, String flag, boolean on)
      throws IOException {
    Map<String, String> flags =
        flag == null
            ? Map.of()
            : Map.of(
                "lake.tiering.auto-compaction", flag, "lake.tiering.auto-expire-snapshot", flag);
    Map<String, String> retention =
        Map.of("snapshot.num-retained.min", "1", "snapshot.num-retained.max", "1");
    try (LakeRounds table = new LakeRounds(TestLake.PAIMON, root, false, retention, flags)) {
      table.round(table.changes(1));
      table.round(table.changes(1));

      assertThat(
              table.upkeep(
                  ofFluss == null ? null : new Policy(ofFluss, ofFluss), Effort.SETTLE, false))
          .isEqualTo(on ? new UpkeepCounts(1, 2, 0, 0, "") : UpkeepCounts.NONE);
    }
  }

  @ParameterizedTest
  @CsvSource({"PAIMON, false", "PAIMON, true", "ICEBERG, false", "ICEBERG, true"})
  void aRoundCommitsWhileACompactionGivesWayAndAStoppedOneLeavesNothing(
      TestLake lake, boolean keyed) throws IOException {
    try (LakeRounds table = new LakeRounds(lake, root, keyed, Map.of(), Map.of())) {
      table.round(table.changes(1_000));
      table.round(table.changes(1_000));
      TableUpkeep upkeep = table.load().upkeep().orElseThrow();
      TableUpkeep.Pace stopsOnceWriting =
          () -> {
            if (!lake.unreferencedFiles(table.directory).isEmpty()) {
              throw new InterruptedIOException();
            }
          };
      AtomicInteger calls = new AtomicInteger();
      TableUpkeep.Pace letsARoundPass =
          () -> {
            try {
              if (calls.incrementAndGet() == 2) {
                table.round(table.changes(1_000));
              }
            } catch (IOException e) {
              throw new UncheckedIOException(e);
            }
          };

      assertThat(upkeep.compact(Effort.SETTLE, root, letsARoundPass)).isTrue();
      assertThat(calls).hasValueGreaterThan(1);
      table.assertEqualsModel();

      table.round(table.changes(20_000));
      assertThatThrownBy(() -> upkeep.compact(Effort.SETTLE, root, stopsOnceWriting))
          .isInstanceOf(IOException.class);
      assertThat(lake.unreferencedFiles(table.directory)).isEmpty();
      table.assertEqualsModel();
    }
  }

  @ParameterizedTest
  @EnumSource(TestLake.class)
  void aFailedCompactionIsReportedAndExpiryGoesOn(TestLake lake) throws IOException {
    try (LakeRounds table =
        new LakeRounds(lake, root, false, LakeRounds.shortRetention(lake), Map.of())) {
      for (int round = 0; round < 12; round++) {
        table.round(table.changes(1));
      }
      Files.writeString(lake.dataFiles(table.directory).get(0), "not Parquet");

      UpkeepCounts counts = table.upkeep(null, Effort.ROUTINE, false);
      assertThat(counts.lastError()).startsWith("Compaction of db.t has failed: ");
      assertThat(counts.expiredSnapshots()).isEqualTo(3);
      assertThat(lake.dataFiles(table.directory)).hasSize(12);
      assertThat(lake.unreferencedFiles(table.directory)).isEmpty();
    }
  }
}
