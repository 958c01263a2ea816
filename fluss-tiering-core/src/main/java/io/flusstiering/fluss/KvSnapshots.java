package io.flusstiering.fluss;

import io.flusstiering.round.Bucket;
import io.flusstiering.round.SourceTable;
import io.flusstiering.round.TieringException;
import java.io.IOException;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.fluss.client.admin.Admin;
import org.apache.fluss.client.admin.KvSnapshotLease;
import org.apache.fluss.metadata.TableBucket;
import org.apache.fluss.metadata.TablePath;

/** The kv snapshots that a keyed table's first load starts from, held under a lease. */
public final class KvSnapshots {
  /** Outlasts any download, and bounds how long a killed job keeps Fluss from cleaning up. */
  private static final Duration LEASE = Duration.ofHours(6);

  /** A bucket's rows as of a log offset. */
  public record Snapshot(long id, long logOffset) {}

  private final FlussClient client;
  private final String leasePrefix = "fluss-tiering-" + UUID.randomUUID() + "-";
  private final Set<SourceTable> leased = ConcurrentHashMap.newKeySet();

  public KvSnapshots(FlussClient client) {
    this.client = client;
  }

  /** The newest snapshot of each bucket that has one. Fluss keeps them until {@link #release}. */
  public Map<Bucket, Snapshot> acquire(
      SourceTable table, Map<Bucket, FlussCatalog.Partition> buckets) throws IOException {
    Map<String, org.apache.fluss.client.metadata.KvSnapshots> byPartition = new HashMap<>();
    Map<Bucket, Snapshot> snapshots = new HashMap<>();
    Map<TableBucket, Long> ids = new HashMap<>();
    for (Map.Entry<Bucket, FlussCatalog.Partition> entry : buckets.entrySet()) {
      Bucket bucket = entry.getKey();
      String partition = entry.getValue().name();
      var latest = byPartition.get(partition);
      if (latest == null) {
        TablePath path = FlussClient.path(table);
        latest =
            client.admin(
                admin ->
                    partition.isEmpty()
                        ? admin.getLatestKvSnapshots(path)
                        : admin.getLatestKvSnapshots(path, partition));
        byPartition.put(partition, latest);
      }
      if (latest.getSnapshotId(bucket.id()).isPresent()) {
        long id = latest.getSnapshotId(bucket.id()).getAsLong();
        snapshots.put(bucket, new Snapshot(id, latest.getLogOffset(bucket.id()).orElseThrow()));
        ids.put(FlussClient.tableBucket(table, bucket), id);
      }
    }
    if (!ids.isEmpty()) {
      leased.add(table);
      if (!client
          .admin(admin -> lease(admin, table).acquireSnapshots(ids))
          .getUnavailableSnapshots()
          .isEmpty()) {
        throw TieringException.passing("A kv snapshot went away before it could be leased.");
      }
    }
    return snapshots;
  }

  public void release(SourceTable table) throws IOException {
    if (leased.remove(table)) {
      client.admin(admin -> lease(admin, table).dropLease());
    }
  }

  public void releaseAll() throws IOException {
    for (SourceTable table : leased) {
      release(table);
    }
  }

  private KvSnapshotLease lease(Admin admin, SourceTable table) {
    return admin.createKvSnapshotLease(leasePrefix + table.id(), LEASE.toMillis());
  }
}
