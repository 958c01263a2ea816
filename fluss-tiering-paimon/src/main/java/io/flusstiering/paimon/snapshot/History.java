package io.flusstiering.paimon.snapshot;

import io.flusstiering.lake.LakeSnapshot;
import java.io.FileNotFoundException;
import java.util.Iterator;
import java.util.Map;
import java.util.NoSuchElementException;
import java.util.Objects;
import org.apache.paimon.Snapshot;
import org.apache.paimon.Snapshot.CommitKind;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.utils.SnapshotManager;
import org.jspecify.annotations.Nullable;

/** A snapshot and its ancestors, which in Paimon are those with lower ids. */
public record History(FileStoreTable table, @Nullable Snapshot newest)
    implements Iterable<LakeSnapshot> {

  public static LakeSnapshot describe(Snapshot snapshot) {
    return describe(snapshot, false);
  }

  private static LakeSnapshot describe(Snapshot snapshot, boolean resetsTable) {
    CommitKind kind = snapshot.commitKind();
    return new LakeSnapshot(
        snapshot.id(),
        parentOf(snapshot.id()),
        Objects.requireNonNullElse(snapshot.commitUser(), ""),
        kind == CommitKind.APPEND || kind == CommitKind.OVERWRITE,
        Objects.requireNonNullElse(snapshot.properties(), Map.of()),
        snapshot.timeMillis(),
        // Flink writers record this until their first watermark.
        Objects.equals(snapshot.watermark(), Long.MIN_VALUE) ? null : snapshot.watermark(),
        resetsTable);
  }

  static @Nullable Long parentOf(long id) {
    return id == Snapshot.FIRST_SNAPSHOT_ID ? null : id - 1;
  }

  /** Null if the snapshot has expired or is yet to come. */
  static @Nullable Snapshot find(SnapshotManager snapshots, long id) {
    try {
      return id < Snapshot.FIRST_SNAPSHOT_ID ? null : snapshots.tryGetSnapshot(id);
    } catch (FileNotFoundException e) {
      return null;
    }
  }

  @Override
  public Iterator<LakeSnapshot> iterator() {
    return new Iterator<>() {
      private @Nullable Snapshot snapshot = newest;
      private boolean returned;

      @Override
      public boolean hasNext() {
        if (returned && snapshot != null) {
          snapshot = find(table.snapshotManager(), snapshot.id() - 1);
          returned = false;
        }
        return snapshot != null;
      }

      @Override
      public LakeSnapshot next() {
        if (!hasNext()) {
          throw new NoSuchElementException();
        }
        returned = true;
        Snapshot next = Objects.requireNonNull(snapshot);
        return describe(next, Resets.isReset(table, next));
      }
    };
  }
}
