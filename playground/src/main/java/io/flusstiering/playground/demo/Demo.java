package io.flusstiering.playground.demo;

import io.flusstiering.playground.ClassPath;
import io.flusstiering.playground.Directories;
import io.flusstiering.playground.FlussCluster;
import io.flusstiering.playground.JavaProcess;
import io.flusstiering.playground.SourceTable;
import io.flusstiering.playground.TieringJob;
import io.flusstiering.playground.Warehouse;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;

/** Streams sample rows into a real Fluss cluster, tiers them, and reads them back from the lake. */
public final class Demo {
  private static final int ORDERS_PER_SECOND = 5_000;
  private static final int SECONDS_WITHOUT_TERMINAL = 12;

  private final FlussCluster cluster;
  private final JavaProcess job;
  private final Shop shop;

  private Demo(FlussCluster cluster, JavaProcess job) {
    this.cluster = cluster;
    this.job = job;
    this.shop = new Shop(cluster);
  }

  /**
   * Takes the directory to work in; {@code paimon}, {@code iceberg} or {@code sql}; and whether a
   * user is at the terminal.
   */
  public static void main(String[] args) throws IOException, InterruptedException {
    boolean sql = args[1].equals("sql");
    boolean terminal = Boolean.parseBoolean(args[2]);
    String lake = sql ? "paimon" : args[1];
    Path dir = Directories.createUnique(Path.of(args[0]), args[1]);
    System.out.println("Starting Fluss and the tiering job; the first run downloads them.");
    System.out.println("Logs and data are in " + dir);
    boolean succeeded;
    try (FlussCluster cluster = FlussCluster.start(dir, lake, Map.of());
        JavaProcess job = TieringJob.ours(cluster, ClassPath.FLINK_2)) {
      Demo demo = new Demo(cluster, job);
      succeeded = sql ? demo.openSqlClient(terminal) : demo.streamAndCompare(terminal);
    }
    System.exit(succeeded ? 0 : 1);
  }

  private boolean openSqlClient(boolean terminal) throws IOException {
    shop.takeOrders(10_000);
    awaitTiered();
    return new SqlSession(cluster).run(terminal);
  }

  private boolean streamAndCompare(boolean terminal) throws IOException, InterruptedException {
    System.out.printf(
        "%nStreaming orders into Fluss and tiering them to %s.%s%n",
        cluster.lakeFormat(), terminal ? " Press Enter to finish." : "");
    int seconds = 0;
    do {
      shop.takeOrders(ORDERS_PER_SECOND);
      showProgress();
      Thread.sleep(1_000);
      seconds++;
    } while (job.isAlive()
        && (terminal ? System.in.available() == 0 : seconds < SECONDS_WITHOUT_TERMINAL));
    awaitTiered();
    showProgress();
    job.stop();

    boolean matched = true;
    for (SourceTable table : shop.tables()) {
      matched &= compare(table);
    }
    System.out.println(matched ? "\nThe lake matches Fluss." : "\nThe lake DIFFERS from Fluss.");
    return matched;
  }

  private void awaitTiered() {
    for (SourceTable table : shop.tables()) {
      long end = table.endOffsets();
      job.await(
          table.path() + " was tiered",
          Duration.ofMinutes(3),
          () -> cluster.tieredOffsets(table.path()) == end);
    }
  }

  private void showProgress() {
    for (SourceTable table : shop.tables()) {
      System.out.printf(
          "  %s: %,7d of %,7d",
          table.path(), cluster.tieredOffsets(table.path()), table.endOffsets());
    }
    System.out.println(" changes in the lake");
  }

  private boolean compare(SourceTable table) {
    Warehouse warehouse = Warehouse.of(cluster);
    Warehouse.Contents contents = warehouse.read(table.path(), table.columns());
    boolean matched = contents.digest().equals(table.digest());
    System.out.printf("%n%s, as %s's own reader sees it:%n", table.path(), warehouse.lake());
    System.out.println("  " + table.columns());
    contents.firstRows().forEach(row -> System.out.println("  " + row));
    System.out.printf(
        "  %,d rows of %,d; the checksum of all values %s.%n  Files: %s%n",
        contents.digest().rows(),
        table.digest().rows(),
        matched ? "matches" : "DIFFERS",
        warehouse.directoryOf(table.path()));
    return matched;
  }
}
