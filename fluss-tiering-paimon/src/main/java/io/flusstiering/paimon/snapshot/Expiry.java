package io.flusstiering.paimon.snapshot;

import io.flusstiering.lake.TableUpkeep;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneId;
import org.apache.paimon.CoreOptions;
import org.apache.paimon.FileStore;
import org.apache.paimon.Snapshot;
import org.apache.paimon.operation.NormalPartitionExpire;
import org.apache.paimon.partition.PartitionExpireStrategy;
import org.apache.paimon.table.CatalogEnvironment;
import org.apache.paimon.table.ExpireSnapshots;
import org.apache.paimon.table.ExpireSnapshotsImpl;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.utils.SnapshotManager;

/** Paimon's own expiry, as the table's options set it. It spares what tags and consumers need. */
public record Expiry(FileStoreTable table) {

  public int snapshotsBefore(long oldestKept) {
    CoreOptions options = table.coreOptions();
    if (options.consumerExpireTime() != null) {
      table.consumerManager().expire(now().minus(options.consumerExpireTime()));
    }
    ExpireSnapshots snapshots =
        new ExpireSnapshotsImpl(
            table.snapshotManager(),
            table.changelogManager(),
            table.store().newSnapshotDeletion(),
            table.tagManager(),
            options.scanManifestParallelism()) {
          @Override
          public int expireUntil(long earliest, long end) {
            long endId = Math.min(end, oldestKept);
            if (earliest < endId) {
              recordAncestry(earliest, endId);
            }
            return super.expireUntil(earliest, endId);
          }
        };
    int expired = snapshots.config(options.expireConfig()).expire();
    if (options.changelogLifecycleDecoupled()) {
      table.newExpireChangelog().config(options.expireConfig()).expire();
    }
    return expired;
  }

  /** Other users of ours can then still prove that the table descends from their last commits. */
  private void recordAncestry(long firstId, long endId) {
    try {
      for (LastCommit last : LastCommit.listAll(table)) {
        last.recordAncestryBeforeExpiry(firstId, endId);
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /**
   * Paimon passes over a snapshot file that it fails to delete. That stays behind the earliest
   * snapshot, without its manifests, and fails whoever reads all snapshots.
   */
  public void removeLeftOverSnapshots() throws IOException {
    SnapshotManager snapshots = table.snapshotManager();
    Long earliest = snapshots.earliestSnapshotId();
    if (earliest != null) {
      for (long id : snapshots.snapshotIdStream().filter(each -> each < earliest).toList()) {
        // A rollback to a tag also creates a snapshot before the earliest one.
        Snapshot snapshot = History.find(snapshots, id);
        if (snapshot != null
            && !table
                .fileIO()
                .exists(
                    table.store().pathFactory().toManifestListPath(snapshot.baseManifestList()))) {
          table.fileIO().delete(snapshots.snapshotPath(id), false);
        }
      }
    }
  }

  /** Looks for expired partitions once in each of the table's check intervals. */
  public void partitions(Instant lastTime) throws IOException {
    CoreOptions options = table.coreOptions();
    Duration lifetime = options.partitionExpireTime();
    long interval = Math.max(1, options.partitionExpireCheckInterval().toMillis());
    if (lifetime == null
        || table.partitionKeys().isEmpty()
        || lastTime.toEpochMilli() / interval == System.currentTimeMillis() / interval) {
      return;
    }
    FileStore<?> store = table.store();
    CatalogEnvironment catalog = table.catalogEnvironment();
    PartitionExpireStrategy strategy =
        PartitionExpireStrategy.createPartitionExpireStrategy(
            options, store.partitionType(), catalog.catalogLoader(), catalog.identifier());
    if (strategy.selectExpiredPartitions(store.newScan(), now().minus(lifetime)).isEmpty()) {
      return;
    }
    if (options.partitionedTableInMetastore() || options.isChainTable()) {
      // There the catalog drops partitions, and commits in its own way.
      store
          .newPartitionExpire(TableUpkeep.USER, table, lifetime, Duration.ZERO, strategy)
          .expire(Long.MAX_VALUE);
      return;
    }
    // Paimon's own commit could replace a round's snapshot on a local disk.
    FencedSnapshot.make(
        table,
        TableUpkeep.USER,
        history -> {},
        commit ->
            new NormalPartitionExpire(
                    lifetime,
                    Duration.ZERO,
                    strategy,
                    store.newScan(),
                    commit,
                    null,
                    options.partitionExpireMaxNum(),
                    /* expireBatchSize= */ 0)
                .expire(Long.MAX_VALUE));
  }

  private static LocalDateTime now() {
    return LocalDateTime.now(ZoneId.systemDefault());
  }
}
