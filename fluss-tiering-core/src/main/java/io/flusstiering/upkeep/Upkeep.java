package io.flusstiering.upkeep;

import io.flusstiering.lake.LakeTable;
import io.flusstiering.lake.TableUpkeep;
import io.flusstiering.options.JobOptions;
import io.flusstiering.options.UpkeepOptions;
import io.flusstiering.round.Target;
import io.flusstiering.round.UpkeepCounts;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Compacts, expires and cleans the tables that it is told of, one at a time and on threads of its
 * own. No method but {@link #close} waits for anything.
 */
public final class Upkeep implements AutoCloseable {
  /** A pass that has run this long, or hangs, lets another table's begin. */
  private static final Duration LONG_PASS = Duration.ofSeconds(30);

  /** Bounds the memory of passes that are only slow. */
  private static final int MOST_PASSES = 4;

  private static final long TICK_MILLIS = 100;
  private static final long CLOSE_SECONDS = 3;

  /** Loads a table as it stands now. */
  @FunctionalInterface
  public interface Tables {
    Optional<LakeTable> find(String database, String name) throws IOException;
  }

  private final JobOptions options;
  private final Throttle.Load load = new Throttle.Load();
  private final Chores chores;
  private final Map<List<String>, UpkeepPlan> plans = new HashMap<>();
  private final ScheduledExecutorService clock =
      Executors.newSingleThreadScheduledExecutor(Upkeep::newThread);
  private final ExecutorService passes = Executors.newCachedThreadPool(Upkeep::newThread);
  private boolean closed;

  /**
   * Starts with no tables.
   *
   * @param describe puts a failure into one line without secrets
   */
  public Upkeep(
      JobOptions options, Tables tables, Function<Throwable, String> describe, Path tempDirectory) {
    this.options = options;
    chores = new Chores(options, tables, describe, tempDirectory);
  }

  /**
   * Takes note of a commit. Expiry spares its snapshot, the target's head, and all after them.
   *
   * @param ofFluss the Fluss table's switches, or null where the lake table decides
   * @param alsoKept older snapshots that the user still needs
   */
  @SuppressWarnings("FutureReturnValueIgnored") // The clock's task ends with the clock.
  public synchronized void committed(
      Target target,
      String user,
      long snapshotId,
      TableUpkeep.@Nullable Policy ofFluss,
      Collection<Long> alsoKept) {
    if (closed || options.isExport()) {
      return;
    }
    if (plans.isEmpty()) {
      clock.scheduleWithFixedDelay(this::startDuePass, 0, TICK_MILLIS, TimeUnit.MILLISECONDS);
    }
    UpkeepPlan.Notice notice =
        new UpkeepPlan.Notice(target, ofFluss, snapshotId, List.copyOf(alsoKept), Instant.now());
    plans
        .computeIfAbsent(
            address(target),
            unused -> new UpkeepPlan(notice, options.get(UpkeepOptions.CLEANUP_INTERVAL)))
        .committed(user, notice);
  }

  public synchronized UpkeepCounts counts(Target target) {
    UpkeepPlan plan = plans.get(address(target));
    return plan == null ? UpkeepCounts.NONE : plan.counts();
  }

  /** Abandons what is under way. Files that this leaves are removed after a later start. */
  @Override
  public void close() {
    synchronized (this) {
      closed = true;
    }
    chores.stop();
    clock.shutdownNow();
    passes.shutdownNow();
    try {
      passes.awaitTermination(CLOSE_SECONDS, TimeUnit.SECONDS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  private synchronized void startDuePass() {
    Instant now = Instant.now();
    List<UpkeepPlan> running = plans.values().stream().filter(UpkeepPlan::isRunning).toList();
    if (closed
        || running.size() >= MOST_PASSES
        || running.stream().anyMatch(plan -> plan.lastStart().plus(LONG_PASS).isAfter(now))) {
      return;
    }
    for (UpkeepPlan plan :
        plans.values().stream().sorted(Comparator.comparing(UpkeepPlan::lastStart)).toList()) {
      Chores.Order order = plan.start(now).orElse(null);
      if (order != null) {
        passes.execute(() -> pass(plan, order));
        return;
      }
    }
  }

  private void pass(UpkeepPlan plan, Chores.Order order) {
    UpkeepCounts done =
        new UpkeepCounts(0, 0, 0, 1, "Upkeep has failed. See the process's output.");
    try {
      Throttle throttle = new Throttle(load, Throttle.Clock.SYSTEM);
      done = chores.run(order, throttle);
      // Or else many short passes in a row would keep a processor to themselves.
      throttle.rest();
    } catch (InterruptedIOException stopping) {
      // No pass will follow.
    } finally {
      synchronized (this) {
        plan.finished(order, done, Instant.now());
        startDuePass();
      }
    }
  }

  private static List<String> address(Target target) {
    return List.of(target.database(), target.name());
  }

  private static Thread newThread(Runnable work) {
    Thread thread = new Thread(work, "fluss-tiering-upkeep");
    thread.setDaemon(true);
    thread.setContextClassLoader(Upkeep.class.getClassLoader());
    return thread;
  }
}
