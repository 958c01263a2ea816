package io.flusstiering.e2e.harness;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.flusstiering.engine.TieringEngine;
import io.flusstiering.options.JobOptions;
import io.flusstiering.playground.Warehouse;
import io.flusstiering.round.Engine;
import io.flusstiering.round.Plan;
import io.flusstiering.round.Receipt;
import io.flusstiering.round.ResyncMode;
import io.flusstiering.round.Run;
import io.flusstiering.round.SourceTable;
import io.flusstiering.round.TableStatus;
import io.flusstiering.round.TieringException;
import io.flusstiering.round.Verdict;
import io.flusstiering.round.Written;
import java.net.URI;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.LongConsumer;

/** Runs one table's rounds step by step, without Flink, so that a test decides where they fall. */
public final class Rounds implements AutoCloseable {
  private static final long MEMORY = 64 << 20;

  private final TestTable table;
  private final TestLake lake;
  private final Path directory;
  private final SourceTable source;
  private final Map<String, String> options = new HashMap<>();
  private Engine engine;

  private Rounds(TestTable table, TestLake lake, Warehouse warehouse, Map<String, String> more) {
    this.table = table;
    this.lake = lake;
    directory = warehouse.directoryOf(table.path());
    source =
        new SourceTable(
            table.info().getTableId(), table.path().getDatabaseName(), table.path().getTableName());
    options.put("fluss.bootstrap.servers", table.cluster().bootstrapServers());
    options.putAll(warehouse.prefixedOptions());
    options.putAll(more);
    engine = newEngine(options);
  }

  public static Rounds service(TestTable table) {
    return service(table, Map.of());
  }

  public static Rounds service(TestTable table, Map<String, String> options) {
    return new Rounds(table, TestLake.of(table.cluster()), Warehouse.of(table.cluster()), options);
  }

  public static Rounds mirror(TestTable table, TestLake lake, Map<String, String> options) {
    Map<String, String> all = new HashMap<>(options);
    all.put("tables", table.path().toString());
    String given = options.get("datalake." + lake.format() + ".warehouse");
    Path warehouse = given == null ? TestLake.scratch("mirror") : Path.of(URI.create(given));
    return new Rounds(table, lake, new Warehouse(lake.format(), warehouse), all);
  }

  /** The service if the table has its lake enabled, or else a mirror into such a lake. */
  public static Rounds of(TestTable table, Map<String, String> options) {
    return table.info().getTableConfig().isDataLakeEnabled()
        ? service(table, options)
        : mirror(table, TestLake.of(table.cluster()), options);
  }

  public Path directory() {
    return directory;
  }

  public Engine engine() {
    return engine;
  }

  /** Goes on as a new job would, with these options changed. */
  public void restart(Map<String, String> changed) {
    close();
    options.putAll(changed);
    engine = newEngine(options);
  }

  public Plan plan() {
    return engine.plan(source, 2);
  }

  public List<Written> write(Plan plan, LongConsumer progress) {
    List<Written> written = new ArrayList<>();
    try {
      for (int i = 0; i < plan.slices().size(); i++) {
        written.add(
            engine.write(plan.round().split(i, plan.slices().get(i)), progress, () -> MEMORY));
      }
      return written;
    } catch (RuntimeException e) {
      engine.discard(written);
      throw e;
    }
  }

  public Receipt commit(Plan plan, List<Written> written) {
    try {
      Receipt receipt = engine.commit(plan.round(), written);
      if (!receipt.warning().isEmpty()) {
        throw new AssertionError(receipt.warning());
      }
      return receipt;
    } finally {
      engine.endRound(source);
    }
  }

  public Receipt run(Plan plan) {
    return commit(plan, write(plan, rows -> {}));
  }

  /** Runs rounds until the lake lacks nothing. */
  public List<Receipt> catchUp() {
    List<Receipt> receipts = new ArrayList<>();
    for (Plan plan = plan(); plan.round() != null; plan = plan()) {
      receipts.add(run(plan));
      if (receipts.size() > 1_000) {
        throw new AssertionError("The rounds do not end; the last was " + plan);
      }
    }
    return receipts;
  }

  public List<List<Object>> read() {
    return read(table.columns());
  }

  public List<List<Object>> read(List<String> columns) {
    return lake.read(directory, columns);
  }

  public void catchUpAndCompare() {
    catchUp();
    TestTable.assertSameRows(read(), LakeValues.asHeldBy(lake, table.expected()));
    assertVerified();
  }

  public SourceTable source() {
    return source;
  }

  public ExternalEngine external() {
    return ExternalEngine.of(lake, directory);
  }

  /** The job's flags, with {@code tables} also for the service. */
  public Map<String, String> getCommandOptions() {
    Map<String, String> all = new HashMap<>(options);
    all.put("tables", table.path().toString());
    return all;
  }

  /** Runs {@code resync} as another process would, and returns its output. */
  public String resync(ResyncMode mode) {
    List<String> lines = new ArrayList<>();
    try (Engine command = newEngine(getCommandOptions())) {
      command.resync(source, mode, lines::add);
    }
    return String.join("\n", lines);
  }

  public TableStatus getStatus() {
    try (Engine command = newEngine(getCommandOptions())) {
      return command.status().get(0);
    }
  }

  /**
   * Requires that a new job and {@code status} both pause the table, and name the command that ends
   * it.
   */
  public void assertPaused(String cause) {
    restart(Map.of());
    String command = "resync --tables " + source;
    assertThatThrownBy(this::catchUp)
        .isInstanceOfSatisfying(TieringException.class, e -> assertThat(e.isPermanent()).isTrue())
        .hasMessageContainingAll(cause, command);
    TableStatus status = getStatus();
    assertThat(status.state()).isEqualTo(TableStatus.State.PAUSED);
    assertThat(status.error()).contains(cause, command);
  }

  public Verdict verify() {
    return engine.verify(source);
  }

  /**
   * Requires that {@code verify} finds no difference, and returns how many rows it has compared.
   */
  public long assertVerified() {
    List<Verdict.Part> parts = verify().parts();
    assertThat(parts)
        .noneMatch(Verdict.Part::differs)
        .allMatch(part -> part.fluss().equals(part.lake()));
    return parts.stream().mapToLong(part -> part.fluss().rows()).sum();
  }

  @Override
  public void close() {
    engine.close();
  }

  private static Engine newEngine(Map<String, String> options) {
    Run run = new Run(UUID.randomUUID().toString(), "test", System.currentTimeMillis());
    return new TieringEngine(new JobOptions(options), run, TestLake.scratch("temp"));
  }
}
