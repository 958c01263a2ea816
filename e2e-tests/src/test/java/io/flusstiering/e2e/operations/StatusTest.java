package io.flusstiering.e2e.operations;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.flusstiering.FlussTiering;
import io.flusstiering.e2e.harness.IcebergDirectory;
import io.flusstiering.e2e.harness.RunningJob;
import io.flusstiering.e2e.harness.Tampering;
import io.flusstiering.e2e.harness.TestLake;
import io.flusstiering.e2e.harness.TestTable;
import io.flusstiering.engine.TieringEngine;
import io.flusstiering.options.JobOptions;
import io.flusstiering.playground.Await;
import io.flusstiering.playground.ClassPath;
import io.flusstiering.playground.Directories;
import io.flusstiering.playground.JavaProcess;
import io.flusstiering.playground.SqlClient;
import io.flusstiering.playground.TieringJob;
import io.flusstiering.playground.Warehouse;
import io.flusstiering.round.Engine;
import io.flusstiering.round.Run;
import io.flusstiering.round.TableStatus;
import io.flusstiering.round.TableStatus.State;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.types.Row;
import org.apache.flink.util.CollectionUtil;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The commands that only look, from the real bundle and from SQL. */
class StatusTest {
  @ParameterizedTest
  @CsvSource({"PAIMON, true", "ICEBERG, false"})
  void statusAndVerifyTellAHealthyTableFromABrokenOne(TestLake lake, boolean flink1)
      throws Exception {
    String flink = flink1 ? ClassPath.FLINK_1 : ClassPath.FLINK_2;
    try (TestTable healthy = TestTable.log(lake.cluster(), Map.of());
        TestTable broken = TestTable.log(lake.cluster(), Map.of())) {
      Directories.delete(broken.lakeDirectory());
      healthy.write(0, 1_200, "a");
      broken.write(0, 30, "a");
      try (RunningJob job = RunningJob.service(lake.cluster(), Map.of())) {
        healthy.awaitTiered();
        job.awaitLog(broken.path() + " is paused");
      }
      Map<String, String> flags = flags(healthy);

      try (JavaProcess text = start(lake, flink, flags, "status");
          JavaProcess json = start(lake, flink, flags, "status", "--json", "--watch")) {
        assertThat(text.awaitSuccess(TestTable.PATIENCE))
            .containsPattern(healthy.path() + " +ok +0 +0 s +\\d+ (s|min) ago +batch")
            .containsPattern(broken.path() + " +paused +30 ")
            .contains(broken.path() + ": The lake has no table " + broken.path() + ". Restore it");
        json.awaitOutput("}]\n", TestTable.PATIENCE);
        String line = json.output().lines().filter(l -> l.startsWith("[{")).findFirst().get();
        JsonNode tables = new ObjectMapper().readTree(line);
        assertThat(tables)
            .filteredOn(table -> table.get("source_table").asText().equals("" + broken.path()))
            .singleElement()
            .satisfies(table -> assertThat(table.get("lag_rows").longValue()).isEqualTo(30))
            .satisfies(table -> assertThat(table.get("commit_time").isNull()).isTrue());
      }

      flags.put("tables", healthy.path().toString());
      if (flink1) {
        try (JavaProcess verify = start(lake, flink, flags, "verify")) {
          assertThat(verify.awaitSuccess(TestTable.PATIENCE)).contains(": equal, 1,200 rows");
        }
      } else {
        Tampering.rewrite(lake, healthy.lakeDirectory(), id -> id == 7 ? List.of() : List.of("a"));
        try (JavaProcess verify = start(lake, flink, flags, "verify")) {
          assertThat(verify.awaitExit()).isEqualTo(1);
          assertThat(verify.output()).contains(": DIFFERS", ": 1 missing, 0 extra, 0 changed.");
        }
      }
    }
  }

  @Test
  void anErrorThatOnlyTheJobMeetsShowsUntilItIsMended() {
    TestLake lake = TestLake.ICEBERG;
    Map<String, String> wrong = Map.of("iceberg.write.parquet.compression-codec", "zipp");
    try (TestTable table = TestTable.log(lake.cluster(), wrong);
        RunningJob job = RunningJob.service(lake.cluster(), Map.of());
        Engine engine = engine(table)) {
      table.write(0, 10, "a");
      job.awaitLog(table.path() + " is paused");

      Await.until(
          () -> status(engine).state() == State.PAUSED, TestTable.PATIENCE, () -> "a pause");
      assertThat(status(engine).error()).contains("Mend the write properties", "ZIPP");
      assertThat(status(engine).lag().rows()).isEqualTo(10);
      assertThat(status(engine).lag().time()).isPositive();

      IcebergDirectory.open(table.lakeDirectory())
          .updateProperties()
          .set("write.parquet.compression-codec", "zstd")
          .commit();
      table.awaitTiered();
      assertThat(status(engine).state()).isEqualTo(State.OK);
      assertThat(status(engine).error()).isNull();
    }
  }

  @Test
  void sqlShowsAMirrorsStatusAndTiersNothing() throws Exception {
    TestLake lake = TestLake.PAIMON;
    try (TestTable table = TestTable.log(lake.cluster(), Map.of())) {
      Map<String, String> options = flags(table);
      options.putAll(Map.of("tables", table.path().toString(), "target.database", "copies"));
      table.write(0, 10, "a");
      Instant start = Instant.now();
      try (RunningJob export = RunningJob.start(FlussTiering.mirror().options(options).bounded())) {
        export.awaitEnd();
      }
      table.write(10, 15, "a");
      options.putAll(Map.of("connector", "fluss-tiering", "Report", " Status"));
      TableEnvironment sql = TableEnvironment.create(RunningJob.loopback());
      sql.executeSql(
          ("CREATE TABLE tiering (target_table STRING, lag_rows BIGINT, snapshot_id BIGINT,"
                  + " write_path STRING, commit_time TIMESTAMP_LTZ(3)) WITH (%s)")
              .formatted(SqlClient.options(options)));

      List<Row> rows = CollectionUtil.iteratorToList(sql.executeSql("TABLE tiering").collect());

      Instant committed = rows.get(0).getFieldAs("commit_time");
      assertThat(committed).isBetween(start, Instant.now());
      assertThat(rows)
          .containsExactly(
              Row.of("copies." + table.path().getTableName(), 5L, 1L, "batch", committed));
    }
  }

  private static TableStatus status(Engine engine) {
    return engine.status().get(0);
  }

  private static Engine engine(TestTable table) {
    Map<String, String> options = flags(table);
    options.put("tables", table.path().toString());
    return new TieringEngine(new JobOptions(options), new Run("", "", 0), TestLake.scratch("temp"));
  }

  private static Map<String, String> flags(TestTable table) {
    Map<String, String> flags = new HashMap<>(Warehouse.of(table.cluster()).prefixedOptions());
    flags.put("fluss.bootstrap.servers", table.cluster().bootstrapServers());
    return flags;
  }

  private static JavaProcess start(
      TestLake lake, String flink, Map<String, String> flags, String... words) {
    JavaProcess.Builder command =
        JavaProcess.of(TieringJob.ourClassPath(lake.format(), flink), TieringJob.MAIN_CLASS);
    command.args(words);
    flags.forEach((key, value) -> command.args("--" + key, value));
    return command.start(TestLake.scratch("command").resolve("command.log"));
  }
}
