package io.flusstiering.paimon.snapshot;

import io.flusstiering.lake.Ancestry;
import io.flusstiering.paimon.store.Tables;
import java.io.IOException;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.paimon.Snapshot;
import org.apache.paimon.manifest.FileEntry;
import org.apache.paimon.manifest.FileKind;
import org.apache.paimon.manifest.ManifestEntry;
import org.apache.paimon.manifest.ManifestFile;
import org.apache.paimon.manifest.ManifestFileMeta;
import org.apache.paimon.manifest.ManifestList;
import org.apache.paimon.table.FileStoreTable;
import org.jspecify.annotations.Nullable;

/**
 * A copy of a commit's snapshot, with the evidence by which its descendants are recognized after it
 * has expired. Snapshot ids are no evidence, because a rollback frees them for reuse.
 * docs/formats.md has the format.
 *
 * @param tableId empty in format version 1, which has no evidence either
 * @param anchorId the newest snapshot that is known to descend from the commit
 * @param anchorList the anchor's delta manifest list, which identifies it
 * @param manifests manifests of the anchor that no earlier state of the rows has. Descendants
 *     inherit them until a manifest merge.
 * @param dataFile a file that the commit has added, or empty. Descendants have it until it is
 *     compacted.
 */
record CommitRecord(
    Snapshot snapshot,
    String tableId,
    long anchorId,
    String anchorList,
    List<String> manifests,
    String dataFile) {
  static CommitRecord create(FileStoreTable table, Snapshot snapshot) {
    return new CommitRecord(snapshot, "", 0, "", List.of(), findLargestNewFile(table, snapshot))
        .withAnchor(table, snapshot);
  }

  static CommitRecord parse(int version, String text) {
    if (version == 1) {
      Snapshot snapshot = Snapshot.fromJson(text);
      return new CommitRecord(
          snapshot, "", snapshot.id(), snapshot.deltaManifestList(), List.of(), "");
    }
    String[] lines = text.split("\n", 6);
    return new CommitRecord(
        Snapshot.fromJson(lines[5]),
        lines[0],
        Long.parseLong(lines[1]),
        lines[2],
        lines[3].isEmpty() ? List.of() : List.of(lines[3].split(",")),
        lines[4]);
  }

  String format() {
    return String.join(
        "\n",
        tableId,
        Long.toString(anchorId),
        anchorList,
        String.join(",", manifests),
        dataFile,
        snapshot.toJson());
  }

  CommitRecord withAnchor(FileStoreTable table, Snapshot anchor) {
    ManifestList lists = table.store().manifestListFactory().create();
    List<ManifestFileMeta> delta = lists.readDeltaManifests(anchor);
    List<String> names = Resets.getNames(delta.isEmpty() ? lists.readDataManifests(anchor) : delta);
    return new CommitRecord(
        snapshot, Tables.id(table), anchor.id(), anchor.deltaManifestList(), names, dataFile);
  }

  /** False if a commit to a dropped table wrote this record into the directory of its successor. */
  boolean belongsTo(FileStoreTable table) {
    String actualId = Tables.id(table);
    return tableId.equals(actualId)
        || !Tables.isCreationTime(tableId)
        || !Tables.isCreationTime(actualId);
  }

  boolean isAnchor(@Nullable Snapshot candidate) {
    return candidate != null && candidate.deltaManifestList().equals(anchorList);
  }

  /** For a commit that is not among the snapshots from {@code oldest} on. */
  Ancestry findAncestry(FileStoreTable table, Snapshot oldest) throws IOException {
    if (snapshot.id() >= oldest.id()) {
      return Ancestry.REFUTED;
    }
    if (isAnchor(History.find(table.snapshotManager(), anchorId)) || isInheritedBy(table, oldest)) {
      return Ancestry.CONFIRMED;
    }
    if (wasRemovedByRollback(table)) {
      return Ancestry.REFUTED;
    }
    return tableId.isEmpty() ? Ancestry.CONFIRMED : Ancestry.UNKNOWN;
  }

  private boolean isInheritedBy(FileStoreTable table, Snapshot oldest) {
    if (tableId.isEmpty()) {
      return false;
    }
    ManifestList lists = table.store().manifestListFactory().create();
    List<ManifestFileMeta> all = lists.readDataManifests(oldest);
    if (Resets.getNames(all).containsAll(manifests) && !mayBeReplaced(table, all)) {
      return true;
    }
    // Any snapshot but an overwrite descends from its base, where a compacted file is still live.
    boolean overwrites = oldest.commitKind() == Snapshot.CommitKind.OVERWRITE;
    return isDataFileLive(table, overwrites ? all : lists.read(oldest.baseManifestList()));
  }

  /** A replacement inherits all manifests, adds one that only deletes, and then a schema. */
  private boolean mayBeReplaced(FileStoreTable table, List<ManifestFileMeta> all) {
    int lastInherited =
        manifests.isEmpty()
            ? -1
            : Resets.getNames(all).indexOf(manifests.get(manifests.size() - 1));
    return table.schema().id() != snapshot.schemaId()
        && all.stream()
            .skip(lastInherited + 1L)
            .anyMatch(manifest -> manifest.numAddedFiles() == 0);
  }

  private boolean isDataFileLive(FileStoreTable table, List<ManifestFileMeta> state) {
    ManifestFile reader = table.store().manifestFileFactory().create();
    // A change of level deletes and adds the same name.
    return !dataFile.isEmpty()
        && state.stream()
                .flatMap(manifest -> reader.read(manifest.fileName(), manifest.fileSize()).stream())
                .filter(entry -> entry.fileName().equals(dataFile))
                .mapToInt(entry -> entry.kind() == FileKind.ADD ? 1 : -1)
                .sum()
            > 0;
  }

  /**
   * Expiry deletes a snapshot's manifest lists unless a tag or changelog has them. A rollback never
   * does.
   */
  private boolean wasRemovedByRollback(FileStoreTable table) throws IOException {
    String list = snapshot.deltaManifestList();
    return !table.coreOptions().changelogLifecycleDecoupled()
        && table.fileIO().exists(table.store().pathFactory().toManifestListPath(list))
        && table.tagManager().taggedSnapshots().stream()
            .noneMatch(tag -> tag.deltaManifestList().equals(list));
  }

  private static String findLargestNewFile(FileStoreTable table, Snapshot snapshot) {
    ManifestFile reader = table.store().manifestFileFactory().create();
    Map<Boolean, List<ManifestEntry>> byIsAdded =
        table.store().manifestListFactory().create().readDeltaManifests(snapshot).stream()
            .flatMap(manifest -> reader.read(manifest.fileName(), manifest.fileSize()).stream())
            .collect(Collectors.partitioningBy(entry -> entry.kind() == FileKind.ADD));
    Set<String> removedNames =
        byIsAdded.getOrDefault(false, List.of()).stream()
            .map(FileEntry::fileName)
            .collect(Collectors.toSet());
    return byIsAdded.getOrDefault(true, List.of()).stream()
        .filter(entry -> !removedNames.contains(entry.fileName()))
        .max(Comparator.comparingLong(entry -> entry.file().fileSize()))
        .map(FileEntry::fileName)
        .orElse("");
  }
}
