package io.flusstiering.e2e.harness;

import io.flusstiering.playground.Await;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BooleanSupplier;

/** Waits for what a job or a server brings about in the background. */
public final class Eventually {
  private Eventually() {}

  /**
   * A condition that throws is not met yet: a table may be still to come, and a file may go while
   * it is read.
   */
  public static void await(String what, BooleanSupplier condition) {
    AtomicReference<RuntimeException> failure = new AtomicReference<>();
    Await.until(
        () -> {
          try {
            return condition.getAsBoolean();
          } catch (RuntimeException notYet) {
            failure.set(notYet);
            return false;
          }
        },
        TestTable.PATIENCE,
        () ->
            "%s. The last failure was %s, and the log ends with:%n%s"
                .formatted(what, failure.get(), LogLines.tail()));
  }
}
