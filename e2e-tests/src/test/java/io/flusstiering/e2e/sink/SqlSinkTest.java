package io.flusstiering.e2e.sink;

import static io.flusstiering.e2e.harness.Eventually.await;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.flusstiering.e2e.harness.RunningJob;
import io.flusstiering.e2e.harness.TestLake;
import io.flusstiering.playground.SqlClient;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.types.RowKind;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** The connector fluss-tiering-sink. */
class SqlSinkTest {
  private static final String COLUMNS = "(id BIGINT, a STRING, b STRING)";
  private static final String KEYED =
      "(id BIGINT, a STRING, b STRING, PRIMARY KEY (id) NOT ENFORCED)";
  private static final String NUMBERED = "SELECT id, 'a' || CAST(id AS STRING), 'b' FROM numbers";

  private SinkTable table;
  private TableEnvironment sql;

  @ParameterizedTest
  @EnumSource
  void aRunIsOneSnapshotInEverySaveMode(TestLake lake) throws Exception {
    declare(lake, "batch", COLUMNS);
    run("INSERT INTO t /*+ OPTIONS('save-mode' = 'error-if-exists') */ " + NUMBERED);
    table.assertHolds(Feed.inserted(10_000));
    assertThat(table.snapshots()).hasSize(1);

    List<Path> files = table.files();
    run("INSERT INTO t /*+ OPTIONS('save-mode' = 'ignore') */ VALUES (1, 'x', 'y')");
    assertThatThrownBy(
            () -> run("INSERT INTO t /*+ OPTIONS('save-mode' = 'error-if-exists') */ " + NUMBERED))
        .hasStackTraceContaining("'save-mode' is error-if-exists");
    assertThat(table.files()).isEqualTo(files);

    run("INSERT OVERWRITE t VALUES (0, 'a0', 'b')");
    run("INSERT INTO t (a, id) VALUES ('a1', 1)");
    table.assertHolds(List.of(List.of(0L, "a0", "b"), Arrays.asList(1L, "a1", null)));
    run("INSERT INTO t /*+ OPTIONS('SAVE_MODE' = 'Overwrite') */ " + NUMBERED + " WHERE id < 0");
    table.assertHolds(List.of());
    assertThat(table.snapshots()).hasSize(4);
  }

  @ParameterizedTest
  @EnumSource
  void aRunThatFailsAnywhereLeavesNothing(TestLake lake) {
    declare(lake, "batch", COLUMNS);
    sql.executeSql("CREATE TABLE nowhere (n INT) WITH ('connector' = 'blackhole')");
    // The second statement fails only after a shuffle, when the first has written its files.
    assertThatThrownBy(
            () ->
                run(
                    """
                    EXECUTE STATEMENT SET BEGIN
                    INSERT INTO t %s;
                    INSERT INTO nowhere SELECT CAST('no ' || CAST(MAX(id) AS STRING) AS INT) FROM numbers;
                    END"""
                        .formatted(NUMBERED)))
        .hasStackTraceContaining("no 9999");
    await("the files to go", () -> table.files().isEmpty());
  }

  @ParameterizedTest
  @EnumSource
  void insertsOfSomeColumnsKeepTheOthers(TestLake lake) throws Exception {
    declare(lake, "batch", KEYED);
    run(
        """
        EXECUTE STATEMENT SET BEGIN
        INSERT INTO t (id, a) VALUES (1, 'a1'), (2, 'a2');
        INSERT INTO t (b, id) VALUES ('b1', 1), ('b3', 3);
        END""");
    run("INSERT INTO t (id, a) VALUES (1, CAST(NULL AS STRING)), (3, 'a3')");
    table.assertHolds(
        List.of(
            Arrays.asList(1L, null, "b1"), Arrays.asList(2L, "a2", null), List.of(3L, "a3", "b3")));
    run("INSERT OVERWRITE t VALUES (3, 'x', 'y')");
    table.assertHolds(List.of(List.of(3L, "x", "y")));

    sql.executeSql("CREATE TABLE keyless %s WITH (%s)".formatted(COLUMNS, with()));
    assertThatThrownBy(() -> run("INSERT INTO keyless VALUES (4, 'x', 'y')"))
        .hasStackTraceContaining("has the primary key [id], but the sink has none");
  }

  @ParameterizedTest
  @EnumSource
  void aStreamingQuerysUpdatesAndDeletesEndAsItsResult(TestLake lake) throws Exception {
    declare(lake, "streaming", "(k BIGINT, n BIGINT, PRIMARY KEY (k) NOT ENFORCED)");
    sql.getConfig().set("execution.checkpointing.interval", "100 ms");
    run(
        "INSERT INTO t /*+ OPTIONS('sink.parallelism' = '3') */"
            + " SELECT MOD(id, 3), COUNT(*) FROM numbers GROUP BY MOD(id, 3) HAVING COUNT(*) < 3334");
    assertThat(table.rows("k", "n"))
        .containsExactlyInAnyOrder(List.of(1L, 3333L), List.of(2L, 3333L));
  }

  @Test
  void theQuerysWatermarkReachesTheSnapshots() throws Exception {
    declare(TestLake.ICEBERG, "streaming", "(id BIGINT)");
    sql.getConfig().set("execution.checkpointing.interval", "100 ms");
    sql.executeSql(
        """
        CREATE TABLE events (id BIGINT, ts AS TO_TIMESTAMP_LTZ(id, 3),
          WATERMARK FOR ts AS ts - INTERVAL '1' SECOND)
        WITH ('connector' = 'datagen', 'rows-per-second' = '100',
          'fields.id.min' = '4999', 'fields.id.max' = '5000')""");
    JobClient job =
        sql.executeSql("INSERT INTO t SELECT id FROM events").getJobClient().orElseThrow();
    try {
      await(
          "the watermark",
          () ->
              Files.exists(table.dir().resolve("metadata/version-hint.text"))
                  && table.snapshots().stream()
                      .anyMatch(each -> "4000".equals(each.get("fluss-tiering.watermark"))));
    } finally {
      job.cancel().get();
    }
  }

  @ParameterizedTest
  @EnumSource
  void everyTypeArrivesFromPlainAndFromBinaryRows(TestLake lake) throws Exception {
    declare(
        lake,
        "batch",
        """
        (c0 BOOLEAN, c1 INT, c2 BIGINT, c3 FLOAT, c4 DOUBLE, c5 CHAR(2), c6 VARCHAR(30), c7 BYTES,
         c8 BINARY(2), c9 DECIMAL(12, 2), c10 DECIMAL(38, 1), c11 DATE, c12 TIME(3), c13 TIMESTAMP(3),
         c14 TIMESTAMP_LTZ(6), c15 ARRAY<ROW<x INT, y STRING>>, c16 MAP<STRING, ARRAY<INT>>,
         c17 TINYINT, c18 SMALLINT)""");
    sql.getConfig().set("table.local-time-zone", "UTC");
    String values =
        """
        VALUES (TRUE, -1, 9223372036854775807, 1.5, -2.5, 'ab', 'longer than seven: é', x'00ff',
          x'0102', -0.01, CAST('-1234567890123456789012345678901234567.8' AS DECIMAL(38, 1)),
          DATE '1969-12-31',
          TIME '23:59:59', TIMESTAMP '1969-12-31 23:59:59.999',
          CAST(TIMESTAMP '2027-01-31 08:00:00.123456' AS TIMESTAMP_LTZ(6)),
          ARRAY[ROW(1, 'x'), CAST(NULL AS ROW<x INT, y STRING>)], MAP['k', ARRAY[1, NULL]],
          CAST(-128 AS TINYINT), CAST(-300 AS SMALLINT))""";
    run("INSERT INTO t /*+ OPTIONS('sink.parallelism' = '1') */ " + values);
    // Rows that cross the network come as binary ones.
    run("INSERT INTO t /*+ OPTIONS('sink.parallelism' = '2') */ " + values);
    run("INSERT INTO t (c0) VALUES (CAST(NULL AS BOOLEAN))");
    boolean widened = lake == TestLake.ICEBERG;
    List<Object> row =
        List.of(
            true,
            -1,
            Long.MAX_VALUE,
            1.5f,
            -2.5,
            "ab",
            "longer than seven: é",
            ByteBuffer.wrap(new byte[] {0, -1}),
            ByteBuffer.wrap(new byte[] {1, 2}),
            new BigDecimal("-0.01"),
            new BigDecimal("-1234567890123456789012345678901234567.8"),
            LocalDate.parse("1969-12-31"),
            LocalTime.parse("23:59:59"),
            LocalDateTime.parse("1969-12-31T23:59:59.999"),
            Instant.parse("2027-01-31T08:00:00.123456Z"),
            Arrays.asList(List.of(1, "x"), null),
            Map.of("k", Arrays.asList(1, null)),
            widened ? (Object) (-128) : (Object) (byte) -128,
            widened ? (Object) (-300) : (Object) (short) -300);
    assertThat(table.rows(IntStream.range(0, 19).mapToObj(i -> "c" + i).toArray(String[]::new)))
        .containsExactlyInAnyOrder(row, row, Collections.nCopies(19, null));
  }

  @ParameterizedTest
  @EnumSource
  void aStreamingJobThatEndsNeedsNoCheckpoints(TestLake lake) throws Exception {
    declare(lake, "streaming", COLUMNS + " PARTITIONED BY (b)");
    run("INSERT INTO t PARTITION (b = 'b') VALUES (0, 'a0'), (1, 'a1')");
    table.assertHolds(Feed.inserted(2));
    assertThat(lake.dataFiles(table.dir())).allMatch(file -> file.toString().contains("/b=b/"));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          streaming | (id BIGINT, a STRING) | INSERT INTO t SELECT * FROM endless | Set 'execution.checkpointing.interval'
          streaming | (id BIGINT, a STRING) | INSERT OVERWRITE t SELECT * FROM endless | are for batch jobs
          streaming | (id BIGINT, a STRING) | INSERT INTO t SELECT COUNT(*), a FROM endless GROUP BY a | update changes
          batch | (id BIGINT, a STRING) PARTITIONED BY (a) | INSERT OVERWRITE t /*+ OPTIONS('save-mode' = 'overwrite') */ PARTITION (a = 'x') VALUES (1) | not one PARTITION
          batch | (id BIGINT) | INSERT OVERWRITE t /*+ OPTIONS('save-mode' = 'ignore') */ VALUES (1) | goes against its 'save-mode'
          batch | (id BIGINT) | INSERT INTO t /*+ OPTIONS('tables' = 'a.b') */ VALUES (1) | not for the sink
          batch | (id BIGINT) | INSERT INTO t /*+ OPTIONS('primary-key' = 'di') */ VALUES (1) | no column 'di'
          batch | (id BIGINT) | INSERT INTO t /*+ OPTIONS('sink.parallelism' = '0') */ VALUES (1) | above zero
          batch | (id BIGINT PRIMARY KEY NOT ENFORCED, a INT) | INSERT INTO t /*+ OPTIONS('primary-key' = 'a') */ VALUES (1, 2) | differs from the table's PRIMARY KEY
          """)
  void whatCannotWorkIsRefusedAtSubmission(
      String mode, String columns, String statement, String reason) {
    declare(TestLake.PAIMON, mode, columns);
    sql.executeSql("CREATE TABLE endless (id BIGINT, a STRING) WITH ('connector' = 'datagen')");
    assertThatThrownBy(() -> sql.executeSql(statement)).hasStackTraceContaining(reason);
    assertThat(table.files()).isEmpty();
  }

  @Test
  void explainReachesNoLake() {
    declare(TestLake.ICEBERG, "batch", COLUMNS);
    assertThat(sql.explainSql("INSERT INTO t " + NUMBERED)).contains("Sink(table=");
    assertThat(table.files()).isEmpty();
  }

  private void declare(TestLake lake, String mode, String columns) {
    table = SinkTable.of(lake);
    Configuration config = RunningJob.loopback();
    config.setString("execution.runtime-mode", mode);
    config.setString("pipeline.generic-types", "false");
    sql = TableEnvironment.create(config);
    sql.executeSql("CREATE TABLE t %s WITH (%s)".formatted(columns, with()));
    sql.executeSql(
        "CREATE TABLE numbers (id BIGINT) WITH ('connector' = 'datagen', 'fields.id.kind' ="
            + " 'sequence', 'fields.id.start' = '0', 'fields.id.end' = '9999', 'number-of-rows' ="
            + " '10000', 'rows-per-second' = '1000000')");
  }

  private String with() {
    return "'connector' = 'fluss-tiering-sink', " + SqlClient.options(table.options());
  }

  private void run(String statement) throws Exception {
    sql.executeSql(statement).await();
  }

  @ParameterizedTest
  @EnumSource
  void statusShowsLastCommitAndLastError(TestLake lake) throws Exception {
    SinkTable target = SinkTable.of(lake);
    SqlSession session = new SqlSession(SqlSession.Mode.BATCH, 1);
    session.execute(
        "CREATE TABLE status (source_table STRING, target_table STRING, state STRING, snapshot_id BIGINT, last_error STRING) WITH (%s)"
            .formatted(
                SqlSession.formatOptions(target, "connector=fluss-tiering", "report=status")));
    String query =
        "SELECT source_table, target_table, state, snapshot_id IS NOT NULL, last_error LIKE '%UPDATE_AFTER%' FROM status";
    try (SinkJob job =
        SinkJob.start(new Feed().insert(0, 5), target.sink(), Map.of("pipeline.name", "orders"))) {
      job.commit();
      assertThat(session.query(query))
          .containsExactly(Arrays.asList("sink: orders", "db.t", "ok", true, null));
      job.feed().add(RowKind.UPDATE_AFTER, 1L, "a", "b");
      assertThatThrownBy(job.job()::awaitEnd).hasStackTraceContaining("takes only inserts");
    }
    assertThat(session.query(query))
        .containsExactly(List.of("sink: orders", "db.t", "paused", true, true));
  }
}
