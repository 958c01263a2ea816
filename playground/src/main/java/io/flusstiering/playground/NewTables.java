package io.flusstiering.playground;

import java.time.Duration;
import java.util.concurrent.locks.LockSupport;
import org.apache.fluss.client.admin.Admin;
import org.apache.fluss.metadata.DatabaseDescriptor;
import org.apache.fluss.metadata.TableDescriptor;
import org.apache.fluss.metadata.TablePath;

/**
 * Creates Fluss tables that work. The 0.9.1 coordinator misses about one new table in a hundred,
 * when its ZooKeeper watch first sees the table's node already filled. Writes to such a table wait
 * for ever, so it is made again.
 */
public final class NewTables {
  private static final int TRIES = 5;
  private static final Duration NOTICE = Duration.ofSeconds(3);

  private NewTables() {}

  public static void create(FlussCluster cluster, TablePath path, TableDescriptor table) {
    Admin admin = cluster.connection().getAdmin();
    admin.createDatabase(path.getDatabaseName(), DatabaseDescriptor.EMPTY, true).join();
    for (int tries = 1; tries <= TRIES; tries++) {
      admin.createTable(path, table, false).join();
      long id = admin.getTableInfo(path).join().getTableId();
      String line = "New table: " + path + " with id " + id + ",";
      if (logs(cluster.coordinator(), line, NOTICE.multipliedBy(tries))) {
        return;
      }
      admin.dropTable(path, false).join();
      if (cluster.hasLake()) {
        // Fluss leaves the lake table, and Iceberg's would be in the way of the next try.
        Directories.delete(Warehouse.of(cluster).directoryOf(path));
      }
    }
    throw new IllegalStateException("The coordinator does not take up the new table " + path);
  }

  private static boolean logs(JavaProcess process, String line, Duration patience) {
    long deadline = System.nanoTime() + patience.toNanos();
    while (!process.output().contains(line)) {
      if (System.nanoTime() - deadline > 0) {
        return false;
      }
      LockSupport.parkNanos(Duration.ofMillis(20).toNanos());
    }
    return true;
  }
}
