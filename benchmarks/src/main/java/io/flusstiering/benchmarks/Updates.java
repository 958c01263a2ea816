package io.flusstiering.benchmarks;

import io.flusstiering.playground.SourceTable;

/**
 * Half of lineitem is in the lake; the timed round inserts the other half and updates the first. A
 * round ends at the end of the log, so each run needs a table of its own.
 */
final class Updates {
  /** The untimed first half warms the JVM too, so the warm-up table can be small. */
  private static final double WARM_UP_SHARE = 0.1;

  private Updates() {}

  static void run(Bench bench) {
    Options options = bench.options();
    for (int run = 0; run < options.runs(); run++) {
      for (Job job : options.jobs()) {
        SourceTable warmUp = bench.create("warm_up", LineItems.keyedTable().build());
        SourceTable timed = bench.create("lineitem", LineItems.keyedTable().build());
        try (RunningJob running = bench.start(job)) {
          twoRounds(running, warmUp, options.scale() * options.warmUp() * WARM_UP_SHARE);
          bench.add(job.toString(), twoRounds(running, timed, options.scale()));
        }
        if (run == 0) {
          Bench.check(timed, bench.warehouse());
        }
        warmUp.drop();
        timed.drop();
      }
    }
  }

  private static Measurement twoRounds(RunningJob running, SourceTable table, double scale) {
    LineItems.insertFirstHalf(table, scale);
    running.tier(table, table.digest().rows());
    return running.tier(table, () -> LineItems.insertSecondHalfAndUpdateFirst(table, scale));
  }
}
