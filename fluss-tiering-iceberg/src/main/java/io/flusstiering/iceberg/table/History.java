package io.flusstiering.iceberg.table;

import io.flusstiering.lake.LakeSnapshot;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.apache.iceberg.DataOperations;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotSummary;
import org.apache.iceberg.TableMetadata;

/** A table's snapshots as the engine sees them. */
public final class History {
  public static final long NO_SNAPSHOT = -1;

  /** The summary key under which the stock job names itself too. */
  public static final String USER = "commit-user";

  private History() {}

  public static Iterable<LakeSnapshot> of(TableMetadata metadata) {
    return () ->
        ancestors(metadata)
            .map(snapshot -> describe(snapshot, repeatsOurCommit(snapshot, metadata)))
            .iterator();
  }

  /** A cherry-pick brings back the rows of a commit that was rolled back, but not its progress. */
  static boolean repeatsOurCommit(Snapshot snapshot, TableMetadata metadata) {
    String sourceId = getSummary(snapshot).get(SnapshotSummary.SOURCE_SNAPSHOT_ID_PROP);
    if (sourceId == null
        || getSummary(snapshot).containsKey(SnapshotSummary.PUBLISHED_WAP_ID_PROP)) {
      return false;
    }
    Snapshot source = metadata.snapshot(Long.parseLong(sourceId));
    return source == null || getSummary(source).containsKey(USER);
  }

  private static Map<String, String> getSummary(Snapshot snapshot) {
    return Objects.requireNonNullElse(snapshot.summary(), Map.of());
  }

  public static long currentId(TableMetadata metadata) {
    Snapshot current = metadata.currentSnapshot();
    return current == null ? NO_SNAPSHOT : current.snapshotId();
  }

  /** The current snapshot and its ancestors, as far as they have not expired. */
  public static Stream<Snapshot> ancestors(TableMetadata metadata) {
    return Stream.iterate(
        metadata.currentSnapshot(),
        Objects::nonNull,
        child -> child.parentId() == null ? null : metadata.snapshot(child.parentId()));
  }

  public static LakeSnapshot describe(Snapshot snapshot) {
    return describe(snapshot, false);
  }

  private static LakeSnapshot describe(Snapshot snapshot, boolean resetsTable) {
    Map<String, String> summary = getSummary(snapshot);
    return new LakeSnapshot(
        snapshot.snapshotId(),
        snapshot.parentId(),
        summary.getOrDefault(USER, ""),
        !DataOperations.REPLACE.equals(snapshot.operation()),
        summary,
        snapshot.timestampMillis(),
        LakeSnapshot.watermarkIn(summary),
        resetsTable);
  }
}
