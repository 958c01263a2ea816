package io.flusstiering.playground.demo;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.flusstiering.playground.ClassPath;
import io.flusstiering.playground.Directories;
import io.flusstiering.playground.FlussCluster;
import io.flusstiering.playground.JavaProcess;
import io.flusstiering.playground.SqlClient;
import io.flusstiering.playground.Warehouse;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;

/** Flink's SQL client on a cluster that tiers to Paimon, with an Iceberg lake to export to. */
final class SqlSession {
  private static final String WELCOME =
      """

      Fluss runs at %s and is being tiered to Paimon. Try:
        SELECT * FROM fluss.shop.customers LIMIT 5;          -- Fluss and its lake together
        SELECT product, SUM(total) FROM lake.shop.orders GROUP BY product;   -- Paimon alone
        SELECT * FROM export_to_iceberg;                     -- runs an export: a row for each commit
        SELECT COUNT(*) FROM iceberg.shop.orders;            -- Iceberg, after the export
        SHOW CREATE TABLE export_to_iceberg;
        QUIT;
      """;

  private final FlussCluster cluster;
  private final Path dir;

  SqlSession(FlussCluster cluster) {
    this.cluster = cluster;
    this.dir = cluster.dir().resolve("sql");
  }

  /** Runs the user's statements, and tells whether that ended well. */
  boolean run(boolean terminal) throws IOException {
    Path init = Directories.write(dir.resolve("init.sql"), initScript());
    JavaProcess.Builder client =
        SqlClient.builder(classPath(), dir)
            .jvmFlags("-Dplayground.log.tiering.level=WARN")
            .args("--init", init.toString());
    if (terminal) {
      System.out.print(WELCOME.formatted(cluster.bootstrapServers()));
      return client.runInteractively(dir) == 0;
    }
    String statements = new String(System.in.readAllBytes(), UTF_8);
    client.args("--file", Directories.write(dir.resolve("input.sql"), statements).toString());
    try (JavaProcess process = client.start(dir.resolve("sql.log"))) {
      int status = process.relayOutput(System.out);
      return status == 0 && !SqlClient.reportsFailure(process.output());
    }
  }

  private static ClassPath classPath() {
    return ClassPath.sqlClient()
        .plus(ClassPath.flussConnector())
        .plus(ClassPath.flussLakeJar("paimon"))
        .plus(ClassPath.lakeConnector("paimon"))
        .plus(ClassPath.lakeConnector("iceberg"))
        .plus(ClassPath.bundle("paimon"))
        .plus(ClassPath.bundle("iceberg"));
  }

  private String initScript() {
    Warehouse iceberg =
        new Warehouse("iceberg", Directories.create(cluster.dir().resolve("iceberg")));
    Map<String, String> export = new HashMap<>(iceberg.prefixedOptions());
    export.put("connector", "fluss-tiering");
    export.put("fluss.bootstrap.servers", cluster.bootstrapServers());
    export.put("tables", "shop.*");
    export.put("bounded", "true");
    return SqlClient.createFlussCatalog(cluster)
        + SqlClient.createLakeCatalog(cluster)
        + SqlClient.createLakeCatalog("iceberg", iceberg.lake(), iceberg.options())
        + """
        CREATE TABLE export_to_iceberg (
          source_table STRING, snapshot_id BIGINT, row_count BIGINT, write_path STRING
        ) WITH (%s);
        SET 'execution.runtime-mode' = 'batch';
        """
            .formatted(SqlClient.options(export));
  }
}
