package io.flusstiering.e2e.sink;

import static io.flusstiering.e2e.harness.Eventually.await;
import static org.apache.flink.types.RowKind.DELETE;
import static org.apache.flink.types.RowKind.UPDATE_AFTER;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.flusstiering.FlussTieringSink;
import io.flusstiering.e2e.harness.TestLake;
import io.flusstiering.playground.Directories;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.apache.flink.util.FileUtils;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** Nothing is lost or doubled, wherever a streaming sink fails and however it is restored. */
class RecoveryTest {
  private final Feed feed = new Feed();

  @ParameterizedTest
  @CsvSource({"PAIMON, false", "ICEBERG, false", "PAIMON, true", "ICEBERG, true"})
  void eachStepOfACommitMayFail(TestLake lake, boolean keyed) throws Exception {
    SinkTable table = SinkTable.of(lake);
    Path traps = TestLake.scratch("traps");
    FlussTieringSink sink =
        table.sink().option("datalake." + lake.format() + ".traps", traps.toString());
    try (SinkJob job = SinkJob.start(feed, keyed ? sink.primaryKey("id") : sink)) {
      job.commit();
      long rows = 0;
      for (String step :
          keyed
              ? List.of("BEFORE_COMMIT", "AFTER_COMMIT")
              : List.of("FINISH", "BEFORE_COMMIT", "AFTER_COMMIT")) {
        Path trap = Directories.write(traps.resolve("t-" + step + ".fail"), "");
        feed.insert(rows, rows += 100);
        job.commit();
        job.checkpoint();
        assertThat(trap).as("the trap, once it has sprung").doesNotExist();
        table.assertHolds(Feed.inserted(rows));
      }

      // The checkpoint that is restored holds files that the lake has already.
      feed.insert(rows, rows += 100);
      int snapshots = table.snapshots().size();
      job.checkpoint();
      await("the commit", () -> table.snapshots().size() > snapshots);
      feed.insert(rows, rows += 100).fail();
      job.commit();
      table.assertHolds(Feed.inserted(rows));

      feed.insert(rows, rows += 100);
      await("the rows to be read", feed::isRead);
      job.job().flink().terminateTaskManager(0).get();
      job.job().flink().startTaskManager();
      job.commit();
      table.assertHolds(Feed.inserted(rows));
    }
  }

  @ParameterizedTest
  @EnumSource
  void aChangeLogSurvivesSavepointsRescalingAndUnalignedCheckpoints(TestLake lake) {
    SinkTable table = SinkTable.of(lake);
    Map<Long, List<Object>> model = new HashMap<>();
    Random random = new Random(6);
    Map<String, String> settings = new HashMap<>();
    settings.put("execution.checkpointing.unaligned.enabled", "true");
    for (int writers : new int[] {2, 3, 1}) {
      try (SinkJob job =
          SinkJob.start(feed, table.sink().primaryKey("id").parallelism(writers), settings)) {
        change(model, random);
        job.checkpoint();
        change(model, random);
        feed.fail();
        job.commit();
        change(model, random);
        String savepoint = writers == 2 ? job.savepoint() : job.stop();
        settings.put("execution.state-recovery.path", savepoint);
      }
    }
    table.assertHolds(List.copyOf(model.values()));
  }

  @ParameterizedTest
  @EnumSource
  void aSavepointRestoresAnyNumberOfTimesUntilLaterRowsAreCommitted(TestLake lake) {
    SinkTable table = SinkTable.of(lake);
    String savepoint;
    try (SinkJob job = SinkJob.start(feed.insert(0, 10), table.sink())) {
      job.commit();
      feed.insert(10, 20);
      savepoint = job.savepoint();
    }
    table.assertHolds(Feed.inserted(10));
    try (SinkJob job = SinkJob.restore(savepoint, feed, table.sink().parallelism(1))) {
      feed.watermark(1_000);
      job.commit();
    }
    try (SinkJob job =
        SinkJob.restore(savepoint, feed.insert(20, 30), table.sink().parallelism(3))) {
      job.commit();
    }
    assertRefused(savepoint, table, "the job has committed after this savepoint");
    table.assertHolds(Feed.inserted(30));

    Directories.delete(table.dir());
    assertRefused(savepoint, table, "dropped, replaced or rolled back");
  }

  /** The first release took it with ten rows committed and ten more waiting in its state. */
  @Test
  void theCheckedInSavepointRestores() throws Exception {
    SinkTable table = SinkTable.of(TestLake.PAIMON);
    Path fixture = Path.of("src", "test", "resources", "sink-state-v1").toAbsolutePath();
    Files.createDirectories(table.dir().getParent());
    FileUtils.copy(flinkPath(fixture.resolve("table")), flinkPath(table.dir()), false);
    table.assertHolds(Feed.inserted(10));
    feed.insert(0, 10).watermark(1_000).insert(10, 20).watermark(2_000).insert(20, 30);
    String savepoint = fixture.resolve("savepoint").toUri().toString();
    try (SinkJob job = SinkJob.restore(savepoint, feed, table.sink())) {
      job.commit();
    }
    table.assertHolds(Feed.inserted(30));
  }

  private void assertRefused(String savepoint, SinkTable table, String reason) {
    try (SinkJob job = SinkJob.restore(savepoint, feed, table.sink())) {
      assertThatThrownBy(job.job()::awaitEnd).hasStackTraceContaining(reason);
    }
  }

  private void change(Map<Long, List<Object>> model, Random random) {
    for (int i = 0; i < 300; i++) {
      long id = random.nextInt(100);
      String value = "v" + random.nextInt();
      if (random.nextInt(4) == 0) {
        feed.add(DELETE, id, null, null);
        model.remove(id);
      } else {
        feed.add(UPDATE_AFTER, id, value, "b");
        model.put(id, List.of(id, value, "b"));
      }
    }
  }

  private static org.apache.flink.core.fs.Path flinkPath(Path path) {
    return new org.apache.flink.core.fs.Path(path.toUri());
  }
}
