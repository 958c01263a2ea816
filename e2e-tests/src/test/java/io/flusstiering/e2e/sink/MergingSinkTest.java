package io.flusstiering.e2e.sink;

import static org.apache.flink.types.RowKind.DELETE;
import static org.apache.flink.types.RowKind.INSERT;
import static org.assertj.core.api.Assertions.assertThat;

import io.flusstiering.FlussTieringSink;
import io.flusstiering.e2e.harness.RunningJob;
import io.flusstiering.e2e.harness.TestLake;
import io.flusstiering.playground.SqlClient;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.LongStream;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.table.api.TableEnvironment;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The merge rules through the sink. */
class MergingSinkTest {

  @ParameterizedTest
  @EnumSource
  void twoJobsThatFillDifferentColumnsAtOnceGiveWholeRows(TestLake lake) {
    SinkTable table = SinkTable.of(lake);
    FlussTieringSink sinkOfA = table.sink().option("primary-key", "id").onlyColumns("id", "a");
    FlussTieringSink sinkOfB = table.sink().option("primary-key", "id").onlyColumns("id", "b");
    try (SinkJob one = SinkJob.start(new Feed(), sinkOfA);
        SinkJob other = SinkJob.start(new Feed(), sinkOfB)) {
      for (int round = 1; round <= 4; round++) {
        String a = "a" + round;
        String b = "b" + round;
        for (long id = 0; id < 50L * round; id++) {
          one.feed().add(INSERT, id, a, "not carried");
          other.feed().add(INSERT, id, "not carried", b);
        }
        if (round == 3) {
          one.checkpoint();
          one.feed().fail();
        }
        CompletableFuture<Void> beside = CompletableFuture.runAsync(other::commit);
        one.commit();
        beside.join();

        table.assertHolds(
            LongStream.range(0, 50L * round).mapToObj(id -> List.<Object>of(id, a, b)).toList());
      }
    }
  }

  @ParameterizedTest
  @EnumSource
  void lateRecordsAndDeletesAreMergedAcrossARestore(TestLake lake) {
    SinkTable table = SinkTable.of(lake);
    FlussTieringSink sink =
        table
            .sink()
            .option("primary-key", "id")
            .option("ordering-column", "b")
            .option("partial-update.mode", "IGNORE_DEFAULTS");
    Feed feed = new Feed().add(INSERT, 1L, null, "t2").add(DELETE, 2L, null, "t2");
    String savepoint;
    try (SinkJob job = SinkJob.start(feed, sink)) {
      job.commit();
      feed.add(INSERT, 1L, "fills", "t1").add(DELETE, 3L, null, "t2");
      savepoint = job.savepoint();
    }

    feed.add(INSERT, 1L, "too late", "t1").add(INSERT, 2L, "late", "t1");
    feed.add(INSERT, 3L, "late", "t1").add(DELETE, 1L, null, "t1");
    try (SinkJob job = SinkJob.restore(savepoint, feed, sink.parallelism(3))) {
      job.commit();
    }

    table.assertHolds(List.of(List.of(1L, "fills", "t2")));
  }

  @ParameterizedTest
  @EnumSource
  void anInsertOfSomeColumnsFollowsTheTablesModeInThem(TestLake lake) throws Exception {
    SinkTable table = SinkTable.of(lake);
    Configuration config = RunningJob.loopback();
    config.setString("execution.runtime-mode", "batch");
    TableEnvironment sql = TableEnvironment.create(config);
    sql.executeSql(
        """
        CREATE TABLE t (id BIGINT PRIMARY KEY NOT ENFORCED, a STRING, b STRING, gone BOOLEAN)
        WITH ('connector' = 'fluss-tiering-sink', %s)"""
            .formatted(SqlClient.options(table.options())));
    sql.executeSql(
            """
            INSERT INTO t /*+ OPTIONS('partial-update.mode' = 'FILL_UNAVAILABLE',
                'partial-update.unavailable-value' = '?', 'delete.column' = 'gone') */
            VALUES (1, 'a', 'b', FALSE), (2, 'a', 'b', FALSE), (3, 'a', 'b', FALSE)""")
        .await();

    sql.executeSql(
            """
            INSERT INTO t (id, a, gone)
            VALUES (1, '?', FALSE), (2, CAST(NULL AS STRING), FALSE), (3, 'x', TRUE)""")
        .await();

    assertThat(table.rows())
        .containsExactlyInAnyOrder(List.of(1L, "a", "b"), Arrays.asList(2L, null, "b"));
  }
}
