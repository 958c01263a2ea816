package io.flusstiering.completion;

import io.flusstiering.completion.PendingMarks.LastWrite;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Function;

/**
 * Takes one table's mark-done actions beside its commits, so that one that hangs or fails holds up
 * no rows. It remembers what it has marked until a snapshot records that.
 */
final class Marker {
  /** Long enough for a mark to show in the report of the commit that has made it due. */
  private static final Duration SHORT_WAIT = Duration.ofSeconds(2);

  private static final Duration FIRST_RETRY = Duration.ofMillis(250);
  private static final Duration LONGEST_RETRY = Duration.ofSeconds(30);

  /** Marks one partition, or returns false if it turns out that its time has not come. */
  @FunctionalInterface
  interface Mark {
    boolean make(String partition) throws IOException;
  }

  private final ExecutorService threads;
  private final Function<Throwable, String> reasons;
  private final Map<String, LastWrite> done = new HashMap<>();
  private final List<String> unreported = new ArrayList<>();
  private Future<?> running = CompletableFuture.completedFuture(null);
  private String failure = "";
  private int failedRuns;
  private long retryAt;

  Marker(ExecutorService threads, Function<Throwable, String> reasons) {
    this.threads = threads;
    this.reasons = reasons;
  }

  /** Starts on those that are due, unless it is at work or has just failed. */
  void offer(Map<String, LastWrite> due, Mark mark) {
    boolean healthy;
    synchronized (this) {
      if (!running.isDone() || System.currentTimeMillis() < retryAt) {
        return;
      }
      healthy = failedRuns == 0;
    }
    start(due, mark);
    await(healthy ? SHORT_WAIT : Duration.ZERO);
  }

  /** Marks with retries and waits for the outcome, as no later commit will come. */
  void finish(Map<String, LastWrite> due, Mark mark, Duration patience) {
    long deadline = System.nanoTime() + patience.toNanos();
    for (int tries = 0; tries < 4; tries++) {
      if (await(Duration.ofNanos(deadline - System.nanoTime()))) {
        LockSupport.parkNanos(FIRST_RETRY.toNanos() * tries * tries);
        start(due, mark);
      }
      if (!await(Duration.ofNanos(deadline - System.nanoTime()))) {
        note("The mark-done actions have not ended within " + patience.toSeconds() + " s.");
        return;
      }
      if (failure().isEmpty()) {
        return;
      }
    }
  }

  /** Takes out the partitions that have been marked since their last write. */
  synchronized void removeMarked(Map<String, LastWrite> pending) {
    pending.entrySet().removeAll(done.entrySet());
  }

  /** Forgets the marks that the lake no longer lists as pending. */
  synchronized void keepOnly(Map<String, LastWrite> stored) {
    done.entrySet().retainAll(stored.entrySet());
  }

  synchronized List<String> takeUnreported() {
    List<String> marked = List.copyOf(unreported);
    unreported.clear();
    return marked;
  }

  /** Why the last attempt has failed, or empty. */
  synchronized String failure() {
    return failure;
  }

  private synchronized void start(Map<String, LastWrite> due, Mark mark) {
    Map<String, LastWrite> open = new TreeMap<>(due);
    removeMarked(open);
    if (open.isEmpty()) {
      note("");
    } else {
      running = threads.submit(() -> run(open, mark));
    }
  }

  private void run(Map<String, LastWrite> due, Mark mark) {
    String first = "";
    for (Map.Entry<String, LastWrite> partition : due.entrySet()) {
      try {
        if (!threads.isShutdown() && mark.make(partition.getKey())) {
          synchronized (this) {
            done.put(partition.getKey(), partition.getValue());
            unreported.add(partition.getKey());
          }
        }
      } catch (IOException | RuntimeException | LinkageError e) {
        if (first.isEmpty()) {
          first =
              "Partition %s could not be marked done: %s"
                  .formatted(partition.getKey(), reasons.apply(e));
        }
      }
    }
    note(first);
  }

  private synchronized void note(String reason) {
    failure = reason;
    failedRuns = reason.isEmpty() ? 0 : Math.min(failedRuns + 1, 10);
    long pause = Math.min(FIRST_RETRY.toMillis() << failedRuns, LONGEST_RETRY.toMillis());
    retryAt = reason.isEmpty() ? 0 : System.currentTimeMillis() + pause;
  }

  /** Returns whether the work has ended. */
  private boolean await(Duration patience) {
    Future<?> work;
    synchronized (this) {
      work = running;
    }
    try {
      work.get(patience.toNanos(), TimeUnit.NANOSECONDS);
    } catch (ExecutionException e) {
      note(reasons.apply(e));
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      return false;
    } catch (TimeoutException e) {
      return false;
    }
    return true;
  }
}
