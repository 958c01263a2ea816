package io.flusstiering.e2e.harness;

import io.flusstiering.playground.Directories;
import io.flusstiering.playground.FlussCluster;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Callable;

/** A lake, seen through its own library, and a Fluss cluster that has it as its lake. */
public enum TestLake {
  PAIMON(new PaimonDirectory()),
  ICEBERG(new IcebergDirectory());

  private final LakeDirectory library;
  private FlussCluster shared;

  TestLake(LakeDirectory library) {
    this.library = library;
  }

  public static TestLake of(FlussCluster cluster) {
    return valueOf(cluster.lakeFormat().toUpperCase(Locale.ROOT));
  }

  /** A new directory under {@code target}, which stays for a look at the logs. */
  public static Path scratch(String prefix) {
    return Directories.createUnique(Path.of("target", "scratch").toAbsolutePath(), prefix);
  }

  public String format() {
    return name().toLowerCase(Locale.ROOT);
  }

  /** The cluster that all tests share. It ends with the JVM. */
  public synchronized FlussCluster cluster() {
    if (shared == null) {
      shared = newCluster(Map.of());
      Runtime.getRuntime().addShutdownHook(new Thread(shared::close));
    }
    return shared;
  }

  /** A cluster that the caller closes. */
  public FlussCluster newCluster(Map<String, String> serverOptions) {
    return FlussCluster.start(scratch(format()), format(), serverOptions);
  }

  /** The rows of the latest snapshot, in the form of {@link io.flusstiering.testing.Values}. */
  public List<List<Object>> read(Path tableDir, List<String> columns) {
    return unchecked(() -> library.read(tableDir, columns));
  }

  /** Each snapshot's properties, oldest first. */
  public List<Map<String, String>> snapshots(Path tableDir) {
    return unchecked(() -> library.snapshots(tableDir));
  }

  /** The data files of the latest snapshot. */
  public List<Path> dataFiles(Path tableDir) {
    return unchecked(() -> library.dataFiles(tableDir));
  }

  /** The data, delete and changelog files on disk that no snapshot refers to. */
  public List<Path> unreferencedFiles(Path tableDir) {
    Set<String> referenced = unchecked(() -> library.referencedNames(tableDir));
    return Directories.files(tableDir).stream()
        .filter(file -> library.holdsRows(tableDir.relativize(file)))
        .filter(file -> !file.toString().endsWith(".crc"))
        .filter(file -> !referenced.contains(file.getFileName().toString()))
        .toList();
  }

  static <T> T unchecked(Callable<T> call) {
    try {
      return call.call();
    } catch (RuntimeException e) {
      throw e;
    } catch (Exception e) {
      throw new IllegalStateException(e);
    }
  }
}
