package io.flusstiering.playground;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.fluss.metadata.TablePath;
import org.apache.hadoop.conf.Configuration;
import org.apache.iceberg.ManifestContent;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.ManifestFiles;
import org.apache.iceberg.Table;
import org.apache.iceberg.hadoop.HadoopTables;
import org.apache.paimon.Snapshot;
import org.apache.paimon.fs.local.LocalFileIO;
import org.apache.paimon.manifest.ManifestFileMeta;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.table.FileStoreTableFactory;

/** Finds the data, delete and changelog files of a local table that no snapshot refers to. */
public final class StrayFiles {
  private static final String STRAY = "stray ";

  private StrayFiles() {}

  /** Asks the lake's own library, in a JVM of its own. It can fail while the table changes. */
  public static List<String> of(Warehouse warehouse, TablePath table) {
    Path scratch = Directories.createUnique(warehouse.dir().resolveSibling("readers"), "strays");
    JavaProcess.Builder search =
        JavaProcess.of(ClassPath.lakeLibrary(warehouse.lake()), Search.class.getName())
            .args(warehouse.lake(), warehouse.directoryOf(table).toString());
    try (JavaProcess process = search.start(scratch.resolve("strays.log"))) {
      return process
          .awaitSuccess(Duration.ofMinutes(5))
          .lines()
          .filter(line -> line.startsWith(STRAY))
          .map(line -> line.substring(STRAY.length()))
          .toList();
    } finally {
      Directories.delete(scratch);
    }
  }

  /** The child JVM. Each lake has a class of its own, as only one's library is there. */
  static final class Search {
    private Search() {}

    public static void main(String[] args) throws IOException {
      Set<String> referenced =
          args[0].equals("paimon") ? OfPaimon.referenced(args[1]) : OfIceberg.referenced(args[1]);
      try (Stream<Path> files = Files.walk(Path.of(args[1]))) {
        files
            .filter(file -> file.getFileName().toString().matches("[^.].*\\.(parquet|puffin)"))
            .filter(file -> !referenced.contains(file.getFileName().toString()))
            .forEach(file -> System.out.println(STRAY + file));
      }
      // The lakes leave thread pools running.
      System.exit(0);
    }
  }

  private static final class OfPaimon {
    private OfPaimon() {}

    static Set<String> referenced(String directory) throws IOException {
      FileStoreTable table =
          FileStoreTableFactory.create(
              LocalFileIO.create(), new org.apache.paimon.fs.Path(directory));
      var lists = table.store().manifestListFactory().create();
      var manifests = table.store().manifestFileFactory().create();
      Set<String> names = new HashSet<>();
      for (Snapshot snapshot : table.snapshotManager().safelyGetAllSnapshots()) {
        table
            .store()
            .newScan()
            .withSnapshot(snapshot)
            .plan()
            .files()
            .forEach(file -> names.add(file.fileName()));
        for (ManifestFileMeta changelog : lists.readChangelogManifests(snapshot)) {
          manifests.read(changelog.fileName()).forEach(file -> names.add(file.fileName()));
        }
      }
      return names;
    }
  }

  private static final class OfIceberg {
    private OfIceberg() {}

    static Set<String> referenced(String directory) throws IOException {
      Table table = new HadoopTables(new Configuration()).load(directory);
      Set<ManifestFile> manifests = new HashSet<>();
      table.snapshots().forEach(snapshot -> manifests.addAll(snapshot.allManifests(table.io())));
      Set<String> names = new HashSet<>();
      for (ManifestFile manifest : manifests) {
        try (var files =
            manifest.content() == ManifestContent.DATA
                ? ManifestFiles.read(manifest, table.io(), table.specs())
                : ManifestFiles.readDeleteManifest(manifest, table.io(), table.specs())) {
          files.forEach(file -> names.add(file.location().replaceFirst(".*/", "")));
        }
      }
      return names;
    }
  }
}
