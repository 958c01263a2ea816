package io.flusstiering.e2e.mirrors;

import static io.flusstiering.e2e.harness.Eventually.await;
import static io.flusstiering.e2e.harness.TestTable.assertSameRows;
import static io.flusstiering.e2e.harness.TestTable.row;
import static io.flusstiering.e2e.mirrors.Destination.fluss;
import static io.flusstiering.e2e.mirrors.Destination.log;
import static io.flusstiering.e2e.mirrors.Destination.run;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.flusstiering.CommitReport;
import io.flusstiering.FlussTiering;
import io.flusstiering.e2e.harness.RunningJob;
import io.flusstiering.e2e.harness.TestLake;
import io.flusstiering.e2e.harness.TestTable;
import java.nio.file.Path;
import java.time.Instant;
import java.time.LocalDateTime;
import java.util.List;
import java.util.Map;
import java.util.TimeZone;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.fluss.metadata.Schema;
import org.apache.fluss.metadata.TablePath;
import org.apache.fluss.row.TimestampLtz;
import org.apache.fluss.row.TimestampNtz;
import org.apache.fluss.types.DataTypes;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

@ParameterizedClass
@EnumSource(TestLake.class)
class ExportTest {
  /** What the operator behind an export does with a report, by a key that Flink can ship. */
  private static final Map<UUID, Callable<?>> DOWNSTREAM = new ConcurrentHashMap<>();

  @Parameter TestLake lake;

  @ParameterizedTest
  @SideBySide
  @ValueSource(
      strings = {"append", "overwrite", "overwrite-partitions", "error-if-exists", "ignore"})
  void everySaveModeCreatesAMissingTable(String mode) throws Exception {
    Destination to = Destination.of(lake);
    try (TestTable source = log(20, "a")) {
      run(to.export(source).saveMode(mode));
      to.assertHolds(source);
      assertThat(to.snapshots(source)).hasSize(1);
    }
  }

  @Test
  @SideBySide
  void appendAddsOnlyWhatTheTargetHasNotHad() throws Exception {
    Destination to = Destination.of(lake);
    try (TestTable source = log(20, "a");
        TestTable other = log(5, "other")) {
      run(to.export(other, source));
      run(to.export(source));
      run(to.export(source));
      assertThat(to.snapshots(source)).hasSize(2);
      source.write(20, 30, "b");
      run(to.export(source));
      assertSameRows(
          to.rows(source),
          Stream.concat(source.expected().stream(), other.expected().stream()).toList());
    }
  }

  @Test
  @SideBySide
  void overwriteReplacesTheRowsOfEverySource() throws Exception {
    Destination to = Destination.of(lake);
    try (TestTable source = log(20, "a");
        TestTable other = log(5, "other")) {
      run(to.export(source));
      run(to.export(other, source));
      run(to.export(source).saveMode("overwrite"));
      to.assertHolds(source);
      assertThat(to.snapshots(source)).hasSize(3);
      source.write(20, 30, "b");
      run(to.export(source));
      to.assertHolds(source);
    }
  }

  @Test
  @SideBySide
  void overwriteOfAKeyedTableKeepsNoOtherKeys() throws Exception {
    Destination to = Destination.of(lake);
    try (TestTable source = TestTable.keyed(fluss(), Map.of());
        TestTable other = TestTable.keyed(fluss(), Map.of())) {
      other.write(0, 30, "other");
      run(to.export(other, source));
      source.write(0, 20, "a");
      source.write(5, 10, "b");
      source.delete(1, 6);
      run(to.export(source).saveMode("overwrite"));
      to.assertHolds(source);
    }
  }

  @Test
  @SideBySide
  void errorIfExistsAndIgnoreLeaveATableAlone() throws Exception {
    Destination to = Destination.of(lake);
    try (TestTable source = log(20, "a")) {
      run(to.export(source));
      List<Path> before = to.files();
      source.write(20, 30, "b");
      assertThatThrownBy(() -> run(to.export(source).saveMode("error-if-exists")))
          .rootCause()
          .hasMessageContainingAll(source.path().toString(), "'save-mode' is error-if-exists");
      run(to.export(source).saveMode("ignore"));
      assertThat(to.files()).isEqualTo(before);
    }
  }

  @Test
  @SideBySide
  void anEmptySourceMakesAnEmptyTableAndOverwritesWithNothing() throws Exception {
    Destination to = Destination.of(lake);
    try (TestTable empty = log(0, "");
        TestTable other = log(5, "other")) {
      run(to.export(empty));
      assertThat(to.rows(empty)).isEmpty();
      run(to.export(other, empty));
      run(to.export(empty).saveMode("overwrite"));
      assertThat(to.rows(empty)).isEmpty();
    }
  }

  @ParameterizedTest
  @SideBySide
  @ValueSource(strings = {"streaming", "batch"})
  void threeWritersMakeOneSnapshot(String mode) throws Exception {
    Destination to = Destination.of(lake);
    Schema schema = TestTable.idAndName().build();
    var buckets = TestTable.describe(fluss(), schema, Map.of()).distributedBy(3, "id");
    Map<String, String> flink =
        Map.of(
            "parallelism.default", "3", "pipeline.name", "nightly", "execution.runtime-mode", mode);
    try (TestTable source = TestTable.create(fluss(), buckets.build())) {
      source.write(0, 300, "a");
      try (RunningJob job =
          RunningJob.start(to.export(source).option("round.max-rows", "10"), flink)) {
        job.awaitEnd();
        assertThat(job.reports()).extracting(CommitReport::rowCount).containsExactly(300L);
      }
      to.assertHolds(source);
      assertThat(lake.dataFiles(to.directory(source))).hasSize(3);
      assertThat(to.snapshots(source)).hasSize(1);
      assertThat(to.snapshots(source).get(0))
          .containsEntry("fluss-tiering.job", "nightly")
          .containsKey("fluss-tiering.run");
    }
  }

  @Test
  @SideBySide
  void theSnapshotHasTheNameThatTheJobIsStartedUnder() throws Exception {
    Destination to = Destination.of(lake);
    try (TestTable source = log(5, "a")) {
      var env = StreamExecutionEnvironment.getExecutionEnvironment(RunningJob.loopback());
      to.export(source).attachTo(env);
      env.execute("month's end");
      assertThat(to.snapshots(source).get(0)).containsEntry("fluss-tiering.job", "month's end");
    }
  }

  @Test
  @SideBySide
  void aDownstreamFailureLeavesNoNewTable() {
    Destination to = Destination.of(lake);
    try (TestTable source = log(20, "a")) {
      assertThatThrownBy(() -> runBefore(to.export(source), () -> failOnceWritten(to, 0)))
          .hasRootCauseMessage("downstream");
      await("the files to go", () -> to.files().isEmpty());
    }
  }

  @ParameterizedTest
  @SideBySide
  @ValueSource(strings = {"append", "overwrite"})
  void aDownstreamFailureLeavesAnExistingTableUnchanged(String mode) throws Exception {
    Destination to = Destination.of(lake);
    try (TestTable source = log(20, "a")) {
      run(to.export(source));
      List<Path> before = to.files();
      source.write(20, 30, "b");
      assertThatThrownBy(
              () ->
                  runBefore(
                      to.export(source).saveMode(mode), () -> failOnceWritten(to, before.size())))
          .hasRootCauseMessage("downstream");
      await("the files to go", () -> to.files().equals(before));
    }
  }

  @ParameterizedTest
  @SideBySide
  @ValueSource(booleans = {true, false})
  void anOverwriteFailsIfSomeoneElseWritesMeanwhile(boolean exists) throws Exception {
    Destination to = Destination.of(lake);
    try (TestTable source = log(20, "a");
        TestTable other = log(5, "other")) {
      if (exists) {
        run(to.export(other, source));
        other.write(5, 10, "meanwhile");
      }
      Callable<?> otherWriter =
          () -> {
            run(to.export(other, source));
            return null;
          };
      assertThatThrownBy(() -> runBefore(to.export(source).saveMode("overwrite"), otherWriter))
          .rootCause()
          .hasMessageMatching("(?is).*(somebody else has written|another writer).*");
      assertSameRows(to.rows(source), other.expected());
      assertThat(lake.unreferencedFiles(to.directory(source))).isEmpty();
    }
  }

  @Test
  @SideBySide
  void timesKeepTheirValuesInAJvmInLosAngeles() throws Exception {
    assertThat(TimeZone.getDefault().getID()).isEqualTo("America/Los_Angeles");
    Destination to = Destination.of(lake);
    Schema schema =
        Schema.newBuilder()
            .column("day", DataTypes.DATE())
            .column("wall", DataTypes.TIMESTAMP(6))
            .column("moment", DataTypes.TIMESTAMP_LTZ(6))
            .build();
    // The clocks there skip this wall time, and at this moment it is still the day before.
    LocalDateTime wall = LocalDateTime.parse("2026-03-08T02:30:00.000001");
    Instant moment = Instant.parse("2026-03-08T02:30:00Z");
    try (TestTable source =
        TestTable.create(fluss(), TestTable.describe(fluss(), schema, Map.of()).build())) {
      int day = (int) wall.toLocalDate().toEpochDay();
      source.write(
          row(day, TimestampNtz.fromLocalDateTime(wall), TimestampLtz.fromInstant(moment)));
      run(
          to.export(source)
              .option("partition-by", lake == TestLake.PAIMON ? "day" : "day(moment)"));
      assertThat(to.rows(source)).containsExactly(List.of(wall.toLocalDate(), wall, moment));
      assertThat(lake.dataFiles(to.directory(source)))
          .singleElement()
          .asString()
          .contains("day=2026-03-08");
    }
  }

  @Test
  @SideBySide
  void aMisfitInOneTableStopsAllBeforeAnythingIsWritten() throws Exception {
    Destination to = Destination.of(lake);
    Schema numbers =
        Schema.newBuilder()
            .column("id", DataTypes.BIGINT())
            .column("name", DataTypes.INT())
            .build();
    try (TestTable fits = log(5, "a");
        TestTable misfit = log(5, "b");
        TestTable other =
            TestTable.create(fluss(), TestTable.describe(fluss(), numbers, Map.of()).build())) {
      run(to.export(other, misfit));
      List<Path> before = to.files();
      misfit.addColumn("added", DataTypes.INT());
      assertThatThrownBy(
              () -> run(to.export(fits).option("tables", fits.path() + "," + misfit.path())))
          .rootCause()
          .hasMessageContainingAll(misfit.path().toString(), "'name' is STRING", "fit INT");
      assertThat(to.files()).isEqualTo(before);
    }
  }

  @Test
  @SideBySide
  void aMissingSourceOrASharedTargetIsRefused() {
    Destination to = Destination.of(lake);
    try (TestTable source = log(5, "a");
        TestTable namesake =
            TestTable.create(
                fluss(),
                TablePath.of("elsewhere", source.path().getTableName()),
                source.info().toTableDescriptor())) {
      assertThatThrownBy(() -> run(to.export(source).option("tables", "e2e.absent")))
          .rootCause()
          .hasMessageContaining("e2e.absent, but Fluss has no such table");
      FlussTiering both =
          to.export(source)
              .option("tables", source.path() + "," + namesake.path())
              .option("target.database", "one");
      assertThatThrownBy(() -> run(both)).rootCause().hasMessageContaining("to one table");
      assertThat(to.files()).isEmpty();
    }
  }

  @Test
  @SideBySide
  void overwritePartitionsKeepsPartitionsWithoutRows() throws Exception {
    Destination to = Destination.of(lake);
    try (TestTable source = log(3, "a");
        TestTable other = log(6, "other")) {
      run(to.export(other, source).option("partition-by", "id"));
      run(to.export(source).saveMode("overwrite-partitions"));
      assertSameRows(
          to.rows(source),
          Stream.concat(
                  source.expected().stream(),
                  other.expected().stream().filter(row -> (Long) row.get(0) >= 3))
              .toList());
      assertThat(to.snapshots(source)).hasSize(2);

      source.addColumn("added", DataTypes.INT());
      assertThatThrownBy(() -> run(to.export(source).option("schema-evolution", "none")))
          .rootCause()
          .hasMessageContainingAll("no column 'added'", "'schema-evolution'");
    }
  }

  private static Object failOnceWritten(Destination to, int filesBefore) {
    assertThat(to.files()).hasSizeGreaterThan(filesBefore);
    throw new IllegalStateException("downstream");
  }

  /** Runs an export in front of an operator, which acts when the files are written. */
  private static void runBefore(FlussTiering export, Callable<?> operator) throws Exception {
    UUID key = UUID.randomUUID();
    DOWNSTREAM.put(key, operator);
    Consumer<StreamExecutionEnvironment> program =
        env -> export.attachTo(env).rebalance().filter(row -> DOWNSTREAM.get(key).call() != null);
    try (RunningJob job = RunningJob.start(program, RunningJob.loopback())) {
      job.awaitEnd();
    }
  }
}
