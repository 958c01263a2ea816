package io.flusstiering.e2e.sink;

import static io.flusstiering.e2e.harness.Eventually.await;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.flusstiering.FlussTieringSink;
import io.flusstiering.e2e.harness.IcebergDirectory;
import io.flusstiering.e2e.harness.RunningJob;
import io.flusstiering.e2e.harness.TestLake;
import io.flusstiering.e2e.sink.SqlSession.Mode;
import java.nio.file.Path;
import java.time.LocalDateTime;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.StreamSupport;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.runtime.execution.ExecutionState;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.runtime.typeutils.InternalTypeInfo;
import org.apache.flink.types.RowKind;
import org.apache.flink.util.function.RunnableWithException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Static and dynamic partition overwrite. */
class OverwriteTest {
  private static final String DAYS = "(id INT, dt STRING)";
  private static final String TWO_DAYS =
      "INSERT INTO t VALUES (1, '2027-01-01'), (2, '2027-01-02')";

  @ParameterizedTest
  @EnumSource
  void dynamicOverwriteKeepsOtherPartitions(TestLake lake) throws Exception {
    SinkTable table = SinkTable.of(lake);
    open(table, DAYS, "partition-by=dt")
        .execute(TWO_DAYS, "INSERT OVERWRITE t VALUES (3, '2027-01-02')");
    assertIds(table, 1, 3);
    open(table, DAYS)
        .execute(
            "INSERT OVERWRITE t VALUES (4, '2027-01-01')",
            "INSERT OVERWRITE t SELECT * FROM (VALUES (5, '2027-01-01')) v (id, dt) WHERE id < 0");
    assertIds(table, 3, 4);
    open(table, DAYS, "save-mode=overwrite").execute("INSERT OVERWRITE t VALUES (6, '2027-01-03')");
    assertIds(table, 6);
  }

  @ParameterizedTest
  @EnumSource
  void staticOverwriteReplacesNamedPartitionEvenWithNoRows(TestLake lake) throws Exception {
    SinkTable table = SinkTable.of(lake);
    SqlSession session = open(table, "(id INT, dt DATE, hr INT) PARTITIONED BY (dt, hr)");
    session.execute(
        "INSERT INTO t VALUES (1, DATE '2027-01-01', 1), (2, DATE '2027-01-01', 2), (3, DATE '2027-01-02', 1)",
        "INSERT OVERWRITE t PARTITION (dt = '2027-01-01') VALUES (4, 2)",
        "INSERT OVERWRITE t PARTITION (dt = '2027-01-02', hr = '01') VALUES (5)");
    assertIds(table, 1, 4, 5);
    session.execute(
        "INSERT OVERWRITE t PARTITION (dt = '2027-01-01', hr = 1) SELECT * FROM (VALUES (6)) v (id) WHERE id < 0");
    assertIds(table, 4, 5);
  }

  @ParameterizedTest
  @EnumSource
  void rejectsPartitioningThatTableLacks(TestLake lake) throws Exception {
    SinkTable table = SinkTable.of(lake);
    open(table, DAYS).execute(TWO_DAYS);
    List<Path> files = table.files();
    assertThatThrownBy(
            () ->
                open(table, DAYS + " PARTITIONED BY (dt)")
                    .execute("INSERT OVERWRITE t VALUES (3, '2027-01-02')"))
        .hasStackTraceContaining(
            "overwrites partitions by 'dt', but the lake table is partitioned by []");
    assertThat(table.files()).isEqualTo(files);
  }

  @Test
  void honoursPaimonsStaticMode() throws Exception {
    SinkTable table = SinkTable.of(TestLake.PAIMON);
    SqlSession session =
        open(
            table,
            DAYS + " PARTITIONED BY (dt)",
            "target.option.dynamic-partition-overwrite=false");
    session.execute(
        TWO_DAYS,
        "INSERT INTO t /*+ OPTIONS('save-mode' = 'overwrite-partitions') */ VALUES (3, '2027-01-02')");
    assertIds(table, 1, 3);
    session.execute("INSERT OVERWRITE t VALUES (4, '2027-01-02')");
    assertIds(table, 4);
  }

  @ParameterizedTest
  @ValueSource(strings = {"2", "3"})
  void overwritesIcebergTransformAndMovesKeys(String formatVersion) throws Exception {
    SinkTable table = SinkTable.of(TestLake.ICEBERG);
    open(
            table,
            "(id INT PRIMARY KEY NOT ENFORCED, ts TIMESTAMP(3))",
            "partition-by=day(ts)",
            "target.option.format-version=" + formatVersion)
        .execute(
            "INSERT INTO t VALUES (1, TIMESTAMP '2027-01-01 01:00:00'), (2, TIMESTAMP '2027-01-01 02:00:00'), (3, TIMESTAMP '2027-01-02 03:00:00'), (4, TIMESTAMP '2027-01-02 04:00:00')",
            "INSERT OVERWRITE t VALUES (2, TIMESTAMP '2027-01-02 05:00:00'), (4, TIMESTAMP '2027-01-02 06:00:00')");
    assertThat(table.rows("id", "ts"))
        .containsExactlyInAnyOrder(
            List.of(1, LocalDateTime.parse("2027-01-01T01:00")),
            List.of(2, LocalDateTime.parse("2027-01-02T05:00")),
            List.of(4, LocalDateTime.parse("2027-01-02T06:00")));
  }

  @Test
  void rejectsIcebergFilesOfCoarserSpec() throws Exception {
    SinkTable table = SinkTable.of(TestLake.ICEBERG);
    open(table, DAYS).execute(TWO_DAYS);
    IcebergDirectory.open(table.dir()).updateSpec().addField("dt").commit();
    assertThatThrownBy(
            () -> open(table, DAYS).execute("INSERT OVERWRITE t VALUES (3, '2027-01-02')"))
        .hasStackTraceContaining("rewrite_data_files");
    assertIds(table, 1, 2);
  }

  @ParameterizedTest
  @CsvSource({"PAIMON, false", "ICEBERG, false", "PAIMON, true", "ICEBERG, true"})
  void failsOnlyIfAnotherJobWritesItsPartitions(TestLake lake, boolean isKeyed) throws Exception {
    SinkTable table = SinkTable.of(lake);
    String columns =
        "(id BIGINT, a STRING, b STRING%s) PARTITIONED BY (b)"
            .formatted(isKeyed ? ", PRIMARY KEY (id, b) NOT ENFORCED" : "");
    open(table, columns).execute("INSERT INTO t VALUES (1, 'old', 'b')");
    overwriteDuring(
        table,
        isKeyed,
        2,
        () -> open(table, columns).execute("INSERT INTO t VALUES (3, 'concurrent', 'other')"));
    assertThatThrownBy(
            () ->
                overwriteDuring(
                    table,
                    isKeyed,
                    4,
                    () ->
                        open(table, columns)
                            .execute("INSERT INTO t VALUES (5, 'concurrent', 'b')")))
        .hasStackTraceContaining("Another writer has changed these partitions");
    assertThat(table.rows("id")).containsExactlyInAnyOrder(List.of(2L), List.of(3L), List.of(5L));
  }

  /**
   * Overwrites partition {@code b} with one row, and runs {@code action} between the plan and the
   * commit.
   */
  private static void overwriteDuring(
      SinkTable table, boolean isKeyed, long id, RunnableWithException action) throws Exception {
    String key = table.dir().toString();
    Gate.OPEN.remove(key);
    Gate.REACHED.remove(key);
    FlussTieringSink sink = table.sink().parallelism(1).saveMode("overwrite-partitions");
    Configuration config = RunningJob.loopback();
    config.setString("parallelism.default", "1");
    try (RunningJob job =
        RunningJob.start(
            environment ->
                (isKeyed ? sink.primaryKey("id", "b") : sink)
                    .attachTo(createRows(environment, key, id)),
            config)) {
      await("the plan", () -> Gate.REACHED.contains(key) && Gate.isWriting(job));
      action.run();
      Gate.OPEN.add(key);
      job.awaitEnd();
    }
  }

  private static DataStream<RowData> createRows(
      StreamExecutionEnvironment environment, String key, long id) {
    return environment
        .fromSequence(id, id)
        .map(
            value -> {
              Gate.REACHED.add(key);
              await("the other job", () -> Gate.OPEN.contains(key));
              return Feed.row(RowKind.INSERT, value, "new", "b");
            },
            InternalTypeInfo.<RowData>of(Feed.TYPE.getLogicalType()));
  }

  /** Holds back a job's source, by the directory of its table. */
  private static final class Gate {
    static final Set<String> REACHED = ConcurrentHashMap.newKeySet();
    static final Set<String> OPEN = ConcurrentHashMap.newKeySet();

    /** A writer starts to run only when it has its plan. */
    static boolean isWriting(RunningJob job) {
      return StreamSupport.stream(
              job.flink()
                  .getExecutionGraph(job.id())
                  .join()
                  .getAllExecutionVertices()
                  .spliterator(),
              false)
          .allMatch(task -> task.getExecutionState() == ExecutionState.RUNNING);
    }
  }

  private static void assertIds(SinkTable table, Integer... ids) {
    assertThat(table.rows("id").stream().map(row -> row.get(0)))
        .containsExactlyInAnyOrder((Object[]) ids);
  }

  private static SqlSession open(SinkTable table, String columns, String... options) {
    return new SqlSession(Mode.BATCH, 2).declareSink(table, columns, options);
  }
}
