package io.flusstiering.flink.source;

import io.flusstiering.flink.Job;
import io.flusstiering.options.Options;
import io.flusstiering.round.Engine;
import io.flusstiering.round.Plan;
import io.flusstiering.round.Receipt;
import io.flusstiering.round.Round;
import io.flusstiering.round.SourceTable;
import io.flusstiering.round.TieringException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.apache.flink.api.connector.source.SourceEvent;
import org.apache.flink.api.connector.source.SplitEnumeratorContext;
import org.apache.flink.util.ShutdownHookUtil;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Runs round after round for each table of the service or of a mirror. A table fails alone. */
final class ContinuousEnumerator extends RoundEnumerator {
  private static final Logger LOG = LoggerFactory.getLogger(ContinuousEnumerator.class);

  /** Leaves a two-minute lease room for three lost heartbeats. */
  private static final Duration LONGEST_POLL = Duration.ofSeconds(30);

  /**
   * A job that cannot connect this soon after its submission has wrong options, and someone is
   * waiting to hear so. Later it is restarting during an outage, and must keep trying.
   */
  private static final Duration NEWLY_SUBMITTED = Duration.ofMinutes(2);

  private static final class Table {
    final SourceTable source;
    final Timing timing = new Timing(System.nanoTime());
    final TableMetrics metrics;
    boolean busy;
    boolean measuring;
    @Nullable String notedFailure;
    @Nullable Plan plan;
    @Nullable Round round;

    Table(SourceTable source, TableMetrics metrics) {
      this.source = source;
      this.metrics = metrics;
    }
  }

  private final Map<SourceTable, Table> tables = new HashMap<>();

  /** Apart from the planners, so that no number of slow tables can let the leases lapse. */
  private final Workers heartbeat = new Workers("heartbeat", stalls -> Duration.ofMinutes(1));

  /** For what only informs people, so that it never holds up a round. */
  private final Workers observer = new Workers("observer", stalls -> Duration.ofMinutes(1));

  /** A JVM that is told to stop does not wait for Flink to close the enumerator. */
  private final Thread onExit = new Thread(this::handBackTables, "fluss-tiering-exit");

  private long nextPoll = System.nanoTime();
  private boolean polling;
  private boolean connected;
  private @Nullable String lastPollFailure;

  ContinuousEnumerator(Job job, SplitEnumeratorContext<Stateless> context) {
    super(job, context);
  }

  @Override
  public void start() {
    ShutdownHookUtil.addShutdownHookThread(onExit, onExit.getName(), LOG);
    super.start();
  }

  @Override
  void tick() {
    long now = System.nanoTime();
    if (!polling && now - nextPoll >= 0) {
      polling = true;
      call(heartbeat, this, "Asking Fluss for tables", Engine::tables, this::own, this::pollFailed);
    }
    if (dispatcher.hasAllReaders()) {
      for (Table table : tables.values()) {
        if (!table.busy && table.timing.isDue(now)) {
          plan(table);
        }
      }
    }
    for (Table table : tables.values()) {
      if (!table.measuring && table.metrics.claimLagMeasurement(now)) {
        measureLag(table);
      }
    }
  }

  private void measureLag(Table table) {
    table.measuring = true;
    long commits = table.metrics.commits();
    call(
        observer,
        table.source,
        "Measuring the lag",
        engine -> engine.lag(table.source),
        lag -> {
          table.measuring = false;
          if (table.metrics.commits() == commits) {
            table.metrics.lag(lag);
          }
        },
        reason -> table.measuring = false);
  }

  private void own(Set<SourceTable> current) {
    schedulePoll();
    lastPollFailure = null;
    if (!connected) {
      connected = true;
      workers.clean(engine::takeOver);
    }
    for (Table table : List.copyOf(tables.values())) {
      if (!current.contains(table.source)) {
        tables.remove(table.source);
        table.metrics.close();
        abandon(table);
      }
    }
    for (SourceTable source : current) {
      tables.computeIfAbsent(
          source, unused -> new Table(source, new TableMetrics(context.metricGroup(), source)));
    }
  }

  private void pollFailed(TieringException reason) {
    long age = System.currentTimeMillis() - job.run().startMillis();
    if (!connected && age < NEWLY_SUBMITTED.toMillis()) {
      throw Job.fatal(reason);
    }
    schedulePoll();
    if (!Objects.equals(reason.getMessage(), lastPollFailure)) {
      lastPollFailure = reason.getMessage();
      LOG.warn("Fluss could not be asked for tables: {}", lastPollFailure);
    }
  }

  private void schedulePoll() {
    polling = false;
    long interval = job.options().get(Options.POLL_INTERVAL).toNanos();
    nextPoll = System.nanoTime() + Math.min(interval, LONGEST_POLL.toNanos());
  }

  private void plan(Table table) {
    table.busy = true;
    table.timing.start(System.nanoTime());
    int readers = context.currentParallelism();
    call(
        workers,
        table.source,
        "Planning",
        engine -> engine.plan(table.source, readers),
        plan -> begin(table, plan),
        reason -> fail(table, reason));
  }

  private void begin(Table table, Plan plan) {
    Round round = plan.round();
    if (round == null) {
      succeed(table, plan);
    } else if (tables.get(table.source) != table || !dispatcher.hasAllReaders()) {
      endRound(table);
    } else {
      table.plan = plan;
      table.round = round;
      dispatcher.start(round, plan);
    }
  }

  @Override
  public void handleSourceEvent(int sender, SourceEvent event) {
    if (event instanceof Message.Failed failed) {
      Table table = running(failed.table(), failed.roundId());
      if (table != null) {
        fail(table, failed.reason());
      }
    } else if (event instanceof Message.Finished finished) {
      committed(finished);
    }
  }

  private void committed(Message.Finished finished) {
    Receipt receipt = finished.receipt();
    // A round that only marks partitions makes no snapshot.
    if (receipt.snapshotId() != null) {
      LOG.info(
          "Committed {} rows of {} as snapshot {} of {}",
          receipt.rows(),
          receipt.table(),
          receipt.snapshotId(),
          receipt.target());
    }
    Table table = running(receipt.table(), receipt.roundId());
    if (table == null || table.round == null || table.plan == null) {
      return;
    }
    Plan plan = table.plan;
    dispatcher.end(table.round);
    table.metrics.committed(finished, table.timing.sinceStart(System.nanoTime()));
    endRound(table);
    if (receipt.warning().isEmpty()) {
      succeed(table, plan);
    } else {
      // The next plan brings Fluss up to the lake, so it should come soon.
      retry(table, TieringException.passing(receipt.warning()));
    }
  }

  private void succeed(Table table, Plan plan) {
    if (table.timing.failures() > 0) {
      LOG.info("Table {} is tiered again", table.source);
    }
    table.busy = false;
    table.metrics.healthy(plan.backlog());
    table.notedFailure = null;
    table.timing.finish(System.nanoTime(), plan.freshness(), plan.backlog());
  }

  private void fail(Table table, TieringException reason) {
    abandon(table);
    retry(table, reason);
    // One passing failure is no news, and the same reason need not be written again.
    boolean lasting = reason.isPermanent() || table.timing.failures() > 1;
    if (lasting && !Objects.equals(reason.getMessage(), table.notedFailure)) {
      table.notedFailure = reason.getMessage();
      call(
          observer,
          table.source,
          "Noting a failure",
          engine -> {
            engine.noteFailure(table.source, reason);
            return true;
          },
          done -> {},
          unnoted -> table.notedFailure = null);
    }
  }

  private void retry(Table table, TieringException reason) {
    table.metrics.failed(reason);
    LOG.warn(
        "Table {} {}, and is tried again in {} ms: {}",
        table.source,
        reason.isPermanent() ? "is paused" : "has failed",
        table.timing.fail(System.nanoTime(), reason).toMillis(),
        reason.getMessage());
  }

  private void abandon(Table table) {
    if (table.round != null) {
      dispatcher.abandon(table.round);
    }
    endRound(table);
  }

  private void endRound(Table table) {
    table.busy = false;
    table.plan = null;
    table.round = null;
    // In the table's lane, so that it cannot undo what the next plan acquires.
    call(
        workers,
        table.source,
        "Ending a round",
        engine -> {
          engine.endRound(table.source);
          return true;
        },
        done -> {},
        reason ->
            LOG.info("A kv lease on {} is left to lapse: {}", table.source, reason.getMessage()));
  }

  private @Nullable Table running(SourceTable source, String roundId) {
    Table table = tables.get(source);
    return table != null && table.round != null && table.round.id().equals(roundId) ? table : null;
  }

  /** A reader has failed, and the committer with it. The leases are kept, so nothing waits. */
  @Override
  public void addSplitsBack(List<Stateless> none, int reader) {
    tables.values().stream().filter(table -> table.round != null).forEach(this::abandon);
  }

  @Override
  public void addReader(int reader) {}

  @Override
  void beforeClose() {
    observer.close(Duration.ZERO);
    heartbeat.close(Duration.ofSeconds(2));
  }

  @Override
  public void close() {
    super.close();
    ShutdownHookUtil.removeShutdownHook(onExit, onExit.getName(), LOG);
  }

  private void handBackTables() {
    Workers last = new Workers("closing", job::stallTimeout);
    last.clean(engine::close);
    last.close(Duration.ofSeconds(10));
  }
}
