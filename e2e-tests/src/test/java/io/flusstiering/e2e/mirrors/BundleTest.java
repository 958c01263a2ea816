package io.flusstiering.e2e.mirrors;

import static io.flusstiering.e2e.mirrors.Destination.fluss;
import static io.flusstiering.e2e.mirrors.Destination.log;
import static org.assertj.core.api.Assertions.assertThat;

import io.flusstiering.e2e.harness.RunningJob;
import io.flusstiering.e2e.harness.TestLake;
import io.flusstiering.e2e.harness.TestTable;
import io.flusstiering.playground.ClassPath;
import io.flusstiering.playground.JavaProcess;
import io.flusstiering.playground.SqlClient;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The bundle jars as libraries, in JVMs that have none of the tests' class path. */
class BundleTest {
  private static final Duration TIMEOUT = Duration.ofMinutes(5);

  @Test
  void theSqlClientTiersIntoBothLakesAndTheirOwnConnectorsReadIt() throws IOException {
    Path dir = TestLake.scratch("sql-client");
    StringBuilder script = new StringBuilder(SqlClient.createFlussCatalog(fluss()));
    script.append(
        """
        CREATE DATABASE fluss.client;
        CREATE TABLE fluss.client.orders (id BIGINT, total DECIMAL(12, 2), PRIMARY KEY (id) NOT ENFORCED);
        INSERT INTO fluss.client.orders VALUES (1, 10.50), (2, 20.00), (3, 0.01);
        """);
    List<List<String>> expected = new ArrayList<>();
    for (TestLake lake : TestLake.values()) {
      Destination to = Destination.of(lake);
      Map<String, String> options = new HashMap<>(to.warehouse().prefixedOptions());
      options.put("connector", "fluss-tiering");
      options.put("fluss.bootstrap.servers", fluss().bootstrapServers());
      options.putAll(Map.of("tables", "client.*", "bounded", "true"));
      script.append(
          """
          CREATE TABLE to_%1$s (source_table STRING, row_count BIGINT) WITH (%2$s);
          SET 'execution.runtime-mode' = 'batch';
          SELECT * FROM to_%1$s;
          %3$sSELECT * FROM %1$s.client.orders ORDER BY id;
          """
              .formatted(
                  lake.format(),
                  SqlClient.options(options),
                  SqlClient.createLakeCatalog(
                      lake.format(), lake.format(), to.warehouse().options())));
      expected.addAll(
          List.of(
              List.of("client.orders", "3"),
              List.of("1", "10.50"),
              List.of("2", "20.00"),
              List.of("3", "0.01")));
    }
    // One bundle lies in lib/, and the user brings the other.
    ClassPath lib =
        ClassPath.sqlClient()
            .plus(ClassPath.bundle("paimon"))
            .plus(ClassPath.flussConnector())
            .plus(ClassPath.lakeConnector("paimon"))
            .plus(ClassPath.lakeConnector("iceberg"));
    try (JavaProcess client =
        SqlClient.builder(lib, dir)
            .args("--jar", ClassPath.bundle("iceberg").toString())
            .args("--file", Files.writeString(dir.resolve("script.sql"), script).toString())
            .start(dir.resolve("sql.log"))) {
      String output = client.awaitSuccess(TIMEOUT);
      assertThat(SqlClient.reportsFailure(output)).as(output).isFalse();
      assertThat(SqlClient.rows(output)).isEqualTo(expected);
    }
  }

  @ParameterizedTest
  @CsvSource({"PAIMON, true", "ICEBERG, true", "ICEBERG, false"})
  void sqlAndDataStreamNeedNoKryoOnEitherFlink(TestLake lake, boolean flink1) throws IOException {
    Destination to = Destination.of(lake);
    Path dir = TestLake.scratch("program");
    ClassPath classPath =
        ClassPath.flinkSql(flink1 ? ClassPath.FLINK_1 : ClassPath.FLINK_2)
            .plus(ClassPath.bundle("iceberg"))
            .plus(ClassPath.bundle("paimon"))
            .plus(ClassPath.alone(UserProgram.class, dir));
    JavaProcess.Builder program =
        JavaProcess.of(classPath, UserProgram.class.getName())
            .args("-Dpipeline.generic-types=false");
    RunningJob.loopback().toMap().forEach((key, value) -> program.args("-D" + key + "=" + value));
    try (TestTable source = log(20, "a")) {
      to.options(source).forEach((key, value) -> program.args(key + "=" + value));
      try (JavaProcess process = program.start(dir.resolve("program.log"))) {
        String output = process.awaitSuccess(TIMEOUT);
        for (String way : List.of("sql_mirror", "sql_streaming", "sql_batch", "datastream")) {
          assertThat(output).containsOnlyOnce(way + " +I[20, batch]");
          source.assertLakeEqualsModel(lake, to.directory(TestTable.DATABASE, way));
        }
      }
    }
  }
}
