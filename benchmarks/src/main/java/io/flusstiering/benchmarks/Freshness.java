package io.flusstiering.benchmarks;

import io.flusstiering.playground.Directories;
import io.flusstiering.playground.SourceTable;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;

/** The time from a write to its being in the lake, for many tables that are written all along. */
final class Freshness {
  private static final int ROWS_A_WRITE = 50;
  private static final int WRITES_A_FRESHNESS = 20;

  private final Bench bench;
  private final Duration freshness;
  private final List<SourceTable> tables = new ArrayList<>();

  /** When each write to all the tables began. */
  private final List<Long> writes = new ArrayList<>();

  private Freshness(Bench bench, int count, Duration freshness, boolean someKeyed) {
    this.bench = bench;
    this.freshness = freshness;
    // The keys are all new, so that offsets count rows.
    for (int i = 0; i < Math.ceil(count * bench.options().scale()); i++) {
      tables.add(
          bench.create("busy", DefaultJob.table(someKeyed && i % 2 == 1, freshness).build()));
    }
  }

  static void busyTables(Bench bench) {
    Freshness run = new Freshness(bench, 50, Duration.ofSeconds(10), true);
    SourceTable broken = bench.create("broken", DefaultJob.table(false, run.freshness).build());
    Directories.delete(bench.warehouse().directoryOf(broken.path()));
    broken.insert(List.of(0L, "never tiered"));
    run.measure(Duration.ofMinutes(1), ", one more broken");
  }

  static void manyTables(Bench bench) {
    new Freshness(bench, 500, Duration.ofMinutes(1), false).measure(Duration.ofMinutes(2), "");
  }

  /** Times the writes that fall into one long compaction. The busy tables are compacted too. */
  static void compacting(Bench bench) {
    double scale = bench.options().scale();
    SourceTable large =
        bench.create(
            "large",
            LineItems.logTable()
                .property(RunningJob.ENABLED, "true")
                .property(RunningJob.FRESHNESS, "1s")
                .build());
    LineItems.insertAll(large, scale);
    try (DefaultJob job =
        new DefaultJob(bench, "--round.max-rows", "" + (long) (200_000 * scale))) {
      job.awaitTiered(large, large.endOffsets());
    }
    Freshness run = new Freshness(bench, 50, Duration.ofSeconds(10), true);
    try (DefaultJob job = new DefaultJob(bench, "--lake.tiering.auto-compaction", "true")) {
      run.awaitFirstCommits(job);
      // Upkeep follows a commit.
      LineItems.insertAll(large, 0.0001);
      run.measure(job, () -> job.compactionOf(large).isPresent(), ", beside a compaction");
      bench.note(
          "Compaction of %,d rows".formatted(large.digest().rows()),
          String.format(
              Locale.ROOT, "%.1f s", job.compactionOf(large).orElseThrow().toMillis() / 1e3));
    }
  }

  private void measure(Duration window, String remark) {
    try (DefaultJob job = new DefaultJob(bench)) {
      awaitFirstCommits(job);
      long end = System.currentTimeMillis() + window.toMillis();
      measure(job, () -> System.currentTimeMillis() >= end, remark);
    }
    Bench.check(tables.get(tables.size() - 1), bench.warehouse());
  }

  /** Until its first commit, a table waits for the job to start and for Fluss to grant it. */
  private void awaitFirstCommits(DefaultJob job) {
    job.await("a first commit of each table", () -> writeAll(job) == tables.size());
  }

  private void measure(DefaultJob job, BooleanSupplier isOver, String remark) {
    int first = writes.size();
    job.await("the end of the timed writes", () -> writeAll(job) > 0 && isOver.getAsBoolean());
    long rows = (long) writes.size() * ROWS_A_WRITE;
    job.await(
        "the last commits",
        () ->
            commits(job).values().stream()
                .allMatch(
                    commits -> commits.stream().mapToLong(DefaultJob.Commit::rows).sum() >= rows));
    double[] delays = delays(commits(job), first);
    bench.note(
        "Write to lake: %d tables at %d s%s"
            .formatted(tables.size(), freshness.toSeconds(), remark),
        String.format(
            Locale.ROOT,
            "p50 %.1f s, p99 %.1f s, most %.1f s, of %,d writes",
            delays[delays.length / 2],
            delays[(int) (delays.length * 0.99)],
            delays[delays.length - 1],
            delays.length));
  }

  private Map<String, List<DefaultJob.Commit>> commits(DefaultJob job) {
    Map<String, List<DefaultJob.Commit>> commits = job.commits();
    commits.keySet().retainAll(tables.stream().map(table -> table.path().toString()).toList());
    return commits;
  }

  /** Writes when the next write is due, and returns how many tables have had a commit. */
  private int writeAll(DefaultJob job) {
    if (!writes.isEmpty()) {
      // A little off the beat, so that the writes fall into every phase of a table's rounds.
      long due =
          writes.get(writes.size() - 1) + freshness.toMillis() * 97 / 100 / WRITES_A_FRESHNESS;
      LockSupport.parkUntil(due);
    }
    long firstId = (long) writes.size() * ROWS_A_WRITE;
    writes.add(System.currentTimeMillis());
    for (SourceTable table : tables) {
      for (long id = firstId; id < firstId + ROWS_A_WRITE; id++) {
        table.insert(List.of(id, "row " + id));
      }
    }
    tables.get(0).flush();
    return commits(job).size();
  }

  /** In seconds and ascending: from the start of each write to the commit of its last row. */
  private double[] delays(Map<String, List<DefaultJob.Commit>> commits, int first) {
    List<Double> delays = new ArrayList<>();
    for (List<DefaultJob.Commit> ofTable : commits.values()) {
      long rows = 0;
      int write = first;
      for (DefaultJob.Commit commit : ofTable) {
        rows += commit.rows();
        for (; write < Math.min(writes.size(), rows / ROWS_A_WRITE); write++) {
          delays.add((commit.timeMillis() - writes.get(write)) / 1e3);
        }
      }
    }
    return delays.stream().mapToDouble(Double::doubleValue).sorted().toArray();
  }
}
