package io.flusstiering.benchmarks;

import io.flusstiering.playground.Digest;
import io.flusstiering.playground.Directories;
import io.flusstiering.playground.FlussCluster;
import io.flusstiering.playground.JavaProcess;
import io.flusstiering.playground.SourceTable;
import io.flusstiering.playground.TieringJob;
import io.flusstiering.playground.Warehouse;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.fluss.metadata.TableDescriptor;
import org.apache.fluss.metadata.TablePath;
import org.apache.zookeeper.KeeperException;
import org.apache.zookeeper.ZooKeeper;
import org.jspecify.annotations.Nullable;

/** The Fluss cluster of one case on one lake, and the steps that the cases share. */
final class Bench implements AutoCloseable {
  static final String DATABASE = "bench";

  // Background work would take CPU from the job, and make a run depend on when it starts:
  // every job reads the whole table from the tablet server's log.
  private static final Map<String, String> QUIET_SERVER =
      Map.of(
          "kv.snapshot.interval",
          "1d",
          "remote.log.task-interval-duration",
          "0s",
          "max.partition.num",
          "10000");

  private final Case benchmark;
  private final Options options;
  private final Report report;
  private final Path dir;
  private final String lake;
  private @Nullable FlussCluster cluster;
  private int tables;

  Bench(Path dir, Case benchmark, String lake, Options options, Report report) {
    this.benchmark = benchmark;
    this.options = options;
    this.report = report;
    this.dir = dir.resolve(benchmark.label() + "-" + lake);
    this.lake = lake;
  }

  Path dir() {
    return dir;
  }

  String lake() {
    return lake;
  }

  /** For a case that needs other server options, before its first use of the cluster. */
  FlussCluster startCluster(Map<String, String> serverOptions) {
    Map<String, String> all = new HashMap<>(QUIET_SERVER);
    all.putAll(serverOptions);
    cluster = FlussCluster.start(dir, lake, all, List.of("-XX:+UseSerialGC", "-Xmx3g"));
    return cluster;
  }

  Options options() {
    return options;
  }

  FlussCluster cluster() {
    return cluster == null ? startCluster(Map.of()) : cluster;
  }

  Warehouse warehouse() {
    return Warehouse.of(cluster());
  }

  /** Creates a table, which no service sees until {@link RunningJob#tier} offers it. */
  SourceTable create(String name, TableDescriptor descriptor) {
    return SourceTable.create(cluster(), TablePath.of(DATABASE, name + "_" + ++tables), descriptor);
  }

  RunningJob start(Job job, String... jvmFlags) {
    return start(job, job.builder(cluster()), warehouse(), jvmFlags);
  }

  /** Starts a job with the JVM's default heap, collector and compilers. */
  RunningJob start(Job job, JavaProcess.Builder builder, Warehouse target, String... jvmFlags) {
    List<String> flags = new ArrayList<>(List.of(jvmFlags));
    flags.addAll(options.jvmFlags());
    JavaProcess process = TieringJob.start(cluster(), job.toString(), builder.tuning(flags));
    return new RunningJob(job, process, cluster(), target);
  }

  void add(String variant, Measurement measurement) {
    add(benchmark.label(), variant, measurement);
  }

  void add(String work, String variant, Measurement measurement) {
    report.add(work, lake, variant, measurement);
    System.err.printf(
        "%s, %s, %s: %,d rows in %.2f CPU-seconds%n",
        work, lake, variant, measurement.rows(), measurement.cpuSeconds());
  }

  /** Reports a figure that is not a throughput, with the load that it was measured under. */
  void note(String figure, String value) {
    double load = ManagementFactory.getOperatingSystemMXBean().getSystemLoadAverage();
    System.err.print(report.note(benchmark, lake, figure, value, load));
  }

  /** Fails unless the lake's own reader finds exactly what was written to Fluss. */
  static void check(SourceTable table, Warehouse warehouse) {
    check(table, warehouse, table.digest());
  }

  static void check(SourceTable table, Warehouse warehouse, Digest expected) {
    check(table.path(), table.columns(), warehouse, expected);
  }

  static void check(TablePath table, List<String> columns, Warehouse warehouse, Digest expected) {
    Digest found = warehouse.read(table, columns).digest();
    if (!found.equals(expected)) {
      throw new IllegalStateException(
          "%s should hold %s but holds %s"
              .formatted(warehouse.directoryOf(table), expected, found));
    }
  }

  /**
   * Makes a table as if it had never been tiered, so that the next job reads the very same log.
   * Fluss has no call for that; it keeps the tiered offsets in one ZooKeeper node.
   */
  void untier(SourceTable table) {
    table.set(RunningJob.ENABLED, "false");
    Directories.delete(warehouse().directoryOf(table.path()));
    try {
      ZooKeeper zooKeeper = new ZooKeeper(cluster().zooKeeperAddress(), 30_000, event -> {});
      try {
        zooKeeper.delete("/fluss/tabletservers/tables/" + table.id() + "/laketable", -1);
      } finally {
        zooKeeper.close();
      }
    } catch (IOException | KeeperException | InterruptedException e) {
      throw new IllegalStateException("Could not reset the tiered offsets of " + table.path(), e);
    }
  }

  /** Stops the cluster and deletes its gigabytes, but not the logs. */
  @Override
  public void close() {
    if (cluster != null) {
      cluster.close();
    }
    for (String data : List.of("data", "remote", "warehouse", "mirror", "s3/data")) {
      Directories.delete(dir.resolve(data));
    }
  }
}
