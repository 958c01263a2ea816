package io.flusstiering.engine.inspection;

import io.flusstiering.engine.targets.Targets;
import io.flusstiering.engine.tiering.TableFinder;
import io.flusstiering.fluss.FlussCatalog;
import io.flusstiering.fluss.FlussClient;
import io.flusstiering.lake.LakeTable;
import io.flusstiering.options.JobOptions;
import io.flusstiering.round.Lag;
import io.flusstiering.round.SourceTable;
import io.flusstiering.round.TableStatus;
import io.flusstiering.round.TieringException;
import io.flusstiering.round.Verdict;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.apache.fluss.metadata.TableInfo;

/** The engine's answers to {@link io.flusstiering.round.Inspector}. */
public final class Inspection {
  private static final int TABLES_AT_ONCE = 8;

  private final JobOptions options;
  private final FlussClient fluss;
  private final Targets targets;
  private final Path tempDirectory;
  private final FlussCatalog catalog;
  private final Ledger ledger;

  public Inspection(JobOptions options, FlussClient fluss, Targets targets, Path tempDirectory) {
    this.options = options;
    this.fluss = fluss;
    this.targets = targets;
    this.tempDirectory = tempDirectory;
    catalog = new FlussCatalog(fluss);
    ledger = new Ledger(options, fluss, targets);
  }

  public List<SourceTable> tiered() throws IOException {
    List<SourceTable> tables = new ArrayList<>();
    if (options.isService()) {
      catalog.listTables().stream()
          .filter(info -> info.getTableConfig().isDataLakeEnabled())
          .map(FlussCatalog::identify)
          .forEach(tables::add);
    } else {
      tables.addAll(new TableFinder(catalog, options.tables(), true).find());
    }
    tables.sort(Comparator.comparing(SourceTable::toString));
    return tables;
  }

  public Lag lag(SourceTable table) throws IOException {
    TableInfo info = catalog.info(table);
    return new LagMeter(fluss).measure(info, ledger.offsets(info));
  }

  public List<TableStatus> status() throws IOException {
    ExecutorService threads = Executors.newFixedThreadPool(TABLES_AT_ONCE);
    try {
      return tiered().stream()
          .map(table -> new StatusFinder(options, fluss, targets, table))
          .map(finder -> CompletableFuture.supplyAsync(finder::find, threads))
          .toList()
          .stream()
          .map(CompletableFuture::join)
          .toList();
    } finally {
      threads.shutdownNow();
    }
  }

  public Verdict verify(SourceTable table) throws IOException {
    return new Verifier(options, fluss, targets, tempDirectory).verify(table);
  }

  /** The number of rows of {@code lake} that Fluss does not hold now with the same values. */
  public long countRowsNotInFluss(TableInfo info, LakeTable lake) throws IOException {
    return new Verifier(options, fluss, targets, tempDirectory).countRowsNotInFluss(info, lake);
  }

  /** Whether the options name the service's lake table of {@code info}, and not a mirror's. */
  public boolean isTieredByService(TableInfo info) throws IOException {
    return ledger.isTieredByService(info);
  }

  public void noteFailure(SourceTable table, TieringException reason) throws IOException {
    LakeTable lake = ledger.lookUp(catalog.info(table)).lake();
    // A mirror that is refused must leave no trace in a table of the service.
    if (lake != null && (options.isService() || !Targets.isManagedByFluss(lake))) {
      new LastError(Instant.now(), reason.isPermanent(), String.valueOf(reason.getMessage()))
          .write(lake, Long.toString(table.id()));
    }
  }
}
