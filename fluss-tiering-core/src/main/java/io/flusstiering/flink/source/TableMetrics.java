package io.flusstiering.flink.source;

import io.flusstiering.round.Lag;
import io.flusstiering.round.Receipt;
import io.flusstiering.round.SourceTable;
import io.flusstiering.round.TieringException;
import io.flusstiering.round.UpkeepCounts;
import java.time.Duration;
import org.apache.flink.metrics.Counter;
import org.apache.flink.metrics.MetricGroup;
import org.apache.flink.runtime.metrics.groups.AbstractMetricGroup;

/** One table's Flink metrics. Reporters read them on their own threads. */
final class TableMetrics {
  private static final long LAG_INTERVAL_NANOS = Duration.ofSeconds(10).toNanos();
  private static final long INTEREST_NANOS = Duration.ofMinutes(2).toNanos();

  private final MetricGroup group;
  private final Counter rows;
  private final Counter bytes;
  private final Counter commits;
  private final Counter failures;
  private final Counter markFailures;
  private volatile boolean batchPath;
  private volatile boolean paused;
  private volatile String lastError = "";
  private volatile double roundSeconds;
  private volatile double commitSeconds;
  private volatile double watermarkSeconds = Double.NaN;
  private volatile UpkeepCounts upkeep = UpkeepCounts.NONE;
  private volatile Lag lag = Lag.NONE;
  private volatile long lagWantedUntil = System.nanoTime();
  private long nextLag = System.nanoTime();

  TableMetrics(MetricGroup enumerator, SourceTable table) {
    group = enumerator.addGroup("table", table.toString());
    rows = group.counter("rows");
    bytes = group.counter("bytes");
    commits = group.counter("commits");
    failures = group.counter("failures");
    markFailures = group.counter("markFailures");
    group.gauge("lagRows", () -> readLag().rows());
    group.gauge("lagSeconds", () -> seconds(readLag().time()));
    group.gauge("roundSeconds", () -> roundSeconds);
    group.gauge("commitSeconds", () -> commitSeconds);
    group.gauge("watermarkSeconds", () -> watermarkSeconds);
    group.gauge("compactions", () -> upkeep.compactions());
    group.gauge("expiredSnapshots", () -> upkeep.expiredSnapshots());
    group.gauge("removedFiles", () -> upkeep.removedFiles());
    group.gauge("upkeepFailures", () -> upkeep.failures());
    group.gauge("batchPath", () -> batchPath ? 1 : 0);
    group.gauge("paused", () -> paused ? 1 : 0);
    group.gauge("lastError", () -> lastError);
  }

  /** Measuring costs calls to Fluss and the lake, so it is done only while somebody looks. */
  boolean claimLagMeasurement(long now) {
    if (now - lagWantedUntil >= 0 || now - nextLag < 0) {
      return false;
    }

    nextLag = now + LAG_INTERVAL_NANOS;
    return true;
  }

  long commits() {
    return commits.getCount();
  }

  void lag(Lag measured) {
    lag = measured;
  }

  void committed(Message.Finished finished, Duration roundTime) {
    Receipt receipt = finished.receipt();
    rows.inc(receipt.rows());
    bytes.inc(receipt.bytes());
    commits.inc(receipt.snapshotId() == null ? 0 : 1);
    markFailures.inc(receipt.markFailure().isEmpty() ? 0 : 1);
    batchPath = receipt.writePath().batches();
    upkeep = finished.upkeep();
    roundSeconds = seconds(roundTime);
    commitSeconds = seconds(finished.commitTime());
    if (receipt.watermark() != null) {
      watermarkSeconds = receipt.watermark() / 1e3;
    }
  }

  /** A round has ended well. Unless it has left a backlog, what was measured is in the lake. */
  void healthy(boolean backlog) {
    paused = false;
    if (!backlog) {
      lag = Lag.NONE;
    }
  }

  void failed(TieringException reason) {
    failures.inc();
    paused = reason.isPermanent();
    lastError = String.valueOf(reason.getMessage());
  }

  void close() {
    if (group instanceof AbstractMetricGroup<?> closeable) {
      closeable.close();
    }
  }

  private Lag readLag() {
    lagWantedUntil = System.nanoTime() + INTEREST_NANOS;
    return lag;
  }

  private static double seconds(Duration time) {
    return time.toMillis() / 1e3;
  }
}
