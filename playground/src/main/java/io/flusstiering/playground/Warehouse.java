package io.flusstiering.playground;

import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.fluss.metadata.TablePath;

/** A lake in a local directory, read by the lake's own library in a JVM of its own. */
public record Warehouse(String lake, Path dir) {
  static final String ROW = "row ";
  static final String DIGEST = "digest ";

  private static final Duration TIMEOUT = Duration.ofHours(1);

  /** What a table holds: its digest, and its first few rows as text. */
  public record Contents(Digest digest, List<String> firstRows) {}

  public static Warehouse of(FlussCluster cluster) {
    return new Warehouse(cluster.lakeFormat(), cluster.warehouse());
  }

  /** The catalog options, without the {@code datalake.<format>.} prefix. */
  public Map<String, String> options() {
    String uri = "file://" + dir;
    return lake.equals("paimon")
        ? Map.of("metastore", "filesystem", "warehouse", uri)
        : Map.of("type", "hadoop", "warehouse", uri);
  }

  /** The options that send a job's tables here. */
  public Map<String, String> prefixedOptions() {
    Map<String, String> prefixed = new HashMap<>(Map.of("datalake.format", lake));
    options().forEach((key, value) -> prefixed.put("datalake." + lake + "." + key, value));
    return prefixed;
  }

  public Path directoryOf(TablePath table) {
    String suffix = lake.equals("paimon") ? ".db" : "";
    return dir.resolve(table.getDatabaseName() + suffix).resolve(table.getTableName());
  }

  public Contents read(TablePath table, List<String> columns) {
    Path scratch = Directories.createUnique(dir.resolveSibling("readers"), "reader");
    JavaProcess.Builder scan =
        JavaProcess.of(ClassPath.lakeLibrary(lake), LakeScan.class.getName())
            .tuning(List.of("-XX:+UseSerialGC"))
            .args(lake, directoryOf(table).toString())
            .args(columns);
    try (JavaProcess reader = scan.start(scratch.resolve("reader.log"))) {
      String output = reader.awaitSuccess(TIMEOUT);
      String[] digest = linesAfter(DIGEST, output).get(0).split(" ", -1);
      return new Contents(
          new Digest(Long.parseLong(digest[0]), Long.parseLong(digest[1])),
          linesAfter(ROW, output));
    } finally {
      Directories.delete(scratch);
    }
  }

  private static List<String> linesAfter(String prefix, String output) {
    return output
        .lines()
        .filter(line -> line.startsWith(prefix))
        .map(line -> line.substring(prefix.length()))
        .toList();
  }
}
