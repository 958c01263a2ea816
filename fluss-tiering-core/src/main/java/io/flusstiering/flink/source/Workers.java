package io.flusstiering.flink.source;

import io.flusstiering.round.TieringException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.IntFunction;
import org.apache.flink.util.concurrent.ExecutorThreadFactory;
import org.jspecify.annotations.Nullable;

/**
 * Runs blocking work so that no table waits long for another.
 *
 * <p>Each lane, usually a table, runs one task at a time, and lanes take turns. Only a few tasks
 * start at once, but one that has run for a second stops counting, so long and hung tasks never
 * keep short ones out. A task without progress for too long is failed and interrupted, and its lane
 * goes on whether or not the thread comes back.
 */
final class Workers {
  private static final int YOUNG_TASKS = 4;
  private static final long YOUTH_NANOS = TimeUnit.SECONDS.toNanos(1);
  private static final int MOST_TASKS = 64;
  private static final long WATCH_MILLIS = 200;

  /**
   * Work, and what becomes of it. The callbacks run on any thread.
   *
   * @param name what it does, for a stall to be reported by
   * @param work is given something to call at each progress, which throws once the task has ended
   * @param late takes a result that came after the task had been failed or cancelled
   */
  record Task<T>(
      String name,
      Function<Runnable, T> work,
      Consumer<T> done,
      Consumer<TieringException> failed,
      Consumer<T> late) {}

  private final IntFunction<Duration> stallTimeout;
  private final ExecutorService threads;
  private final ScheduledExecutorService watch;
  private final Map<Object, Deque<Task<?>>> waiting = new LinkedHashMap<>();
  private final Map<Object, Running<?>> running = new HashMap<>();
  private final Map<Object, Integer> stalls = new HashMap<>();
  private volatile int runningCount;

  @SuppressWarnings("FutureReturnValueIgnored") // The watch runs until it is shut down.
  Workers(String name, IntFunction<Duration> stallTimeout) {
    this.stallTimeout = stallTimeout;
    // Failures are reported through the tasks, and must not reach Flink's fatal handler.
    ThreadFactory factory = new ExecutorThreadFactory("fluss-tiering-" + name, null);
    threads = Executors.newCachedThreadPool(factory);
    watch = Executors.newSingleThreadScheduledExecutor(factory);
    watch.scheduleWithFixedDelay(this::watch, WATCH_MILLIS, WATCH_MILLIS, TimeUnit.MILLISECONDS);
  }

  synchronized void submit(Object lane, Task<?> task) {
    waiting.computeIfAbsent(lane, unused -> new ArrayDeque<>()).add(task);
    startWaiting();
  }

  /** Runs something whose outcome nobody waits for, in a lane of its own. */
  void clean(Runnable work) {
    submit(
        new Object(),
        new Task<>(
            "Cleaning up",
            progress -> {
              work.run();
              return true;
            },
            done -> {},
            failed -> {},
            late -> {}));
  }

  /** Drops a lane's tasks without telling them. */
  synchronized void cancel(Object lane) {
    waiting.remove(lane);
    Running<?> task = running.get(lane);
    if (task != null) {
      task.abort();
    }
  }

  int runningCount() {
    return runningCount;
  }

  /** Gives the tasks some time to end, and then interrupts them. */
  void close(Duration grace) {
    try {
      try {
        awaitIdle(System.nanoTime() + grace.toNanos());
      } finally {
        abortAll();
      }
      // An interrupted writer still has its files to remove.
      threads.awaitTermination(3, TimeUnit.SECONDS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  private synchronized void awaitIdle(long deadline) throws InterruptedException {
    while (!(running.isEmpty() && waiting.isEmpty()) && deadline - System.nanoTime() > 0) {
      TimeUnit.NANOSECONDS.timedWait(this, deadline - System.nanoTime());
    }
  }

  private synchronized void abortAll() {
    waiting.clear();
    List.copyOf(running.values()).forEach(Running::abort);
    watch.shutdownNow();
    threads.shutdown();
  }

  private void watch() {
    List<Running<?>> tasks;
    synchronized (this) {
      tasks = List.copyOf(running.values());
      startWaiting();
    }
    tasks.forEach(Running::failIfStalled);
  }

  private void startWaiting() {
    if (waiting.isEmpty() || threads.isShutdown()) {
      return;
    }
    long now = System.nanoTime();
    long young = running.values().stream().filter(task -> now - task.start < YOUTH_NANOS).count();
    List<Object> next =
        waiting.keySet().stream()
            .filter(lane -> !running.containsKey(lane))
            .limit(Math.max(0, Math.min(YOUNG_TASKS - young, MOST_TASKS - running.size())))
            .toList();
    for (Object lane : next) {
      Deque<Task<?>> tasks = Objects.requireNonNull(waiting.remove(lane));
      Running<?> task = new Running<>(lane, tasks.remove(), stalls.getOrDefault(lane, 0));
      if (!tasks.isEmpty()) {
        waiting.put(lane, tasks);
      }
      running.put(lane, task);
      runningCount = running.size();
      threads.execute(task);
    }
  }

  private final class Running<T> implements Runnable {
    private final Object lane;
    private final Task<T> task;
    private final Duration timeout;
    private final long start = System.nanoTime();
    private volatile long lastProgress = start;
    private volatile boolean ended;
    private @Nullable Thread thread;

    Running(Object lane, Task<T> task, int stallsInARow) {
      this.lane = lane;
      this.task = task;
      timeout = stallTimeout.apply(stallsInARow);
    }

    @Override
    public void run() {
      T result;
      try {
        synchronized (Workers.this) {
          progress();
          thread = Thread.currentThread();
        }
        result = task.work().apply(this::progress);
      } catch (RuntimeException | Error e) {
        if (leave()) {
          task.failed().accept(TieringException.of(e));
        }
        return;
      }
      (leave() ? task.done() : task.late()).accept(result);
    }

    private void progress() {
      if (ended) {
        throw TieringException.passing("The work has been given up.");
      }
      lastProgress = System.nanoTime();
    }

    /** Called by the task's own thread. True if it is the first to end the task. */
    private boolean leave() {
      synchronized (Workers.this) {
        thread = null;
        Thread.interrupted();
        // Only quick work shows that the lane no longer needs its longer timeout.
        if (!ended && System.nanoTime() - lastProgress < stallTimeout.apply(0).toNanos()) {
          stalls.computeIfPresent(lane, (unused, count) -> count > 1 ? count - 1 : null);
        }
        return end();
      }
    }

    void failIfStalled() {
      synchronized (Workers.this) {
        if (ended || System.nanoTime() - lastProgress < timeout.toNanos()) {
          return;
        }
        // Two up for each one down, since the quick steps of a round run in the same lane.
        stalls.merge(lane, 2, Integer::sum);
        abort();
      }
      task.failed()
          .accept(
              TieringException.passing(
                  "%s made no progress for %d s. If it is only slow, raise 'round.stall-timeout'."
                      .formatted(task.name(), timeout.toSeconds())));
    }

    void abort() {
      if (thread != null) {
        thread.interrupt();
      }
      end();
    }

    private boolean end() {
      if (ended) {
        return false;
      }
      ended = true;
      running.remove(lane);
      runningCount = running.size();
      startWaiting();
      Workers.this.notifyAll();
      return true;
    }
  }
}
