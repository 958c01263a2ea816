package io.flusstiering.flink.source;

import static org.assertj.core.api.Assertions.assertThat;

import io.flusstiering.round.TieringException;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class TimingTest {
  /** The clock's values may wrap around. */
  private static final long ORIGIN = Long.MAX_VALUE - 5_000_000_000L;

  private final Timing timing = new Timing(ORIGIN);

  @Test
  void aRoundStartsEarlyByWhatItMayTakeButAtMostByHalf() {
    assertThat(timing.isDue(ORIGIN)).isTrue();
    round(0, 10, false);
    assertDueAt(9_000);
    round(9_000, 11_000, false);
    assertDueAt(16_000);
    round(16_000, 20_000, false);
    assertDueAt(21_000);
  }

  @Test
  void aBacklogGoesOnAtOnce() {
    round(0, 10, true);
    assertDueAt(10);
  }

  @Test
  void retriesBackOffUntilARoundSucceeds() {
    assertThat(waits(TieringException.passing("x"), 6))
        .containsExactly(500L, 1_000L, 2_000L, 4_000L, 8_000L, 8_000L);
    assertDueAt(8_000);
    assertThat(waits(TieringException.permanent("x"), 100)).containsOnly(30_000L);
    round(0, 10, false);
    assertThat(waits(TieringException.permanent("x"), 1)).containsExactly(500L);
  }

  private List<Long> waits(TieringException reason, int times) {
    return Stream.generate(() -> timing.fail(ORIGIN, reason).toMillis()).limit(times).toList();
  }

  private void round(long startMillis, long endMillis, boolean backlog) {
    timing.start(at(startMillis));
    timing.finish(at(endMillis), Duration.ofSeconds(10), backlog);
  }

  private void assertDueAt(long millis) {
    assertThat(timing.isDue(at(millis - 1))).isFalse();
    assertThat(timing.isDue(at(millis))).isTrue();
  }

  private static long at(long millis) {
    return ORIGIN + Duration.ofMillis(millis).toNanos();
  }
}
