package io.flusstiering.e2e.mirrors;

import static io.flusstiering.e2e.harness.TestTable.assertSameRows;
import static io.flusstiering.e2e.harness.TestTable.row;
import static io.flusstiering.e2e.mirrors.Destination.fluss;
import static io.flusstiering.e2e.mirrors.Destination.log;
import static io.flusstiering.e2e.mirrors.Destination.run;
import static org.assertj.core.api.Assertions.assertThat;

import io.flusstiering.FlussTiering;
import io.flusstiering.e2e.harness.RunningJob;
import io.flusstiering.e2e.harness.TestLake;
import io.flusstiering.e2e.harness.TestTable;
import io.flusstiering.playground.Await;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.apache.fluss.metadata.Schema;
import org.apache.fluss.metadata.TableDescriptor;
import org.apache.fluss.metadata.TablePath;
import org.apache.fluss.types.DataTypes;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

@ParameterizedClass
@EnumSource(TestLake.class)
@SuppressWarnings("try") // A job is a resource only to be closed.
class MirrorTest {
  @Parameter TestLake lake;

  @Test
  @SideBySide
  void aPatternTakesLaterTablesPartitionsAndColumns() {
    Destination to = Destination.of(lake);
    String database = "pattern_" + lake.format();
    Schema keyed = TestTable.idAndName().primaryKey("id", "name").build();
    TableDescriptor plain =
        TestTable.describe(fluss(), TestTable.idAndName().build(), Map.of()).build();
    try (TestTable first = TestTable.create(fluss(), TablePath.of(database, "in_first"), plain);
        TestTable unmatched = TestTable.create(fluss(), TablePath.of(database, "out"), plain);
        RunningJob job = RunningJob.start(to.mirror(first).option("tables", database + ".in_*"))) {
      first.write(0, 10, "a");
      to.awaitHolds(first);
      first.addColumn("added", DataTypes.INT());
      first.write(row(10L, "b", 7));
      to.awaitHolds(first);
      try (TestTable later =
          TestTable.create(
              fluss(),
              TablePath.of(database, "in_later"),
              TestTable.describe(fluss(), keyed, Map.of()).partitionedBy("name").build())) {
        later.write(0, 10, "x");
        to.awaitHolds(later);
        later.write(0, 10, "y");
        later.delete(List.of(row(3L, "x")));
        to.awaitHolds(later);
        assertThat(lake.dataFiles(to.directory(later)))
            .allMatch(f -> f.toString().contains("/name="));
      }
      assertThat(to.directory(unmatched)).doesNotExist();
      assertThat(job.restarts()).isZero();
    }
  }

  @Test
  @SideBySide
  void oneSourceFeedsBothLakesAtOnce() {
    Destination paimon = Destination.of(TestLake.PAIMON);
    Destination iceberg = Destination.of(TestLake.ICEBERG);
    // This cluster hashes keys the way of its own lake, which is not the way of the other.
    try (TestTable source =
            TestTable.keyed(lake.cluster(), Map.of("table.datalake.enabled", "false"));
        RunningJob job =
            RunningJob.start(
                env -> {
                  paimon.mirror(source).attachTo(env);
                  iceberg.mirror(source).attachTo(env);
                },
                RunningJob.loopback())) {
      for (int round = 0; round < 2; round++) {
        source.write(round * 20, round * 20 + 50, "round " + round);
        source.delete(round + 3);
        paimon.awaitHolds(source);
        iceberg.awaitHolds(source);
      }
    }
  }

  @Test
  @SideBySide
  void aNewTargetTakesItsNameColumnsPartitioningAndOptions() throws Exception {
    Destination to = Destination.of(lake);
    Schema schema = TestTable.idAndName().column("private", DataTypes.STRING()).build();
    boolean paimon = lake == TestLake.PAIMON;
    try (TestTable source =
        TestTable.create(fluss(), TestTable.describe(fluss(), schema, Map.of()).build())) {
      source.write(row(1L, "ab", "x"), row(2L, "cd", "y"));
      run(
          to.export(source)
              .option("target.database", "archive")
              .option("target.table", "names")
              .option("columns", "name, id")
              .option("partition-by", paimon ? "name" : "truncate(1, name), bucket(4, id)")
              .option(
                  paimon ? "target.option.file.format" : "target.option.write.format.default",
                  "avro"));
      Path dir = to.directory("archive", "names");
      assertThat(lake.read(dir, List.of("id", "name")))
          .containsExactlyInAnyOrder(List.of(1L, "ab"), List.of(2L, "cd"));
      assertThat(lake.dataFiles(dir))
          .hasSize(2)
          .allMatch(file -> file.toString().matches(".*/name(_trunc)?=[ac].*\\.avro"));
      assertThat(to.files()).noneMatch(file -> Destination.holds(file, "private"));
    }
  }

  @ParameterizedTest
  @SideBySide
  @ValueSource(booleans = {false, true})
  void startupAtATimeTakesWhatChangedSince(boolean keyed) {
    Destination to = Destination.of(lake);
    try (TestTable source = keyed ? TestTable.keyed(fluss(), Map.of()) : log(0, "")) {
      source.write(0, 20, "before");
      Instant start = Instant.now().plusMillis(2);
      Await.until(() -> Instant.now().isAfter(start), TestTable.PATIENCE, () -> "the clock");
      source.write(10, 30, "after");
      if (keyed) {
        source.delete(2, 12);
      }
      try (RunningJob job =
          RunningJob.start(to.mirror(source).option("startup", start.toString()))) {
        to.awaitHolds(source, named(source, "after"));
      }
    }
  }

  @Test
  @SideBySide
  void startupAtTheLatestHoldsOnlyForTheFirstStart() {
    Destination to = Destination.of(lake);
    try (TestTable source = log(20, "before")) {
      FlussTiering mirror = to.mirror(source).option("startup", "latest");
      try (RunningJob job = RunningJob.start(mirror)) {
        job.awaitLog("Committed 0 rows of " + source.path() + " ");
      }
      source.write(20, 30, "after");
      try (RunningJob job = RunningJob.start(mirror)) {
        to.awaitHolds(source, named(source, "after"));
      }
    }
  }

  @ParameterizedTest
  @SideBySide
  @ValueSource(booleans = {false, true})
  void startedTwiceOnOnePathItLosesAndDoublesNothing(boolean keyed) {
    Destination to = Destination.of(lake);
    try (TestTable source = keyed ? TestTable.keyed(fluss(), Map.of()) : log(0, "")) {
      source.write(0, 50, "first");
      FlussTiering mirror =
          FlussTiering.mirror(source.path().toString())
              .bootstrapServers(fluss().bootstrapServers())
              .lake(lake.format(), Map.of())
              .path(to.directory(source).toString())
              .option("freshness", "10 ms");
      try (RunningJob one = RunningJob.start(mirror);
          RunningJob two = RunningJob.start(mirror)) {
        for (int round = 1; round <= 8; round++) {
          source.write(round * 30, round * 30 + 50, "round " + round);
          to.awaitHolds(source);
        }
        assertThat(one.restarts() + two.restarts()).isZero();
      }
      assertSameRows(to.rows(source), source.expected());
    }
  }

  private static List<List<Object>> named(TestTable source, String name) {
    return source.expected().stream().filter(row -> row.get(1).equals(name)).toList();
  }
}
