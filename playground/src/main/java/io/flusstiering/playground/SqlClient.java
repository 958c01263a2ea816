package io.flusstiering.playground;

import static java.util.stream.Collectors.joining;

import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Flink's SQL client, running each job on a mini cluster in its own JVM. */
public final class SqlClient {
  private static final Duration TIMEOUT = Duration.ofMinutes(5);

  private SqlClient() {}

  /** Runs a script and returns the client's output. Fails if a statement does. */
  public static String run(ClassPath classPath, String script) {
    Path dir = Directories.createUnique(Path.of(System.getProperty("java.io.tmpdir")), "sql");
    try (JavaProcess client = start(classPath, script, dir)) {
      String output = client.awaitSuccess(TIMEOUT);
      if (reportsFailure(output)) {
        throw new IllegalStateException("A statement failed:\n" + output);
      }
      return output;
    } finally {
      Directories.delete(dir);
    }
  }

  /** Starts a script, for one that does not end by itself. */
  public static JavaProcess start(ClassPath classPath, String script, Path dir) {
    Path file = Directories.write(dir.resolve("script.sql"), script);
    return builder(classPath, dir).args("-f", file.toString()).start(dir.resolve("sql.log"));
  }

  /** The client exits with status 0 after a failed statement, so only its output tells. */
  public static boolean reportsFailure(String output) {
    return output.contains("[ERROR]");
  }

  /** The cells of every result row in an output, without the tables' headings. */
  public static List<List<String>> rows(String output) {
    List<String> lines = output.lines().toList();
    List<List<String>> rows = new ArrayList<>();
    int rules = 0;
    for (String line : lines) {
      // A result may begin on the line of its prompt.
      if (line.contains("Flink SQL>")) {
        rules = 0;
      }
      if (line.matches(".*\\+-[-+]*\\+")) {
        rules++;
      } else if (line.startsWith("|") && rules == 2) {
        rows.add(Arrays.stream(line.substring(1).split("\\|")).map(String::strip).toList());
      }
    }
    return rows;
  }

  /** A client that keeps its configuration and history in {@code dir}. */
  public static JavaProcess.Builder builder(ClassPath classPath, Path dir) {
    Map<String, String> settings = new TreeMap<>(Loopback.FLINK_SETTINGS);
    settings.put("execution.target", "local");
    settings.put("parallelism.default", "1");
    settings.put("table.dml-sync", "true");
    settings.put("table.display.max-column-width", "100");
    settings.put("sql-client.execution.result-mode", "tableau");
    Directories.writeSettings(dir.resolve("config.yaml"), settings);
    return JavaProcess.of(classPath, "org.apache.flink.table.client.SqlClient")
        .environment("FLINK_CONF_DIR", dir.toString())
        .jvmFlags("-Dplayground.log.level=OFF")
        .args("--history", dir.resolve("history").toString());
  }

  /** Options as the body of a {@code WITH (...)} clause. */
  public static String options(Map<String, String> options) {
    return new TreeMap<>(options)
        .entrySet().stream()
            .map(option -> quote(option.getKey()) + " = " + quote(option.getValue()))
            .collect(joining(", "));
  }

  /** The statement that makes the cluster's tables available as catalog {@code fluss}. */
  public static String createFlussCatalog(FlussCluster cluster) {
    return "CREATE CATALOG fluss WITH (%s);\n"
        .formatted(
            options(Map.of("type", "fluss", "bootstrap.servers", cluster.bootstrapServers())));
  }

  /** The statement that makes the cluster's lake available as catalog {@code lake}. */
  public static String createLakeCatalog(FlussCluster cluster) {
    return createLakeCatalog("lake", cluster.lakeFormat(), cluster.lakeOptions());
  }

  /** The statement that makes a lake available through its own connector. */
  public static String createLakeCatalog(
      String name, String lake, Map<String, String> lakeOptions) {
    Map<String, String> options = new TreeMap<>(lakeOptions);
    String icebergCatalogType = options.put("type", lake);
    if (icebergCatalogType != null) {
      options.put("catalog-type", icebergCatalogType);
    }
    return "CREATE CATALOG %s WITH (%s);\n".formatted(name, options(options));
  }

  private static String quote(String text) {
    return "'" + text.replace("'", "''") + "'";
  }
}
