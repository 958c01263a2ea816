package io.flusstiering.paimon.snapshot;

import io.flusstiering.lake.TableUpkeep;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import org.apache.paimon.CoreOptions;
import org.apache.paimon.Snapshot;
import org.apache.paimon.manifest.ManifestFileMeta;
import org.apache.paimon.manifest.ManifestList;
import org.apache.paimon.table.FileStoreTable;

/**
 * Recognizes the overwrites by which Paimon commits {@code rollback_to_as_latest} and {@code
 * REPLACE TABLE}. They have no commit kind of their own.
 */
final class Resets {
  private static final List<String> USER_PREFIXES =
      List.of("rollback-to-as-latest-", "replace-table-");

  private Resets() {}

  static boolean isReset(FileStoreTable table, Snapshot snapshot) {
    if (snapshot.commitKind() != Snapshot.CommitKind.OVERWRITE) {
      return false;
    }
    String user = Objects.requireNonNullElse(snapshot.commitUser(), "");
    return USER_PREFIXES.stream().anyMatch(user::startsWith)
        || (!user.equals(TableUpkeep.USER) && isRollback(table, snapshot));
  }

  /**
   * Through the Java API a rollback has any commit user. It always rewrites all manifests of its
   * parent, which another commit does only when a manifest merge is due.
   */
  private static boolean isRollback(FileStoreTable table, Snapshot snapshot) {
    Snapshot parent = History.find(table.snapshotManager(), snapshot.id() - 1);
    if (parent == null) {
      return false;
    }
    ManifestList lists = table.store().manifestListFactory().create();
    List<ManifestFileMeta> inherited;
    try {
      inherited = lists.readDataManifests(parent);
    } catch (RuntimeException e) {
      // Expiry deletes the manifest lists before the snapshot.
      if (!lists.exists(parent.baseManifestList()) || !lists.exists(parent.deltaManifestList())) {
        return false;
      }
      throw e;
    }
    if (inherited.isEmpty()
        || !Collections.disjoint(
            getNames(inherited), getNames(lists.readDataManifests(snapshot)))) {
      return false;
    }
    return !isMergeDue(table.coreOptions(), inherited)
        || table.tagManager().taggedSnapshots().stream().anyMatch(tag -> isCopyOf(tag, snapshot));
  }

  private static boolean isMergeDue(CoreOptions options, List<ManifestFileMeta> manifests) {
    long totalBytes = manifests.stream().mapToLong(ManifestFileMeta::fileSize).sum();
    return manifests.size() >= options.manifestMergeMinCount()
        || totalBytes
            >= Math.min(
                options.manifestTargetSize().getBytes(),
                options.manifestFullCompactionThresholdSize().getBytes());
  }

  private static boolean isCopyOf(Snapshot tag, Snapshot snapshot) {
    return tag.id() < snapshot.id()
        && tag.totalRecordCount() == snapshot.totalRecordCount()
        && Objects.equals(tag.properties(), snapshot.properties());
  }

  static List<String> getNames(List<ManifestFileMeta> manifests) {
    return manifests.stream().map(ManifestFileMeta::fileName).toList();
  }
}
