package io.flusstiering.benchmarks;

import io.flusstiering.playground.ClassPath;
import io.flusstiering.playground.Directories;
import io.flusstiering.playground.FlussCluster;
import io.flusstiering.playground.HttpRelay;
import io.flusstiering.playground.JavaProcess;
import io.flusstiering.playground.S3Server;
import io.flusstiering.playground.SourceTable;
import io.flusstiering.playground.TieringJob;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.LongStream;
import org.apache.fluss.metadata.TableDescriptor;

/**
 * The service, with the warehouse and Fluss's remote data in an S3 whose every call is held back.
 * Times run from the thaw of a job whose round is due to the commit in its log, and so cover
 * planning, writing, the commit and the report to Fluss.
 */
final class SlowS3 {
  private static final Duration DELAY = Duration.ofMillis(50);
  private static final Duration FRESHNESS = Duration.ofMillis(500);
  private static final int SMALL_ROUND_ROWS = 1_000;
  private static final int WARM_UP_ROUNDS = 10;

  private final Bench bench;
  private final HttpRelay relay;
  private final RunningJob job;

  private SlowS3(Bench bench, HttpRelay relay, RunningJob job) {
    this.bench = bench;
    this.relay = relay;
    this.job = job;
  }

  static void run(Bench bench) {
    try (S3Server s3 = new S3Server(bench.dir().resolve("s3"));
        HttpRelay relay = new HttpRelay(s3.port())) {
      Map<String, String> server = s3.flussOptions(relay.port());
      lakeOptions(bench, relay.port())
          .forEach((key, value) -> server.put("datalake." + bench.lake() + "." + key, value));
      FlussCluster cluster = bench.startCluster(server);
      ClassPath jars =
          TieringJob.ourClassPath(bench.lake(), ClassPath.FLINK_2)
              .plus(ClassPath.icebergAws())
              .plus(ClassPath.sqlite());
      JavaProcess.Builder service =
          JavaProcess.of(jars, TieringJob.MAIN_CLASS)
              .args(TieringJob.arguments(cluster, Job.PATIENT_HEARTBEAT))
              // A call that is frozen with the job must not count as lost.
              .args("--fluss.client.request-timeout", "1h");
      try (RunningJob job = bench.start(Job.OURS, service, bench.warehouse())) {
        SlowS3 run = new SlowS3(bench, relay, job);
        run.smallRounds(false);
        run.smallRounds(true);
        run.compareBacklogs();
      }
    }
  }

  private static Map<String, String> lakeOptions(Bench bench, int port) {
    Map<String, String> options = S3Server.options(bench.lake(), port);
    options.put("warehouse", S3Server.uri("warehouse"));
    if (bench.lake().equals("iceberg")) {
      options.put("type", "jdbc");
      options.put("uri", "jdbc:sqlite:" + bench.dir().resolve("catalog.db"));
    }
    return options;
  }

  /** In the keyed table, half of each round updates the round before. */
  private void smallRounds(boolean keyed) {
    SourceTable table = tiered(DefaultJob.table(keyed, FRESHNESS));
    double[] seconds = new double[2 * bench.options().runs() + 1];
    for (int round = -WARM_UP_ROUNDS; round < seconds.length; round++) {
      relay.delayEachRequest(round < 0 ? Duration.ZERO : DELAY);
      long first = (long) round * SMALL_ROUND_ROWS / 2;
      double taken =
          time(
              table,
              () -> {
                LongStream.range(first, first + SMALL_ROUND_ROWS)
                    .forEach(id -> table.insert(List.of(id, "row " + (id + first))));
                table.flush();
              });
      seconds[Math.max(0, round)] = taken;
    }
    String kind = keyed ? "keyed" : "log";
    List<String> calls = relay.takeRequests();
    Directories.write(bench.dir().resolve(kind + "-calls.txt"), String.join("\n", calls));
    Arrays.sort(seconds);
    bench.note(
        "A round of 1,000 rows, " + kind,
        String.format(
            Locale.ROOT,
            "median %.2f s, most %.2f s, of %d; %d S3 calls in the last",
            seconds[seconds.length / 2],
            seconds[seconds.length - 1],
            seconds.length,
            calls.size()));
    relay.delayEachRequest(Duration.ZERO);
  }

  private void compareBacklogs() {
    Options options = bench.options();
    SourceTable table = tiered(LineItems.logTable());
    time(table, () -> LineItems.insertAll(table, options.scale() * options.warmUp()));
    for (int run = 0; run < options.runs(); run++) {
      double[] seconds = new double[2];
      long before = table.digest().rows();
      // The delay comes first, so that further warming up cannot flatter it.
      for (int delayed = 1; delayed >= 0; delayed--) {
        relay.delayEachRequest(DELAY.multipliedBy(delayed));
        seconds[delayed] = time(table, () -> LineItems.insertAll(table, options.scale()));
      }
      bench.note(
          String.format(Locale.ROOT, "A backlog of %,d rows", (table.digest().rows() - before) / 2),
          String.format(
              Locale.ROOT,
              "%.2f s without the delay, %.2f s with it: %.0f%% of the speed",
              seconds[0],
              seconds[1],
              100 * seconds[0] / seconds[1]));
    }
  }

  private SourceTable tiered(TableDescriptor.Builder table) {
    return bench.create(
        "slow",
        table
            .property(RunningJob.ENABLED, "true")
            .property(RunningJob.FRESHNESS, FRESHNESS.toMillis() + "ms")
            .build());
  }

  /** In seconds. Fails unless that one round has tiered all of the writes. */
  private double time(SourceTable table, Runnable writes) {
    job.freeze();
    writes.run();
    LockSupport.parkNanos(FRESHNESS.toNanos());
    relay.takeRequests();
    long thawed = System.nanoTime();
    job.commitAndFreeze(table, table.digest().rows());
    double seconds = (System.nanoTime() - thawed) / 1e9;
    if (bench.cluster().tieredOffsets(table.path()) != table.endOffsets()) {
      throw new IllegalStateException("One round did not tier all of " + table.path());
    }
    return seconds;
  }
}
