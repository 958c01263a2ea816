package io.flusstiering.benchmarks;

import io.flusstiering.playground.FlussCluster;
import io.flusstiering.playground.JavaProcess;
import io.flusstiering.playground.SourceTable;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import org.apache.fluss.client.table.writer.AppendWriter;
import org.apache.fluss.row.BinaryString;
import org.apache.fluss.row.GenericRow;

/** What a job that runs for months needs: a quick recovery, and resources that stay flat. */
final class Endurance {
  private static final int KEYS = 100;

  private Endurance() {}

  /**
   * Counts from the moment that the new coordinator takes the lead. Its port opens before that,
   * while it still waits for the killed one's ZooKeeper session to expire.
   */
  static void coordinatorRestart(Bench bench) {
    FlussCluster cluster = bench.cluster();
    SourceTable table =
        bench.create("log", DefaultJob.table(false, Duration.ofSeconds(10)).build());
    try (DefaultJob job = new DefaultJob(bench)) {
      long rows = 0;
      for (int run = 0; run <= bench.options().runs(); run++) {
        AppendWriter log = cluster.connection().getTable(table.path()).newAppend().createWriter();
        if (run > 0) {
          cluster.coordinator().kill();
        }
        log.append(GenericRow.of(rows++, BinaryString.fromString("waiting"))).join();
        if (run == 0) {
          job.awaitTiered(table, rows);
          continue;
        }
        boolean moves = run % 2 == 0;
        if (moves) {
          cluster.restartCoordinatorAtNewPort();
        } else {
          cluster.restartCoordinator();
        }
        JavaProcess coordinator = cluster.coordinator();
        coordinator.await(
            "its lead",
            Duration.ofMinutes(1),
            () -> coordinator.output().contains("Registered leader"));
        long up = System.nanoTime();
        job.awaitTiered(table, rows);
        bench.note(
            "Coordinator up to rows tiered, at " + (moves ? "a new address" : "the same address"),
            secondsSince(up));
      }
    }
  }

  static void partitions(Bench bench) {
    int count = (int) Math.ceil(2_000 * bench.options().scale());
    SourceTable table =
        bench.create(
            "parts", DefaultJob.table(false, Duration.ofSeconds(1)).partitionedBy("name").build());
    table.createPartitions("name", count);
    try (DefaultJob job = new DefaultJob(bench)) {
      for (int round = 1; round <= bench.options().runs(); round++) {
        job.process().freeze();
        for (int i = 0; i < 10 * count; i++) {
          table.insert(List.of(table.digest().rows(), "p" + i / 10));
        }
        table.flush();
        job.process().thaw();
        long start = System.nanoTime();
        job.awaitTiered(table, table.digest().rows());
        bench.note(
            "%,d active partitions, round %d%s"
                .formatted(count, round, round == 1 ? " (with the job's start)" : ""),
            secondsSince(start) + "; " + job.resources());
      }
    }
    Bench.check(table, bench.warehouse());
  }

  /** Each round appends to a log table, and updates every row of a keyed one. */
  static void rounds(Bench bench) {
    int rounds = (int) Math.ceil(1_000 * bench.options().scale());
    SourceTable log = bench.create("log", DefaultJob.table(false, Duration.ofMillis(50)).build());
    SourceTable keyed =
        bench.create("keyed", DefaultJob.table(true, Duration.ofMillis(50)).build());
    try (DefaultJob job = new DefaultJob(bench)) {
      for (int round = 1; round <= rounds; round++) {
        for (long id = 0; id < KEYS; id++) {
          List<?> row = List.of(id, "round " + round);
          log.insert(row);
          if (round == 1) {
            keyed.insert(row);
          } else {
            keyed.update(List.of(id, "round " + (round - 1)), row);
          }
        }
        log.flush();
        job.awaitTiered(log, log.endOffsets());
        job.awaitTiered(keyed, keyed.endOffsets());
        if (round % Math.max(1, rounds / 5) == 0) {
          bench.note(
              "After %,d rounds of a log and a keyed table".formatted(round), job.resources());
        }
      }
    }
    Bench.check(log, bench.warehouse());
    Bench.check(keyed, bench.warehouse());
  }

  private static String secondsSince(long start) {
    return String.format(Locale.ROOT, "%.1f s", (System.nanoTime() - start) / 1e9);
  }
}
