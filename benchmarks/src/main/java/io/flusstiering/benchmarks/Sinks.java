package io.flusstiering.benchmarks;

import static java.util.stream.Collectors.joining;

import io.flusstiering.benchmarks.Shape.Generator;
import io.flusstiering.benchmarks.Shape.Inserts;
import io.flusstiering.playground.ClassPath;
import io.flusstiering.playground.Digest;
import io.flusstiering.playground.Directories;
import io.flusstiering.playground.JavaProcess;
import io.flusstiering.playground.SqlClient;
import io.flusstiering.playground.Warehouse;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.fluss.metadata.TableDescriptor;
import org.apache.fluss.metadata.TablePath;
import org.apache.fluss.types.RowType;

/**
 * Our Flink sink beside the lake's own, in the same streaming SQL job, with zstd, not compacting.
 */
final class Sinks {
  private static final Duration TIMEOUT = Duration.ofHours(1);
  private static final String LOAD = "SELECT * FROM items";
  private static final String DAY_LATER = "receiptdate + INTERVAL '1' DAY";

  /** What is written to one new table. Each query completes an INSERT INTO that table. */
  private record Variant(Job job, String label, Map<String, String> options, List<String> queries) {
    Variant(Job job, String... queries) {
      this(job, job.toString(), Map.of(), List.of(queries));
    }
  }

  private final Bench bench;
  private final String name;
  private final RowType type;
  private final String columns;
  private final boolean keyed;
  private final Warehouse warehouse;
  private final Path items;
  private Digest expected = Digest.EMPTY;

  private Sinks(Bench bench, String name, TableDescriptor table) {
    this.bench = bench;
    this.name = name;
    type = table.getSchema().getRowType();
    columns =
        type.getFields().stream()
            .map(column -> "`" + column.getName() + "` " + column.getType().asSerializableString())
            .collect(joining(", "));
    keyed = table.hasPrimaryKey();
    warehouse = new Warehouse(bench.lake(), Directories.create(bench.dir().resolve("warehouse")));
    items = Directories.create(bench.dir().resolve("data")).resolve("items");
  }

  static void append(Bench bench) {
    List<Shape> all =
        Shapes.all().stream().filter(shape -> shape.rows() instanceof Inserts).toList();
    for (Shape shape : bench.options().chosen(all, List.of(Shapes.LOG))) {
      Generator rows = ((Inserts) shape.rows()).generator();
      new Sinks(bench, "sink, " + shape.name(), shape.table())
          .run(rows, rows, List.of(new Variant(Job.STOCK, LOAD), new Variant(Job.OURS, LOAD)));
    }
  }

  /** One job loads the table and a second updates each row, so that all variants end alike. */
  static void keyed(Bench bench) {
    String update = updateWithComment("`comment`");
    new Sinks(bench, "keyed-sink", LineItems.keyedTable().build())
        .run(
            (scale, action) -> LineItems.forEach(scale, 0, action),
            (scale, action) -> LineItems.forEach(scale, 1, action),
            List.of(
                new Variant(Job.STOCK, LOAD, update),
                new Variant(Job.OURS, LOAD, update),
                merging(
                    "KEEP_VALUES",
                    Map.of(),
                    "(orderkey, linenumber, receiptdate) SELECT orderkey, linenumber, %s FROM items"
                        .formatted(DAY_LATER)),
                merging("IGNORE_DEFAULTS", Map.of(), updateWithComment("CAST(NULL AS STRING)")),
                merging(
                    "FILL_UNAVAILABLE",
                    Map.of("partial-update.unavailable-value", "unavailable"),
                    updateWithComment("'unavailable'"))));
  }

  private static Variant merging(String mode, Map<String, String> more, String update) {
    Map<String, String> options = new HashMap<>(more);
    options.put("partial-update.mode", mode);
    return new Variant(Job.OURS, "ours, " + mode, options, List.of(LOAD, update));
  }

  private static String updateWithComment(String comment) {
    Map<String, String> changed = Map.of("receiptdate", DAY_LATER, "comment", comment);
    return Shapes.LOG.table().getSchema().getColumnNames().stream()
        .map(column -> changed.getOrDefault(column, column))
        .collect(joining(", ", "SELECT ", " FROM items"));
  }

  private void run(Generator given, Generator finallyStored, List<Variant> variants) {
    double scale = bench.options().scale();
    try (FlinkRows file = new FlinkRows(SqlInserts.rowType(columns), items)) {
      given.forEach(scale, file::add);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    finallyStored.forEach(scale, row -> expected = expected.plus(row));
    for (Job job : bench.options().jobs()) {
      time(job, variants.stream().filter(variant -> variant.job() == job).toList());
    }
    Directories.delete(bench.dir().resolve("warehouse"));
  }

  /** All runs of a sink share a JVM, which a first run of the last variant warms up. */
  private void time(Job job, List<Variant> variants) {
    List<Variant> runs = new ArrayList<>(List.of(variants.get(variants.size() - 1)));
    for (int run = 0; run < bench.options().runs(); run++) {
      runs.addAll(variants);
    }
    var times =
        execute(job, runs)
            .lines()
            .filter(line -> line.startsWith(SqlInserts.TIMED))
            .map(line -> line.split(" ", -1))
            .iterator();
    for (int run = 0; run < runs.size(); run++) {
      Variant variant = runs.get(run);
      Duration cpu = Duration.ZERO;
      Duration wall = Duration.ZERO;
      for (int query = 0; query < variant.queries().size(); query++) {
        String[] nanos = times.next();
        cpu = cpu.plusNanos(Long.parseLong(nanos[1]));
        wall = wall.plusNanos(Long.parseLong(nanos[2]));
      }
      if (run > 0) {
        long bytes = Directories.size(warehouse.directoryOf(table(job, run)));
        long rows = expected.rows() * variant.queries().size();
        bench.add(name, variant.label(), new Measurement(rows, cpu, wall, 0, bytes));
      }
      // Reading back costs more than writing, and later runs repeat the first.
      if (run > 0 && run <= variants.size()) {
        Bench.check(table(job, run), type.getFieldNames(), warehouse, expected);
      }
    }
  }

  private String execute(Job job, List<Variant> runs) {
    ClassPath sink =
        job == Job.OURS ? ClassPath.bundle(bench.lake()) : ClassPath.lakeConnector(bench.lake());
    JavaProcess.Builder program =
        JavaProcess.of(
                ClassPath.flinkSql(ClassPath.FLINK_2).plus(sink).plus(ClassPath.of(Sinks.class)),
                SqlInserts.class.getName())
            .tuning(bench.options().jvmFlags())
            .args(columns, items.toString());
    if (job == Job.STOCK) {
      program.args(
          "CREATE CATALOG lake WITH (%s)".formatted(SqlClient.options(catalog())),
          "CREATE DATABASE IF NOT EXISTS lake." + Bench.DATABASE);
    }
    for (int run = 0; run < runs.size(); run++) {
      TablePath table = table(job, run);
      String sqlName = job == Job.STOCK ? "lake." + table : table.getTableName();
      Map<String, String> options = job == Job.STOCK ? stockOptions() : ourOptions(runs.get(run));
      program.args(
          "CREATE TABLE %s (%s%s) WITH (%s)"
              .formatted(
                  sqlName,
                  columns,
                  keyed ? ", PRIMARY KEY (orderkey, linenumber) NOT ENFORCED" : "",
                  SqlClient.options(options)));
      runs.get(run)
          .queries()
          .forEach(query -> program.args("INSERT INTO " + sqlName + " " + query));
    }
    try (JavaProcess process = program.start(bench.dir().resolve(job + ".log"))) {
      return process.awaitSuccess(TIMEOUT);
    }
  }

  private Map<String, String> catalog() {
    String dir = warehouse.options().get("warehouse");
    return isPaimon()
        ? Map.of("type", "paimon", "warehouse", dir)
        : Map.of("type", "iceberg", "catalog-type", "hadoop", "warehouse", dir);
  }

  private Map<String, String> stockOptions() {
    String buckets = keyed ? Integer.toString(SqlInserts.WRITERS) : "-1";
    Map<String, String> options =
        new HashMap<>(
            isPaimon()
                ? Map.of("write-only", "true", "bucket", buckets)
                : Map.of("write.upsert.enabled", Boolean.toString(keyed)));
    options.put(codecOption(), "zstd");
    return options;
  }

  private Map<String, String> ourOptions(Variant variant) {
    Map<String, String> options = new HashMap<>(warehouse.prefixedOptions());
    options.putAll(variant.options());
    options.put("connector", "fluss-tiering-sink");
    options.put("target.database", Bench.DATABASE);
    options.put("target.option." + codecOption(), "zstd");
    options.put("lake.tiering.auto-compaction", "false");
    return options;
  }

  private String codecOption() {
    return isPaimon() ? "file.compression" : "write.parquet.compression-codec";
  }

  private boolean isPaimon() {
    return bench.lake().equals("paimon");
  }

  private static TablePath table(Job job, int run) {
    return TablePath.of(Bench.DATABASE, job + "_" + run);
  }
}
