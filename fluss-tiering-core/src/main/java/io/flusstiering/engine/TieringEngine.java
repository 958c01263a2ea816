package io.flusstiering.engine;

import io.flusstiering.engine.failure.Failures;
import io.flusstiering.engine.inspection.Inspection;
import io.flusstiering.engine.resync.Resync;
import io.flusstiering.engine.targets.Targets;
import io.flusstiering.engine.tiering.Committer;
import io.flusstiering.engine.tiering.MirrorRole;
import io.flusstiering.engine.tiering.Planner;
import io.flusstiering.engine.tiering.Role;
import io.flusstiering.engine.tiering.ServiceRole;
import io.flusstiering.engine.tiering.SplitWriter;
import io.flusstiering.fluss.FlussCatalog;
import io.flusstiering.fluss.FlussClient;
import io.flusstiering.fluss.KvSnapshots;
import io.flusstiering.options.JobOptions;
import io.flusstiering.options.Options;
import io.flusstiering.round.Engine;
import io.flusstiering.round.Lag;
import io.flusstiering.round.Plan;
import io.flusstiering.round.Receipt;
import io.flusstiering.round.ResyncMode;
import io.flusstiering.round.Round;
import io.flusstiering.round.Run;
import io.flusstiering.round.SourceTable;
import io.flusstiering.round.Split;
import io.flusstiering.round.TableStatus;
import io.flusstiering.round.Target;
import io.flusstiering.round.TieringException;
import io.flusstiering.round.UpkeepCounts;
import io.flusstiering.round.Verdict;
import io.flusstiering.round.Written;
import io.flusstiering.upkeep.Upkeep;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.LongConsumer;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The engine's parts, connected on first use and kept across rounds. */
public final class TieringEngine implements Engine {
  private static final Logger LOG = LoggerFactory.getLogger(TieringEngine.class);

  private record Parts(
      FlussClient fluss,
      Targets targets,
      Role role,
      KvSnapshots kvSnapshots,
      Planner planner,
      SplitWriter writer,
      Committer committer,
      Upkeep upkeep,
      Inspection inspection) {}

  @FunctionalInterface
  private interface Query<T> {
    T on(Parts parts) throws IOException;
  }

  @FunctionalInterface
  private interface Action {
    void on(Parts parts) throws IOException;
  }

  private final JobOptions options;
  private final Run run;
  private final Path tempDirectory;
  private final Failures failures;
  private @Nullable Parts connected;
  private boolean closed;

  public TieringEngine(JobOptions options, Run run, Path tempDirectory) {
    this.options = options;
    this.run = run;
    this.tempDirectory = tempDirectory;
    failures = new Failures(options);
  }

  @Override
  public void check() {
    perform(parts -> {});
  }

  @Override
  public Set<SourceTable> tables() {
    return query(
        parts -> {
          Set<SourceTable> tables = parts.role().tables();
          parts.planner().keepOnly(tables);
          return tables;
        });
  }

  @Override
  public void takeOver() {
    perform(parts -> parts.role().takeOver());
  }

  @Override
  public Plan plan(SourceTable table, int readers) {
    return query(parts -> parts.planner().plan(table, readers));
  }

  @Override
  public void endRound(SourceTable table) {
    perform(
        parts -> {
          parts.role().endRound(table);
          parts.kvSnapshots().release(table);
        });
  }

  @Override
  public Written write(Split split, LongConsumer progress, LongSupplier memory) {
    return query(parts -> parts.writer().write(split, progress, memory));
  }

  @Override
  public Receipt commit(Round round, List<Written> written, Runnable alive) {
    return query(parts -> parts.committer().commit(round, written, alive));
  }

  @Override
  public void discard(List<Written> written) {
    perform(parts -> parts.committer().discard(written));
  }

  @Override
  public UpkeepCounts upkeep(Target target) {
    return query(parts -> parts.upkeep().counts(target));
  }

  @Override
  public void noteFailure(SourceTable table, TieringException reason) {
    perform(parts -> parts.inspection().noteFailure(table, reason));
  }

  @Override
  public List<SourceTable> tiered() {
    return query(parts -> parts.inspection().tiered());
  }

  @Override
  public Lag lag(SourceTable table) {
    return query(parts -> parts.inspection().lag(table));
  }

  @Override
  public List<TableStatus> status() {
    return query(parts -> parts.inspection().status());
  }

  @Override
  public Verdict verify(SourceTable table) {
    return query(parts -> parts.inspection().verify(table));
  }

  @Override
  public void resync(SourceTable table, ResyncMode mode, Consumer<String> output) {
    Run command = new Run(Round.newId(), "resync", System.currentTimeMillis());
    perform(
        parts ->
            new Resync(options, command, parts.fluss(), parts.targets(), table, output)
                .execute(mode));
  }

  @Override
  @SuppressWarnings("try") // These are resources only to be closed.
  public synchronized void close() {
    Parts parts = connected;
    closed = true;
    connected = null;
    if (parts != null) {
      try (FlussClient fluss = parts.fluss();
          Targets targets = parts.targets();
          Upkeep upkeep = parts.upkeep();
          Committer committer = parts.committer()) {
        parts.role().release();
        parts.kvSnapshots().releaseAll();
      } catch (IOException | RuntimeException e) {
        LOG.warn("Not everything could be handed back to Fluss: {}", failures.describe(e));
      }
    }
  }

  private void perform(Action action) {
    query(
        parts -> {
          action.on(parts);
          return true;
        });
  }

  private <T> T query(Query<T> query) {
    try {
      return query.on(connect());
    } catch (IOException | RuntimeException | LinkageError | AssertionError e) {
      throw failures.explain(e);
    }
  }

  private synchronized Parts connect() throws IOException {
    if (closed) {
      throw TieringException.passing("The job is stopping.");
    }
    if (connected == null) {
      Files.createDirectories(tempDirectory);
      Targets targets = openLake();
      try {
        connected = assemble(connectToFluss(), targets);
      } catch (RuntimeException e) {
        targets.close();
        throw e;
      }
    }
    return connected;
  }

  private Parts assemble(FlussClient fluss, Targets targets) {
    FlussCatalog catalog = new FlussCatalog(fluss);
    KvSnapshots kvSnapshots = new KvSnapshots(fluss);
    Upkeep upkeep = targets.newUpkeep();
    Role role =
        options.isService()
            ? new ServiceRole(fluss, targets)
            : new MirrorRole(options, catalog, targets);
    return new Parts(
        fluss,
        targets,
        role,
        kvSnapshots,
        new Planner(options, fluss, role, targets, kvSnapshots),
        new SplitWriter(options, fluss, role, targets, tempDirectory),
        new Committer(options, run, fluss, role, targets, upkeep),
        upkeep,
        new Inspection(options, fluss, targets, tempDirectory));
  }

  private Targets openLake() {
    try {
      return new Targets(options, tempDirectory);
    } catch (IOException | RuntimeException e) {
      throw blame(
          e, "The lake cannot be opened. Check the 'datalake." + options.format() + ".*' options.");
    }
  }

  private FlussClient connectToFluss() {
    try {
      return new FlussClient(options.flussOptions(), tempDirectory);
    } catch (RuntimeException e) {
      throw blame(
          e,
          "Fluss cannot be reached at %s. Check option 'fluss.bootstrap.servers', and that Fluss runs."
              .formatted(options.get(Options.BOOTSTRAP_SERVERS)));
    }
  }

  private TieringException blame(Exception failure, String advice) {
    TieringException explained = failures.explain(failure);
    Throwable root = failure;
    while (root.getCause() != null) {
      root = root.getCause();
    }
    return explained.isPermanent()
        ? explained
        : TieringException.passing(advice + " (" + failures.describe(root) + ")");
  }
}
