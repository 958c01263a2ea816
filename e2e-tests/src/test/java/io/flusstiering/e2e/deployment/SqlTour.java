package io.flusstiering.e2e.deployment;

import static org.assertj.core.api.Assertions.assertThat;

import io.flusstiering.e2e.harness.TestLake;
import io.flusstiering.e2e.harness.TestTable;
import io.flusstiering.playground.Directories;
import io.flusstiering.playground.FlussCluster;
import io.flusstiering.playground.JavaProcess;
import io.flusstiering.playground.SqlClient;
import io.flusstiering.playground.Warehouse;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;
import org.apache.fluss.metadata.TablePath;

/** A script that uses all that we offer to Flink SQL, and the check of what it has done. */
final class SqlTour implements AutoCloseable {
  private static final Duration TIMEOUT = Duration.ofMinutes(10);
  private static final Map<String, String> NOT_TIERED = Map.of("table.datalake.enabled", "false");
  private static final List<String> COLUMNS = List.of("id", "name");

  private final FlussCluster fluss = TestLake.PAIMON.cluster();
  private final Path dir = TestLake.scratch("tour");
  private final TestTable log = TestTable.log(fluss, NOT_TIERED);
  private final TestTable keyed = TestTable.keyed(fluss, NOT_TIERED);
  private final StringBuilder script = new StringBuilder();
  private final List<List<String>> printed = new ArrayList<>();
  private final List<Runnable> checks = new ArrayList<>();

  SqlTour() {
    log.write(0, 20, "logged");
    keyed.write(0, 20, "keyed");
    keyed.delete(7);
    script.append(
        """
        SET 'parallelism.default' = '2';
        SET 'table.dml-sync' = 'true';
        SET 'sql-client.execution.result-mode' = 'tableau';
        SET 'sql-client.verbose' = 'true';
        SET 'execution.runtime-mode' = 'batch';
        """);
  }

  SqlTour addJar(Path jar) {
    script.append("ADD JAR '%s';\n".formatted(jar));
    return this;
  }

  /** An export, its status, a tag on it, and a read of that tag by the lake's own connector. */
  SqlTour export(TestLake lake) {
    Map<String, String> export = new HashMap<>(Map.of("bounded", "true", "watermark.column", "id"));
    query("export", "row_count BIGINT, write_path STRING", log, lake, export, "20", "batch");
    query(
        "status",
        "state STRING, lag_rows BIGINT",
        log,
        lake,
        Map.of("report", "status"),
        "ok",
        "0");

    Map<String, String> procedures = new HashMap<>(warehouse(lake).prefixedOptions());
    procedures.put("type", "fluss-tiering");
    script.append(
        """
        CREATE CATALOG ours_%1$s WITH (%2$s);
        CALL ours_%1$s.sys.create_tag_from_watermark('%3$s', 'first', 1);
        %4$sSELECT name, COUNT(*) FROM %1$s.%3$s /*+ OPTIONS('%5$s' = 'first') */ GROUP BY name;
        """
            .formatted(
                lake.format(),
                SqlClient.options(procedures),
                log.path(),
                SqlClient.createLakeCatalog(
                    lake.format(), lake.format(), warehouse(lake).options()),
                lake == TestLake.PAIMON ? "scan.tag-name" : "tag"));
    printed.add(List.of("logged", "20"));
    checks.add(() -> log.assertLakeEqualsModel(lake, warehouse(lake).directoryOf(log.path())));
    return this;
  }

  SqlTour lookUpByFlussConnector() {
    script.append(SqlClient.createFlussCatalog(fluss));
    script.append("SELECT * FROM fluss.%s WHERE id = 3;\n".formatted(keyed.path()));
    printed.add(List.of("3", "keyed"));
    return this;
  }

  /** A batch job into a log table of one lake, and a stream of updates into the other. */
  SqlTour sink(TestLake ofBatch, TestLake ofStream) {
    script.append(
        """
        CREATE TABLE numbers (n BIGINT) WITH ('connector' = 'datagen', 'rows-per-second' = '50',
          'number-of-rows' = '100', 'fields.n.kind' = 'sequence',
          'fields.n.start' = '0', 'fields.n.end' = '99');
        CREATE TABLE appended (id BIGINT, name STRING) WITH (%s);
        CREATE TABLE counted (id BIGINT PRIMARY KEY NOT ENFORCED, name STRING) WITH (%s);
        INSERT INTO appended SELECT n, 'a' FROM numbers;
        SET 'execution.runtime-mode' = 'streaming';
        SET 'execution.checkpointing.interval' = '500 ms';
        INSERT INTO counted SELECT MOD(n, 10), CAST(COUNT(*) AS STRING) FROM numbers GROUP BY MOD(n, 10);
        """
            .formatted(sinkOptions(ofBatch), sinkOptions(ofStream)));
    checks.add(() -> assertSinkHolds(ofBatch, "appended", 100, "a"));
    checks.add(() -> assertSinkHolds(ofStream, "counted", 10, "10"));
    return this;
  }

  /** Ends the script with a mirror, which runs for as long as the client does. */
  String endingWithMirror(TestLake lake) {
    script.append("SET 'execution.runtime-mode' = 'streaming';\n");
    query("mirror", "row_count BIGINT", keyed, lake, Map.of("freshness", "500 ms"));
    checks.add(() -> keyed.assertLakeEqualsModel(lake, warehouse(lake).directoryOf(keyed.path())));
    return script.toString();
  }

  Path write(String text) {
    return Directories.write(dir.resolve("tour.sql"), text);
  }

  void assertDoneBy(JavaProcess client) {
    client.await(
        "the mirror's first report",
        TIMEOUT,
        () -> SqlClient.reportsFailure(client.output()) || client.output().contains("| +I |"));
    String output = client.output();
    assertThat(SqlClient.reportsFailure(output)).as(output).isFalse();
    assertThat(SqlClient.rows(output)).containsSubsequence(printed);
    checks.forEach(Runnable::run);
  }

  @Override
  public void close() {
    log.close();
    keyed.close();
  }

  private void query(
      String name,
      String columns,
      TestTable source,
      TestLake lake,
      Map<String, String> more,
      String... row) {
    Map<String, String> options = new HashMap<>(warehouse(lake).prefixedOptions());
    options.put("connector", "fluss-tiering");
    options.put("fluss.bootstrap.servers", fluss.bootstrapServers());
    options.put("tables", source.path().toString());
    options.putAll(more);
    script.append(
        "CREATE TABLE %1$s_%2$s (%3$s) WITH (%4$s);\nSELECT * FROM %1$s_%2$s;\n"
            .formatted(name, lake.format(), columns, SqlClient.options(options)));
    if (row.length > 0) {
      printed.add(List.of(row));
    }
  }

  private String sinkOptions(TestLake lake) {
    Map<String, String> options = new HashMap<>(warehouse(lake).prefixedOptions());
    options.putAll(Map.of("connector", "fluss-tiering-sink", "target.database", "sunk"));
    return SqlClient.options(options);
  }

  private void assertSinkHolds(TestLake lake, String table, int rows, String name) {
    TestTable.assertSameRows(
        lake.read(warehouse(lake).directoryOf(TablePath.of("sunk", table)), COLUMNS),
        LongStream.range(0, rows).mapToObj(id -> List.<Object>of(id, name)).toList());
  }

  private Warehouse warehouse(TestLake lake) {
    return new Warehouse(lake.format(), dir.resolve(lake.format()));
  }
}
