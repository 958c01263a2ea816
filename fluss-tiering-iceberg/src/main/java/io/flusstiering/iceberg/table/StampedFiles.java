package io.flusstiering.iceberg.table;

import io.flusstiering.lake.FileStamp;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotParser;
import org.apache.iceberg.io.FileInfo;
import org.apache.iceberg.io.SupportsPrefixOperations;

/** Stamps the names of a table's files, and finds such files again. */
public record StampedFiles(TableState table) {

  public FileStamp stamp(String user) {
    Snapshot current = table.metadata().currentSnapshot();
    return FileStamp.of(table.getStampId(), user, current == null ? null : current.snapshotId());
  }

  public Map<String, FileStamp> list() {
    Map<String, FileStamp> found = new HashMap<>();
    if (table.io() instanceof SupportsPrefixOperations store) {
      try {
        for (FileInfo file : store.listPrefix(table.dataDirectory())) {
          FileStamp.find(table.getStampId(), file.location())
              .filter(stamp -> !FileStamp.nameOf(file.location()).startsWith("."))
              .filter(stamp -> !file.location().contains("/_fluss-tiering/"))
              .ifPresent(stamp -> found.put(file.location(), stamp));
        }
      } catch (UncheckedIOException e) {
        // A table without rows has no such directory.
        if (!(e.getCause() instanceof FileNotFoundException)) {
          throw e;
        }
      }
    }
    return found;
  }

  public Set<String> unreferenced(Collection<String> locations) throws IOException {
    Map<String, String> unseenByName = new HashMap<>();
    locations.forEach(location -> unseenByName.put(FileStamp.nameOf(location), location));
    List<Snapshot> newestFirst = new ArrayList<>(table.metadata().snapshots());
    newestFirst.sort(Comparator.comparingLong(Snapshot::timestampMillis).reversed());
    Set<String> read = new HashSet<>();
    for (Snapshot snapshot : newestFirst) {
      if (unseenByName.isEmpty()) {
        break;
      }
      // A snapshot keeps its list of manifests once it has read it, so a copy does the reading.
      Snapshot copy = SnapshotParser.fromJson(SnapshotParser.toJson(snapshot));
      for (ManifestFile manifest : copy.allManifests(table.io())) {
        if (read.add(manifest.path())) {
          for (ContentFile<?> file :
              Manifests.read(manifest, table.io(), table.metadata().specsById())) {
            unseenByName.remove(FileStamp.nameOf(file.location()));
          }
        }
      }
    }
    return Set.copyOf(unseenByName.values());
  }
}
