package io.flusstiering.playground;

import java.time.Duration;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;

/** Waits on a condition that can only be polled. */
public final class Await {
  private static final Duration PAUSE = Duration.ofMillis(20);

  private Await() {}

  public static void until(BooleanSupplier condition, Duration timeout, Supplier<String> what) {
    long start = System.nanoTime();
    while (!condition.getAsBoolean()) {
      if (System.nanoTime() - start > timeout.toNanos() || Thread.currentThread().isInterrupted()) {
        throw new IllegalStateException(
            "Gave up after " + timeout.toSeconds() + " s of waiting for " + what.get());
      }
      LockSupport.parkNanos(PAUSE.toNanos());
    }
  }
}
