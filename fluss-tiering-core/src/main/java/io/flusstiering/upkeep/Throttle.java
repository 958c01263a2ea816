package io.flusstiering.upkeep;

import com.sun.management.OperatingSystemMXBean;
import io.flusstiering.lake.TableUpkeep;
import java.io.InterruptedIOException;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.Map;
import java.util.WeakHashMap;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.function.LongSupplier;

/**
 * Lowers the priority of one pass: while the processors are busy, it gets a quarter of one at most.
 * Linux ignores the priority of a Java thread, so the pass has to sleep.
 */
final class Throttle implements TableUpkeep.Pace {
  private static final int TIME_PER_WORK = 4;
  private static final long SLICE_NANOS = Duration.ofMillis(30).toNanos();

  /**
   * Time, as the throttle reads and spends it.
   *
   * @param work the processor time of the calling thread
   */
  record Clock(LongSupplier now, LongSupplier work, Sleep sleep) {
    static final Clock SYSTEM =
        new Clock(
            System::nanoTime,
            ManagementFactory.getThreadMXBean()::getCurrentThreadCpuTime,
            TimeUnit.NANOSECONDS::sleep);
  }

  @FunctionalInterface
  interface Sleep {
    void nanos(long nanos) throws InterruptedException;
  }

  /**
   * Whether less than half a processor of the machine, or of the container, has been idle lately.
   */
  static final class Load implements BooleanSupplier {
    private long measuredAt = System.nanoTime();
    private boolean busy;

    @Override
    public synchronized boolean getAsBoolean() {
      // Each reading covers the time since the one before, in ticks of 10 ms.
      if (System.nanoTime() - measuredAt >= SLICE_NANOS) {
        measuredAt = System.nanoTime();
        double load =
            ManagementFactory.getOperatingSystemMXBean() instanceof OperatingSystemMXBean system
                ? system.getCpuLoad()
                : -1;
        busy = load < 0 || (1 - load) * Runtime.getRuntime().availableProcessors() < 0.5;
      }
      return busy;
    }
  }

  private final BooleanSupplier busy;
  private final Clock clock;

  /** A lake may rewrite on a thread of its own. */
  private final Map<Thread, Long> workSeen = new WeakHashMap<>();

  private long worked;
  private long lastRest;

  Throttle(BooleanSupplier busy, Clock clock) {
    this.busy = busy;
    this.clock = clock;
    lastRest = clock.now().getAsLong();
    countWork();
  }

  @Override
  public synchronized void giveWay() throws InterruptedIOException {
    countWork();
    if (worked >= SLICE_NANOS) {
      rest();
    }
  }

  /** Makes up for the work since the last rest, however little. */
  synchronized void rest() throws InterruptedIOException {
    countWork();
    long owed = TIME_PER_WORK * worked - (clock.now().getAsLong() - lastRest);
    try {
      if (Thread.interrupted()) {
        throw new InterruptedException();
      }
      if (owed > 0 && busy.getAsBoolean()) {
        clock.sleep().nanos(owed);
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new InterruptedIOException("The job is stopping");
    }
    worked = 0;
    lastRest = clock.now().getAsLong();
  }

  private void countWork() {
    long total = clock.work().getAsLong();
    Long before = workSeen.put(Thread.currentThread(), total);
    worked += before == null ? 0 : total - before;
  }
}
