package io.flusstiering.iceberg.upkeep;

import io.flusstiering.iceberg.table.CallingThread;
import io.flusstiering.iceberg.table.History;
import java.util.List;
import org.apache.iceberg.ExpireSnapshots;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableProperties;

/** Iceberg's own expiry, as the table's properties set it. It spares tags and branches. */
public final class Expiry {
  /** Expiry reads every manifest list, so it waits until one snapshot in this many can go. */
  private static final int WORTHWHILE_SHARE = 10;

  private Expiry() {}

  /**
   * Returns the number of snapshots that it has expired.
   *
   * @param table shows {@code base}, and commits on that state or not at all
   */
  public static int run(Table table, TableMetadata base, long oldestKept) {
    List<Snapshot> history = History.ancestors(base).toList();
    int kept = history.indexOf(base.snapshot(oldestKept)) + 1;
    if (kept == 0) {
      return 0;
    }
    List<Snapshot> needed = history.subList(0, kept);
    long age =
        base.propertyAsLong(
            TableProperties.MAX_SNAPSHOT_AGE_MS, TableProperties.MAX_SNAPSHOT_AGE_MS_DEFAULT);
    int least =
        base.propertyAsInt(
            TableProperties.MIN_SNAPSHOTS_TO_KEEP, TableProperties.MIN_SNAPSHOTS_TO_KEEP_DEFAULT);
    // The main branch may overrule either the number or the age, so both say what is needed.
    ExpireSnapshots expiry =
        table
            .expireSnapshots()
            .retainLast(Math.max(kept, least))
            .expireOlderThan(
                needed.stream()
                    .mapToLong(Snapshot::timestampMillis)
                    .reduce(System.currentTimeMillis() - age, Math::min))
            .planWith(CallingThread.EXECUTOR)
            .deleteWith(table.io()::deleteFile);
    List<Snapshot> expired = expiry.apply();
    if (expired.size() * WORTHWHILE_SHARE < base.snapshots().size()
        || expired.stream().anyMatch(needed::contains)) {
      return 0;
    }
    // Naming a snapshot makes Iceberg look for other references to each file. Otherwise it would
    // delete a file of several deletion vectors as soon as one of them had been replaced.
    expiry.expireSnapshotId(expired.get(0).snapshotId()).commit();
    return expired.size();
  }
}
