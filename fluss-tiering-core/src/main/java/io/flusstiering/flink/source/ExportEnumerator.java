package io.flusstiering.flink.source;

import io.flusstiering.flink.Job;
import io.flusstiering.round.Engine;
import io.flusstiering.round.Plan;
import io.flusstiering.round.Receipt;
import io.flusstiering.round.Round;
import io.flusstiering.round.SourceTable;
import io.flusstiering.round.TieringException;
import io.flusstiering.round.Written;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.flink.api.connector.source.SourceEvent;
import org.apache.flink.api.connector.source.SplitEnumeratorContext;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Runs one round for each table of an export, and leaves the commits to {@link FinalCommit}. */
final class ExportEnumerator extends RoundEnumerator {
  private static final Logger LOG = LoggerFactory.getLogger(ExportEnumerator.class);
  private static final int MOST_RETRIES = 5;

  /** In batch mode the other readers may get their slots only once the first has ended. */
  private static final Duration WAIT_FOR_READERS = Duration.ofSeconds(3);

  /** A table whose round is not yet written. */
  private static final class Table {
    final SourceTable source;
    final Timing timing = new Timing(System.nanoTime());
    boolean busy;
    @Nullable Plan plan;
    @Nullable Round round;

    Table(SourceTable source) {
      this.source = source;
    }
  }

  private final Map<SourceTable, Table> unwritten = new HashMap<>();
  private final StagedExport staged;
  private final OpenRounds rounds;
  private long lastReaderAt;
  private boolean listed;
  private boolean ended;

  ExportEnumerator(Job job, SplitEnumeratorContext<Stateless> context) {
    super(job, context);
    staged = new StagedExport(job, engine);
    rounds = new OpenRounds(this::written, files -> workers.clean(() -> engine.discard(files)));
  }

  @Override
  public void start() {
    super.start();
    call(
        workers,
        this,
        "Asking Fluss for tables",
        Engine::tables,
        this::export,
        reason -> {
          throw Job.fatal(reason);
        });
  }

  private void export(Set<SourceTable> tables) {
    tables.forEach(source -> unwritten.put(source, new Table(source)));
    listed = true;
  }

  @Override
  void tick() {
    long now = System.nanoTime();
    // Nothing is written until every table has a plan, so that a misfit costs nothing.
    boolean ready =
        unwritten.values().stream().allMatch(table -> table.plan != null)
            && (dispatcher.hasAllReaders()
                || (dispatcher.hasReaders() && now - lastReaderAt > WAIT_FOR_READERS.toNanos()));
    for (Table table : unwritten.values()) {
      if (table.busy || !table.timing.isDue(now)) {
        continue;
      }
      if (table.plan == null) {
        plan(table);
      } else if (ready && table.plan.round() != null) {
        table.busy = true;
        table.round = table.plan.round().again();
        dispatcher.start(table.round, table.plan);
        rounds.expect(table.round);
        return;
      }
    }
    if (listed && unwritten.isEmpty() && !ended) {
      ended = true;
      staged.complete();
      context.registeredReaders().keySet().forEach(this::end);
    }
  }

  private void plan(Table table) {
    table.busy = true;
    int readers = context.currentParallelism();
    call(
        workers,
        table.source,
        "Planning",
        engine -> engine.plan(table.source, readers),
        plan -> {
          table.busy = false;
          table.plan = plan;
          if (plan.round() == null) {
            LOG.info("There is nothing to export from {}", table.source);
            unwritten.remove(table.source);
          }
        },
        reason -> fail(table, reason));
  }

  @Override
  public void handleSourceEvent(int sender, SourceEvent event) {
    if (event instanceof Message.SplitWritten split) {
      rounds.add(split.written());
    } else if (event instanceof Message.Failed failed) {
      Table table = unwritten.get(failed.table());
      if (table != null && table.round != null && table.round.id().equals(failed.roundId())) {
        fail(table, failed.reason());
      }
    }
  }

  private void written(Round round, List<Written> written) {
    dispatcher.end(round);
    unwritten.remove(round.table());
    staged.add(round, written);
  }

  private void fail(Table table, TieringException reason) {
    abandon(table);
    String message = "Table %s: %s".formatted(table.source, reason.getMessage());
    if (reason.isPermanent() || table.timing.failures() == MOST_RETRIES) {
      throw Job.fatal(TieringException.permanent(message));
    }
    table.timing.fail(System.nanoTime(), reason);
    LOG.warn("{} It is tried again.", message);
  }

  private void abandon(Table table) {
    if (table.round != null) {
      dispatcher.abandon(table.round);
      rounds.abandon(table.round.id());
      table.round = null;
    }
    table.busy = false;
  }

  private void end(int reader) {
    if (reader == 0) {
      for (Receipt receipt : staged.receipts()) {
        context.sendEventToSourceReader(reader, new Message.Finished(receipt));
      }
    }
    context.signalNoMoreSplits(reader);
  }

  @Override
  public void addReader(int reader) {
    lastReaderAt = System.nanoTime();
    if (ended) {
      end(reader);
    }
  }

  /** Rounds that are written stay good. The others start again, with the offsets that they had. */
  @Override
  public void addSplitsBack(List<Stateless> none, int reader) {
    unwritten.values().stream().filter(table -> table.round != null).forEach(this::abandon);
  }

  @Override
  public void close() {
    rounds.abandonAll();
    super.close();
  }

  @Override
  void beforeClose() {
    staged.discardUncommitted();
  }
}
