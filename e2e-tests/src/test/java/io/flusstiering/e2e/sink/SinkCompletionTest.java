package io.flusstiering.e2e.sink;

import static io.flusstiering.e2e.harness.Eventually.await;
import static org.apache.flink.types.RowKind.INSERT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.flusstiering.FlussTieringSink;
import io.flusstiering.e2e.completeness.Stamps;
import io.flusstiering.e2e.harness.TestLake;
import java.time.Instant;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Flink's watermark marks partitions done and tags days. */
class SinkCompletionTest {
  @ParameterizedTest
  @EnumSource
  void aDayIsMarkedAndTaggedOnceTheWatermarkHasPassedIt(TestLake lake) throws Exception {
    SinkTable table = SinkTable.of(lake);
    Stamps stamps = new Stamps(lake, table.dir());
    FlussTieringSink sink =
        table
            .sink()
            .option("partition-by", "b")
            .option("partition.time-interval", "1 d")
            .option("partition.idle-time-to-done", "1 min")
            .option("partition.mark-done-action.mode", "watermark")
            .option("partition.end-input-to-done", "true")
            .option("tag.automatic-creation", "watermark");
    Feed feed = new Feed().add(INSERT, 1L, "a", "2026-03-01").add(INSERT, 2L, "a", "2026-03-02");
    String savepoint;
    try (SinkJob job = SinkJob.start(feed.watermark(millis("2026-03-01T23:59:00Z")), sink)) {
      job.commit();
      savepoint = job.stop();
    }
    assertThat(stamps.marked()).isEmpty();
    assertThat(stamps.tags()).doesNotContainKey("2026-03-01");

    // No row comes with this watermark.
    long nextDay = millis("2026-03-02T00:05:00Z");
    try (SinkJob job = SinkJob.restore(savepoint, feed.watermark(nextDay), sink)) {
      job.commit();
      await("the mark", () -> !stamps.marked().isEmpty());
      assertThat(stamps.marked()).containsExactly("b=2026-03-01");
      assertThat(stamps.watermark()).isEqualTo(nextDay);
      assertThat(stamps.tags()).containsKey("2026-03-01").doesNotContainKey("2026-03-02");

      feed.end();
      job.job().awaitEnd();
    }
    assertThat(stamps.marked()).containsExactly("b=2026-03-01", "b=2026-03-02");
    assertThat(stamps.watermark()).isEqualTo(nextDay);
  }

  @Test
  void marksWithoutPartitionsAreRefusedBeforeATableIsMade() {
    SinkTable table = SinkTable.of(TestLake.ICEBERG);
    try (SinkJob job =
        SinkJob.start(new Feed(), table.sink().option("partition.end-input-to-done", "true"))) {
      assertThatThrownBy(job.job()::awaitEnd)
          .hasStackTraceContaining(
              "'partition.end-input-to-done' is set, but the lake table has no");
    }
    assertThat(table.files()).isEmpty();
  }

  private static long millis(String instant) {
    return Instant.parse(instant).toEpochMilli();
  }
}
