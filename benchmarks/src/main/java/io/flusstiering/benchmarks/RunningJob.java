package io.flusstiering.benchmarks;

import io.flusstiering.playground.Directories;
import io.flusstiering.playground.FlussCluster;
import io.flusstiering.playground.JavaProcess;
import io.flusstiering.playground.SourceTable;
import io.flusstiering.playground.Warehouse;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.function.LongSupplier;
import java.util.regex.Pattern;

/**
 * Times the rounds of a job. The job is frozen while its work is prepared, so that it finds all of
 * it at once. CPU time counts from the thaw; wall time counts from the start of the round.
 */
final class RunningJob implements AutoCloseable {
  static final String ENABLED = "table.datalake.enabled";
  static final String FRESHNESS = "table.datalake.freshness";

  private static final Duration START_TIMEOUT = Duration.ofMinutes(3);
  private static final Duration ROUND_TIMEOUT = Duration.ofMinutes(30);

  private final Job job;
  private final JavaProcess process;
  private final FlussCluster cluster;
  private final Warehouse target;

  RunningJob(Job job, JavaProcess process, FlussCluster cluster, Warehouse target) {
    this.job = job;
    this.process = process;
    this.cluster = cluster;
    this.target = target;
  }

  /** Offers a loaded table to the service for one round, which covers {@code rows} changes. */
  Measurement tier(SourceTable table, long rows) {
    return tier(table, () -> rows);
  }

  /** The same, after some writes, which return the number of their changes. */
  Measurement tier(SourceTable table, LongSupplier writes) {
    // The stock job hands a table back only after the commit that ended its last round.
    LockSupport.parkNanos(Duration.ofSeconds(1).toNanos());
    process.freeze();
    long rows = writes.getAsLong();
    table.set(FRESHNESS, "1ms");
    table.set(ENABLED, "true");
    // The coordinator gives no sign that a table is due; its timer ticks once a second.
    LockSupport.parkNanos(Duration.ofSeconds(2).toNanos());
    // A due table stays due. The stock job would cut its round short after one freshness,
    // whereas ours keeps the table and waits that long before its next round.
    table.set(FRESHNESS, job == Job.STOCK ? "1h" : "1s");
    return thawAndTime(table, rows, reportedTiered(table));
  }

  /** Times the round that follows some writes to a table that the service is tiering already. */
  Measurement tierWrites(SourceTable table, long rows, Runnable writes) {
    process.freeze();
    writes.run();
    return thawAndTime(table, rows, reportedTiered(table));
  }

  /** Times a frozen job of ours up to the commit in its log: Fluss hears nothing of mirrors. */
  Measurement commitAndFreeze(SourceTable table, long rows) {
    Measurement round = thawAndTime(table, rows, loggedFromNow(commitOf(table)));
    freeze();
    return round;
  }

  void freeze() {
    process.freeze();
  }

  void awaitCommit(SourceTable table) {
    process.await(
        "a commit of " + table.path(),
        ROUND_TIMEOUT,
        () -> commitOf(table).matcher(process.output()).find());
  }

  /** Ends the job gently, so that a profiler can write its recording. */
  @Override
  public void close() {
    if (process.isAlive()) {
      process.thaw();
    }
    process.stop();
  }

  private Measurement thawAndTime(SourceTable table, long rows, BooleanSupplier done) {
    BooleanSupplier started = loggedFromNow(job.roundStart(table.path()));
    Duration cpuBefore = process.cpuTime();
    process.thaw();
    process.await("a round of " + table.path(), START_TIMEOUT, started);
    long start = System.nanoTime();
    process.await("the end of a round of " + table.path(), ROUND_TIMEOUT, done);
    Duration wall = Duration.ofNanos(System.nanoTime() - start);
    Duration cpu = process.cpuTime().minus(cpuBefore);
    Path local = target.directoryOf(table.path());
    return new Measurement(
        rows, cpu, wall, peakResidentBytes(), Files.exists(local) ? Directories.size(local) : 0);
  }

  private static Pattern commitOf(SourceTable table) {
    return Pattern.compile(
        "Committed [1-9]\\d* rows of " + Pattern.quote(table.path().toString()) + " ");
  }

  private BooleanSupplier reportedTiered(SourceTable table) {
    long end = table.endOffsets();
    return () -> cluster.tieredOffsets(table.path()) == end;
  }

  private BooleanSupplier loggedFromNow(Pattern line) {
    int from = process.output().length();
    return () -> line.matcher(process.output()).find(from);
  }

  private long peakResidentBytes() {
    Path status = Path.of("/proc", Long.toString(process.pid()), "status");
    if (!Files.exists(status)) {
      return 0;
    }
    try {
      return Files.readAllLines(status).stream()
          .filter(line -> line.startsWith("VmHWM:"))
          .mapToLong(line -> 1024 * Long.parseLong(line.replaceAll("\\D", "")))
          .sum();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
