package io.flusstiering.upkeep;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.InterruptedIOException;
import java.time.Duration;
import org.junit.jupiter.api.Test;

class ThrottleTest {
  private long now;
  private long worked;
  private long slept;
  private boolean busy = true;
  private final Throttle throttle =
      new Throttle(
          () -> busy,
          new Throttle.Clock(
              () -> now,
              () -> worked,
              nanos -> {
                now += nanos;
                slept += nanos;
              }));

  @Test
  void itWorksAQuarterOfTheTimeOnlyWhileTheProcessorsAreBusy() throws InterruptedIOException {
    work(1_010);
    throttle.rest();
    assertThat(Duration.ofNanos(slept)).hasMillis(3_030);

    busy = false;
    work(990);
    busy = true;
    throttle.rest();
    assertThat(Duration.ofNanos(slept)).hasMillis(3_030);
  }

  @Test
  void aWaitForTheStoreOrForAProcessorCountsAsRest() throws InterruptedIOException {
    now += Duration.ofMillis(50).toNanos();
    work(30);
    assertThat(Duration.ofNanos(slept)).hasMillis(40);
  }

  @Test
  void anInterruptEndsThePassAlsoOnAnIdleMachine() {
    busy = false;
    Thread.currentThread().interrupt();
    assertThatThrownBy(() -> work(100)).isInstanceOf(InterruptedIOException.class);
    assertThat(Thread.interrupted()).isTrue();
  }

  private void work(int millis) throws InterruptedIOException {
    for (int i = 0; i < millis; i++) {
      now += 1_000_000;
      worked += 1_000_000;
      throttle.giveWay();
    }
  }
}
