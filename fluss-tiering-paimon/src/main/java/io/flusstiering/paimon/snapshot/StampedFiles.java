package io.flusstiering.paimon.snapshot;

import io.flusstiering.lake.FileStamp;
import io.flusstiering.paimon.store.Tables;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.paimon.Changelog;
import org.apache.paimon.CoreOptions;
import org.apache.paimon.Snapshot;
import org.apache.paimon.catalog.Identifier;
import org.apache.paimon.fs.FileStatus;
import org.apache.paimon.fs.Path;
import org.apache.paimon.manifest.ManifestEntry;
import org.apache.paimon.manifest.ManifestFile;
import org.apache.paimon.manifest.ManifestFileMeta;
import org.apache.paimon.manifest.ManifestList;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.tag.Tag;
import org.jspecify.annotations.Nullable;

/** Stamps the names of a table's files, and finds such files again. */
public final class StampedFiles {
  private final FileStoreTable table;
  private final Map<String, String> unseenByName = new HashMap<>();
  private final Set<String> readManifests = new HashSet<>();

  public StampedFiles(FileStoreTable table) {
    this.table = table;
  }

  /** Branches share their data directories, but each has a history of its own. */
  static FileStamp stamp(FileStoreTable table, String user) {
    return FileStamp.of(
        table.snapshotManager().branch(), user, table.snapshotManager().latestSnapshotId());
  }

  /** The table, writing files that only this user's next commit can take. */
  public static FileStoreTable writingFor(FileStoreTable table, String user) {
    return writing(table, stamp(table, user));
  }

  public static FileStoreTable writing(FileStoreTable table, FileStamp stamp) {
    CoreOptions options = table.coreOptions();
    return table.copy(
        Tables.schemaWith(
            table,
            Map.of(
                CoreOptions.DATA_FILE_PREFIX.key(),
                options.dataFilePrefix() + stamp.text(),
                CoreOptions.CHANGELOG_FILE_PREFIX.key(),
                options.changelogFilePrefix() + stamp.text())));
  }

  public Map<String, FileStamp> list() throws IOException {
    Map<String, FileStamp> found = new HashMap<>();
    list(table.store().pathFactory().dataFilePath(), found);
    return found;
  }

  private void list(Path directory, Map<String, FileStamp> found) throws IOException {
    FileStatus[] children;
    try {
      children = table.fileIO().listStatus(directory);
    } catch (FileNotFoundException | NoSuchFileException expired) {
      return;
    }
    for (FileStatus child : children) {
      String name = child.getPath().getName();
      if (!child.isDir()) {
        FileStamp.find(table.snapshotManager().branch(), name)
            .filter(stamp -> !name.startsWith("."))
            .ifPresent(stamp -> found.put(child.getPath().toString(), stamp));
      } else if (name.contains("=") || name.startsWith("bucket-")) {
        list(child.getPath(), found);
      }
    }
  }

  public Set<String> unreferenced(Collection<String> locations) throws IOException {
    locations.forEach(location -> unseenByName.put(FileStamp.nameOf(location), location));
    // The newest state first: whatever comes later is made of its files and of new ones.
    strikeOff(table.snapshotManager().latestSnapshot());
    List<String> branches = new ArrayList<>(table.branchManager().branches());
    branches.add(Identifier.DEFAULT_MAIN_BRANCH);
    for (String branch : branches) {
      if (!unseenByName.isEmpty()) {
        strikeOffBranch(table.switchToBranch(branch));
      }
    }
    return Set.copyOf(unseenByName.values());
  }

  /** Snapshots come before tags and changelogs, which is what they may turn into meanwhile. */
  private void strikeOffBranch(FileStoreTable branch) throws IOException {
    for (Snapshot snapshot : branch.snapshotManager().safelyGetAllSnapshots()) {
      strikeOff(snapshot);
    }
    for (Path tag : branch.tagManager().tagPaths(path -> true)) {
      strikeOff(Tag.tryFromPath(table.fileIO(), tag));
    }
    for (Changelog changelog : branch.changelogManager().safelyGetAllChangelogs()) {
      strikeOffIfThere(changelog.baseManifestList());
      strikeOffIfThere(changelog.deltaManifestList());
      strikeOffIfThere(changelog.changelogManifestList());
    }
  }

  private void strikeOff(@Nullable Snapshot snapshot) throws IOException {
    if (snapshot != null) {
      strikeOffList(snapshot.baseManifestList());
      strikeOffList(snapshot.deltaManifestList());
      strikeOffIfThere(snapshot.changelogManifestList());
    }
  }

  /** A tag outlives its snapshot's changelog, and a changelog may outlive the data. */
  private void strikeOffIfThere(@Nullable String list) throws IOException {
    if (list != null
        && table.fileIO().exists(table.store().pathFactory().toManifestListPath(list))) {
      strikeOffList(list);
    }
  }

  private void strikeOffList(String list) {
    ManifestList lists = table.store().manifestListFactory().create();
    ManifestFile manifests = table.store().manifestFileFactory().create();
    for (ManifestFileMeta manifest : lists.read(list)) {
      if (!unseenByName.isEmpty() && readManifests.add(manifest.fileName())) {
        for (ManifestEntry entry : manifests.read(manifest.fileName(), manifest.fileSize())) {
          unseenByName.remove(entry.fileName());
          entry.file().extraFiles().forEach(unseenByName::remove);
        }
      }
    }
  }
}
