package io.flusstiering.e2e.sink;

import static io.flusstiering.e2e.harness.Eventually.await;
import static org.assertj.core.api.Assertions.assertThat;

import io.flusstiering.FlussTieringSink;
import io.flusstiering.e2e.harness.TestLake;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** A streaming sink compacts, expires and cleans its table, and spares what Flink's state holds. */
class SinkUpkeepTest {
  @ParameterizedTest
  @CsvSource({"PAIMON, false", "ICEBERG, false", "PAIMON, true", "ICEBERG, true"})
  void anOldSavepointsFilesOutliveAnotherJobsUpkeep(TestLake lake, boolean keyed)
      throws IOException {
    SinkTable table = SinkTable.of(lake);
    Feed feed = new Feed();
    String savepoint;
    try (SinkJob job = SinkJob.start(feed.insert(0, 10), sink(table, keyed))) {
      job.commit();
      feed.insert(10, 20);
      savepoint = job.savepoint();
    }
    String firstCommit = table.snapshots().get(1).get("fluss-tiering.round");
    for (Path file : table.files()) {
      Files.setLastModifiedTime(file, FileTime.from(Instant.now().minus(Duration.ofDays(400))));
    }

    Feed other = new Feed();
    try (SinkJob job =
        SinkJob.start(
            other, sink(table, keyed).option("lake.tiering.auto-expire-snapshot", "true"))) {
      for (long id = 20; id < 30; id++) {
        other.insert(id, id + 1);
        job.commit();
      }
      await("a compaction", () -> lake.dataFiles(table.dir()).size() < 8);
      await(
          "the first job's snapshot to expire",
          () -> table.snapshots().stream().noneMatch(each -> each.containsValue(firstCommit)));
    }

    try (SinkJob job = SinkJob.restore(savepoint, feed, sink(table, keyed))) {
      job.commit();
    }
    table.assertHolds(Feed.inserted(30));
  }

  private static FlussTieringSink sink(SinkTable table, boolean keyed) {
    Map<String, String> shortHistory =
        table.lake() == TestLake.PAIMON
            ? Map.of("snapshot.num-retained.min", "1", "snapshot.num-retained.max", "1")
            : Map.of("history.expire.max-snapshot-age-ms", "1");
    FlussTieringSink sink =
        table
            .sink()
            .parallelism(1)
            .option("lake.tiering.cleanup-interval", "1 ms")
            .option("lake.tiering.auto-expire-snapshot", "false");
    shortHistory.forEach((key, value) -> sink.option("target.option." + key, value));
    return keyed ? sink.primaryKey("id") : sink;
  }

  @ParameterizedTest
  @CsvSource({"PAIMON, false", "ICEBERG, false", "PAIMON, true", "ICEBERG, true"})
  void removesUncommittedFilesAfterRestoredJobCommits(TestLake lake, boolean keyed) {
    SinkTable table = SinkTable.of(lake);
    Feed feed = new Feed();
    String restored;
    try (SinkJob job = SinkJob.start(feed.insert(0, 10), sink(table, keyed))) {
      job.commit();
      restored = job.savepoint();
      feed.insert(10, 20);
      job.savepoint();
    }
    List<Path> uncommitted = listUncommittedFiles(table);
    assertThat(uncommitted).isNotEmpty();
    try (SinkJob job = SinkJob.restore(restored, feed, sink(table, keyed))) {
      job.commit();
      await("the cleanup", () -> uncommitted.stream().noneMatch(Files::exists));
    }
    table.assertHolds(Feed.inserted(20));
  }

  @ParameterizedTest
  @EnumSource
  void removesUncommittedFilesAfterStateRetention(TestLake lake) {
    SinkTable table = SinkTable.of(lake);
    try (SinkJob job =
        SinkJob.start(
            new Feed().insert(0, 10), sink(table, false).option("sink.state-retention", "1 ms"))) {
      job.savepoint();
    }
    List<Path> uncommitted = listUncommittedFiles(table);
    assertThat(uncommitted).isNotEmpty();
    try (SinkJob job = SinkJob.start(new Feed().insert(0, 5), sink(table, false))) {
      job.commit();
      await("the cleanup", () -> uncommitted.stream().noneMatch(Files::exists));
    }
    table.assertHolds(Feed.inserted(5));
  }

  private static List<Path> listUncommittedFiles(SinkTable table) {
    return Stream.concat(
            table.lake().unreferencedFiles(table.dir()).stream(),
            table.files().stream().filter(file -> file.toString().contains("merge-staged")))
        .toList();
  }
}
