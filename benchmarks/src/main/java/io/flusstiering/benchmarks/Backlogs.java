package io.flusstiering.benchmarks;

import io.flusstiering.playground.SourceTable;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import org.apache.fluss.metadata.TableDescriptor;

/** Tiers full Fluss tables into empty lake tables. Every run reads the very same Fluss tables. */
final class Backlogs {

  private record Loaded(String name, SourceTable table, long changes) {}

  private Backlogs() {}

  static void log(Bench bench) {
    run(
        bench,
        List.of(Shapes.LOG),
        bench.options().jobs(),
        (job, table) -> noteScan(bench, job, table));
  }

  static void keyed(Bench bench) {
    run(bench, List.of(Shape.lineItems("keyed", LineItems.keyedTable(), 1)));
  }

  /** The jobs read the server's kv snapshots, and nothing of the log. */
  static void firstLoad(Bench bench) {
    bench.startCluster(Map.of("kv.snapshot.interval", "3s"));
    Shape keyed = Shape.lineItems("first-load", LineItems.keyedTable(), 0.25);
    Shape.Rows snapshotted =
        (table, scale) -> {
          long rows = keyed.rows().write(table, scale);
          table.awaitKvSnapshots();
          return rows;
        };
    run(bench, List.of(new Shape(keyed.name(), keyed.table(), snapshotted)));
  }

  /** Gives Iceberg the codec and level that are Paimon's default. */
  static void sameCodec(Bench bench) {
    TableDescriptor.Builder table =
        LineItems.logTable()
            .customProperty("iceberg.write.parquet.compression-codec", "zstd")
            .customProperty("iceberg.write.parquet.compression-level", "1");
    run(
        bench,
        List.of(Shape.lineItems("same-codec", table, 1)),
        List.of(Job.OURS),
        (job, tiered) -> {});
  }

  static void shapes(Bench bench) {
    run(bench, bench.options().chosen(Shapes.all(), Shapes.all()));
  }

  static void manyPartitions(Bench bench) {
    run(bench, List.of(Shapes.partitions(1_000)));
  }

  static void batchSizes(Bench bench) {
    List<Shape> all = Shapes.batchSizes();
    run(bench, bench.options().chosen(all, all), List.of(Job.OURS), (job, tiered) -> {});
  }

  private static void run(Bench bench, List<Shape> shapes) {
    run(bench, shapes, bench.options().jobs(), (job, tiered) -> {});
  }

  private static void run(
      Bench bench, List<Shape> shapes, List<Job> jobs, BiConsumer<Job, SourceTable> afterFirstRun) {
    Options options = bench.options();
    List<Loaded> warmUp = load(bench, "warm_up", shapes, options.scale() * options.warmUp());
    List<Loaded> timed = load(bench, "timed", shapes, options.scale());
    for (int run = 0; run < options.runs(); run++) {
      for (Job job : jobs) {
        try (RunningJob running = bench.start(job)) {
          warmUp.forEach(loaded -> tier(running, loaded));
          timed.forEach(loaded -> bench.add(loaded.name(), job.toString(), tier(running, loaded)));
        }
        // Reading back costs more than tiering, and later runs repeat the first.
        if (run == 0 && job == Job.OURS) {
          timed.forEach(loaded -> Bench.check(loaded.table(), bench.warehouse()));
        }
        if (run == 0) {
          timed.forEach(loaded -> afterFirstRun.accept(job, loaded.table()));
        }
        warmUp.forEach(loaded -> bench.untier(loaded.table()));
        timed.forEach(loaded -> bench.untier(loaded.table()));
      }
    }
  }

  private static Measurement tier(RunningJob job, Loaded loaded) {
    Measurement round = job.tier(loaded.table(), loaded.changes());
    // Or the job would go on asking for its offsets while the next table is timed.
    loaded.table().set(RunningJob.ENABLED, "false");
    return round;
  }

  /** The best of three scans of every column, by a reader that neither job has a part in. */
  private static void noteScan(Bench bench, Job job, SourceTable table) {
    Path files = bench.warehouse().directoryOf(table.path()).resolve("**/*.parquet");
    long best = Long.MAX_VALUE;
    for (int i = 0; i < 3; i++) {
      best =
          Math.min(
              best,
              DuckDb.run(
                  duckDb -> {
                    long start = System.nanoTime();
                    duckDb.execute(
                        "SELECT bit_xor(hash(COLUMNS(*))) FROM " + DuckDb.literal(files));
                    return System.nanoTime() - start;
                  }));
    }
    bench.note("DuckDB's scan of the files of " + job, best / 1_000_000 + " ms");
  }

  private static List<Loaded> load(Bench bench, String name, List<Shape> shapes, double scale) {
    return shapes.stream()
        .map(
            shape -> {
              SourceTable table = bench.create(name, shape.table());
              return new Loaded(shape.name(), table, shape.rows().write(table, scale));
            })
        .toList();
  }
}
