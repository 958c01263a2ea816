package io.flusstiering.benchmarks;

import io.flusstiering.playground.Await;
import io.flusstiering.playground.SourceTable;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;

/**
 * What watermarks and mark-done cost. The difference is small, so one warm job tiers the same log
 * again and again, with them off and on in turn.
 */
final class Completeness {
  private static final Map<String, String> SETTINGS =
      Map.of(
          "watermark.column", "shipdate",
          "watermark.idle-timeout", "0 s",
          "partition.mark-done-action.mode", "watermark",
          "partition.idle-time-to-done", "0 s",
          "partition.time-interval", "366 d");

  private static final int FIRST_YEAR = 1992;

  /** Of lineitem's seven years, the watermark stays in the last. */
  private static final int COMPLETE_YEARS = 6;

  private Completeness() {}

  static void run(Bench bench) {
    SourceTable table = bench.create("lineitem", LineItems.tableByYear().build());
    LineItems.insertAllByYear(table, bench.options().scale());
    try (RunningJob job = bench.start(Job.OURS)) {
      tier(bench, job, table, true);
      Bench.check(table, bench.warehouse());
      // Half of the pairs begin with each, so that a drift favours neither.
      for (int run = 0; run < bench.options().runs(); run++) {
        for (boolean on : run % 2 == 0 ? List.of(false, true) : List.of(true, false)) {
          table.set(RunningJob.ENABLED, "false");
          // The job lets go of the table with its next heartbeat.
          LockSupport.parkNanos(Duration.ofMillis(500).toNanos());
          bench.untier(table);
          bench.add(on ? "on" : "off", tier(bench, job, table, on));
        }
      }
    }
  }

  private static Measurement tier(Bench bench, RunningJob job, SourceTable table, boolean on) {
    SETTINGS.forEach((key, value) -> table.set(key, on ? value : ""));
    Measurement measurement = job.tier(table, table.digest().rows());
    Path dir = bench.warehouse().directoryOf(table.path());
    int marks = on ? COMPLETE_YEARS : 0;
    Await.until(
        () -> marksIn(dir) == marks, Duration.ofMinutes(1), () -> marks + " marks in " + dir);
    return measurement;
  }

  /** Looks only where marks can be, since the job's temporary files come and go. */
  private static long marksIn(Path dir) {
    Path root = Files.isDirectory(dir.resolve("data")) ? dir.resolve("data") : dir;
    return IntStream.rangeClosed(FIRST_YEAR, FIRST_YEAR + COMPLETE_YEARS)
        .filter(year -> Files.exists(root.resolve("shipyear=" + year).resolve("_SUCCESS")))
        .count();
  }
}
