package io.flusstiering.e2e.sink;

import static io.flusstiering.e2e.harness.Eventually.await;
import static org.apache.flink.types.RowKind.DELETE;
import static org.apache.flink.types.RowKind.INSERT;
import static org.apache.flink.types.RowKind.UPDATE_AFTER;
import static org.apache.flink.types.RowKind.UPDATE_BEFORE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.flusstiering.FlussTieringSink;
import io.flusstiering.e2e.harness.RunningJob;
import io.flusstiering.e2e.harness.TestLake;
import java.util.List;
import java.util.Map;
import org.apache.flink.api.common.RuntimeExecutionMode;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.api.DataTypes;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.runtime.typeutils.InternalTypeInfo;
import org.apache.flink.table.types.DataType;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** What the DataStream sink commits while nothing fails, and what it refuses. */
class StreamingTest {
  @ParameterizedTest
  @EnumSource
  void aCheckpointWithRowsIsOneSnapshotWithTheWatermarkOfItsBarrier(TestLake lake)
      throws Exception {
    SinkTable table = SinkTable.of(lake);
    Feed feed = new Feed();
    // Six small files would start a compaction, with a snapshot of its own.
    FlussTieringSink sink =
        table.sink().parallelism(3).option("lake.tiering.auto-compaction", "false");
    try (SinkJob job = SinkJob.start(feed, sink)) {
      job.commit();
      assertThat(table.snapshots()).as("the one that creates the table").hasSize(1);

      feed.insert(0, 10_000).watermark(5_000);
      await("the rows to be read", feed::isRead);
      table.assertHolds(List.of());
      job.commit();
      job.commit();
      table.assertHolds(Feed.inserted(10_000));
      assertThat(table.snapshots()).hasSize(2);
      assertThat(table.snapshots().get(1)).containsEntry("fluss-tiering.watermark", "5000");

      feed.watermark(7_000).insert(10_000, 10_010).end();
      job.job().awaitEnd();
    }
    table.assertHolds(Feed.inserted(10_010));
    assertThat(table.snapshots()).hasSize(3);
    assertThat(table.snapshots().get(2)).containsEntry("fluss-tiering.watermark", "7000");
    assertThat(lake.unreferencedFiles(table.dir())).isEmpty();
  }

  @ParameterizedTest
  @EnumSource
  void aKeysChangesKeepTheirOrderAmongWriters(TestLake lake) throws Exception {
    SinkTable table = SinkTable.of(lake);
    Feed feed = new Feed();
    for (int version = 0; version < 50; version++) {
      feed.add(UPDATE_BEFORE, 1L, "old", "old").add(UPDATE_AFTER, 1L, "v" + version, "b");
    }
    feed.add(INSERT, 2L, "x", "y").add(DELETE, 2L, null, null);
    feed.add(DELETE, 3L, null, null).add(INSERT, 3L, "back", "b");
    try (SinkJob job = SinkJob.start(feed.end(), table.sink().primaryKey("id").parallelism(3))) {
      job.job().awaitEnd();
    }
    table.assertHolds(List.of(List.of(1L, "v49", "b"), List.of(3L, "back", "b")));
  }

  @Test
  void aBeforeImageLeavesTheRowThatAPartialUpdateBuildsOn() throws Exception {
    SinkTable table = SinkTable.of(TestLake.PAIMON);
    Feed feed = new Feed().add(INSERT, 1L, "a", "large");
    feed.add(UPDATE_BEFORE, 1L, "a", "?").add(UPDATE_AFTER, 1L, "new", "?");
    FlussTieringSink sink =
        table
            .sink()
            .primaryKey("id")
            .option("partial-update.mode", "FILL_UNAVAILABLE")
            .option("partial-update.unavailable-value", "?");
    try (SinkJob job = SinkJob.start(feed.end(), sink)) {
      job.job().awaitEnd();
    }
    table.assertHolds(List.of(List.of(1L, "new", "large")));
  }

  @Test
  void aTypeThatNoLakeHasIsRefusedAtSubmission() {
    DataType type = DataTypes.ROW(DataTypes.FIELD("span", DataTypes.INTERVAL(DataTypes.MONTH())));
    FlussTieringSink sink =
        FlussTieringSink.forRows(type).options(SinkTable.of(TestLake.PAIMON).options());
    assertThatThrownBy(() -> sink.attachTo(new Feed().source(new StreamExecutionEnvironment())))
        .hasMessageContaining("Column 'span' is INTERVAL");
  }

  @Test
  void aRowThatDoesNotFitEndsTheJobWithItsReason() {
    SinkTable table = SinkTable.of(TestLake.ICEBERG);
    try (SinkJob job = SinkJob.start(new Feed().add(DELETE, 1L, "a", "b"), table.sink())) {
      assertThatThrownBy(job.job()::awaitEnd)
          .hasStackTraceContaining(
              "Table db.t: A row is of kind DELETE, but without a primary key");
    }
  }

  @ParameterizedTest
  @CsvSource({
    "pipeline.name, no checkpoints, Set 'execution.checkpointing.interval'",
    "execution.checkpointing.mode, AT_LEAST_ONCE, would double rows",
    "execution.checkpointing.checkpoints-after-tasks-finish.enabled, false, lose its last rows"
  })
  void aJobThatCouldNotCommitExactlyOnceIsRefusedAtSubmission(
      String setting, String value, String reason) {
    SinkTable table = SinkTable.of(TestLake.PAIMON);
    var env = new StreamExecutionEnvironment(Configuration.fromMap(Map.of(setting, value)));
    if (setting.startsWith("execution")) {
      env.getCheckpointConfig().setCheckpointInterval(1000);
    }
    assertThatThrownBy(() -> table.sink().attachTo(new Feed().source(env)))
        .hasMessageContainingAll("Table db.t", reason);
    assertThat(table.files()).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({"true", "false"})
  void aModeThatIsChangedAfterTheSinkWasAddedFailsTheJob(boolean toBatch) {
    SinkTable table = SinkTable.of(TestLake.PAIMON);
    try (RunningJob job =
        RunningJob.start(
            env -> {
              if (toBatch) {
                env.enableCheckpointing(1000);
              }
              table
                  .sink()
                  .attachTo(
                      env.fromSequence(0, 9)
                          .map(
                              id -> Feed.row(INSERT, id, "a", "b"),
                              InternalTypeInfo.<RowData>of(Feed.TYPE.getLogicalType())));
              env.enableCheckpointing(1000);
              env.setRuntimeMode(
                  toBatch ? RuntimeExecutionMode.BATCH : RuntimeExecutionMode.STREAMING);
            },
            RunningJob.loopback())) {
      assertThatThrownBy(job::awaitEnd).hasStackTraceContaining("Set them first");
    }
  }
}
