package io.flusstiering.e2e.mirrors;

import static io.flusstiering.e2e.harness.Eventually.await;
import static io.flusstiering.e2e.mirrors.Destination.log;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.flusstiering.e2e.harness.RunningJob;
import io.flusstiering.e2e.harness.TestLake;
import io.flusstiering.e2e.harness.TestTable;
import io.flusstiering.playground.SqlClient;
import io.flusstiering.playground.Warehouse;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.table.api.bridge.java.StreamTableEnvironment;
import org.apache.flink.types.Row;
import org.apache.flink.util.CloseableIterator;
import org.apache.flink.util.CollectionUtil;
import org.apache.flink.util.ExceptionUtils;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@Timeout(180)
class SqlTest {
  private static final String SECRET = "hunter2";
  private static final Map<String, String> EXPORT = Map.of("bounded", "true");

  @ParameterizedTest
  @SideBySide
  @CsvSource({"PAIMON, streaming", "PAIMON, batch", "ICEBERG, streaming", "ICEBERG, batch"})
  void anExportIsCommittedWhenItsQueryEnds(TestLake lake, String mode) {
    Destination to = Destination.of(lake);
    try (TestTable source = log(20, "a")) {
      TableEnvironment sql = session(mode);
      declare(
          sql,
          "write_path STRING, row_count BIGINT, snapshot_id BIGINT",
          to.options(source),
          EXPORT);
      assertThat(query(sql, "SELECT * FROM commits")).containsExactly(Row.of("batch", 20L, null));
      to.assertHolds(source);
      source.write(20, 30, "b");
      assertThat(query(sql, "SELECT COUNT(*), SUM(row_count) FROM commits"))
          .containsExactly(Row.of(1L, 10L));
      to.assertHolds(source);
    }
  }

  @ParameterizedTest
  @SideBySide
  @CsvSource({"PAIMON, batch", "ICEBERG, streaming"})
  void aQueryThatFailsCommitsNothing(TestLake lake, String mode) {
    Destination to = Destination.of(lake);
    try (TestTable source = log(20, "a")) {
      TableEnvironment sql = session(mode);
      declare(sql, "write_path STRING", to.options(source), EXPORT);
      assertThatThrownBy(() -> query(sql, "SELECT CAST(MAX(write_path) AS INT) FROM commits"))
          .hasStackTraceContaining("NumberFormatException");
      await("the files to go", () -> to.files().isEmpty());
    }
  }

  @Test
  @SideBySide
  void aMirrorReportsEachCommitInEveryColumn() throws Exception {
    Destination to = Destination.of(TestLake.PAIMON);
    Instant start = Instant.now();
    try (TestTable source = log(20, "a")) {
      TableEnvironment sql = session("streaming");
      declare(
          sql,
          "source_table STRING, target_table STRING, snapshot_id BIGINT, row_count BIGINT,"
              + " write_path STRING, fallback_reason STRING, commit_time TIMESTAMP_LTZ(3),"
              + " round_id STRING",
          to.options(source),
          Map.of("target.table", "copy"));
      try (CloseableIterator<Row> reports = sql.executeSql("SELECT * FROM commits").collect()) {
        Row report = reports.next();
        String round =
            to.lake().snapshots(to.directory("e2e", "copy")).get(0).get("fluss-tiering.round");
        Instant time = report.getFieldAs("commit_time");
        assertThat(time).isBetween(start, Instant.now());
        assertThat(report)
            .isEqualTo(
                Row.of(source.path().toString(), "e2e.copy", 1L, 20L, "batch", null, time, round));
        source.write(20, 21, "b");
        assertThat(reports.next().getField("snapshot_id")).isEqualTo(2L);
      }
    }
  }

  @Test
  @SideBySide
  void withoutTablesItIsTheService() throws Exception {
    TestLake lake = TestLake.ICEBERG;
    try (TestTable source = TestTable.log(lake.cluster(), Map.of())) {
      source.write(0, 20, "a");
      TableEnvironment sql = session("streaming");
      declare(
          sql,
          "source_table STRING",
          Warehouse.of(lake.cluster()).prefixedOptions(),
          Map.of("fluss.bootstrap.servers", lake.cluster().bootstrapServers()));
      String query = "SELECT * FROM commits WHERE source_table = '" + source.path() + "'";
      try (CloseableIterator<Row> reports = sql.executeSql(query).collect()) {
        assertThat(reports.next()).isEqualTo(Row.of(source.path().toString()));
        source.awaitTiered();
        source.assertLakeEqualsModel();
      }
    }
  }

  @Test
  @SideBySide
  void createTableAndExplainStartNothingAndShowNoSecret() throws Exception {
    Destination to = Destination.of(TestLake.PAIMON);
    try (TestTable source = log(20, "a")) {
      var env = StreamExecutionEnvironment.getExecutionEnvironment(RunningJob.loopback());
      TableEnvironment sql = StreamTableEnvironment.create(env);
      declare(
          sql,
          "row_count BIGINT",
          to.options(source),
          Map.of("bounded", "true", "datalake.paimon.token", SECRET));
      assertThat(query(sql, "EXPLAIN JSON_EXECUTION_PLAN SELECT * FROM commits").toString())
          .contains("Committer")
          .doesNotContain(SECRET);
      env.fromData(1).filter(one -> false);
      env.execute();
      assertThat(to.files()).isEmpty();
    }
  }

  @ParameterizedTest
  @SideBySide
  @CsvSource({
    "streaming, row_count BIGINT, savemode, Did you mean 'save-mode'?",
    "streaming, row_count INT, target.table, Declare it as BIGINT",
    "streaming, rows_read BIGINT, target.table, row_count BIGINT",
    "batch, row_count BIGINT, target.table, The table source is unbounded"
  })
  void aMistakeIsNamedAndNoSecretShown(String mode, String column, String option, String advice) {
    try (TestTable source = log(0, "")) {
      TableEnvironment sql = session(mode);
      declare(
          sql,
          column,
          Destination.of(TestLake.PAIMON).options(source),
          Map.of(option, "x", "datalake.paimon.credential", SECRET));
      assertThatThrownBy(() -> query(sql, "SELECT * FROM commits"))
          .extracting(ExceptionUtils::stringifyException)
          .asString()
          .contains(advice)
          .doesNotContain(SECRET);
    }
  }

  static TableEnvironment session(String mode) {
    Configuration config = RunningJob.loopback();
    config.setString("execution.runtime-mode", mode);
    config.setString("pipeline.generic-types", "false");
    return TableEnvironment.create(config);
  }

  private static void declare(
      TableEnvironment sql, String columns, Map<String, String> options, Map<String, String> more) {
    Map<String, String> all = new HashMap<>(options);
    all.putAll(more);
    all.put("connector", "fluss-tiering");
    sql.executeSql(
        "CREATE TABLE commits (%s) WITH (%s)".formatted(columns, SqlClient.options(all)));
  }

  private static List<Row> query(TableEnvironment sql, String query) {
    return CollectionUtil.iteratorToList(sql.executeSql(query).collect());
  }

  @Test
  @SideBySide
  void mirrorRestartsAfterTaskFailure() throws Exception {
    Destination to = Destination.of(TestLake.PAIMON);
    try (TestTable source = log(20, "a")) {
      TableEnvironment sql = session("streaming");
      declare(sql, "row_count BIGINT", to.options(source), Map.of());
      sql.executeSql("CREATE TABLE discarded (n INT) WITH ('connector' = 'blackhole')");
      // The cast fails a task at the first report, and at no later one.
      JobClient job =
          sql.executeSql(
                  "INSERT INTO discarded SELECT CAST(IF(row_count = 20, 'failure', '0') || CAST(row_count AS STRING) AS INT) FROM commits")
              .getJobClient()
              .orElseThrow();
      try {
        to.awaitHolds(source);
        for (int id = 20; id < 23; id++) {
          source.write(id, id + 1, "b");
          to.awaitHolds(source);
        }
      } finally {
        job.cancel().get();
      }
    }
  }
}
