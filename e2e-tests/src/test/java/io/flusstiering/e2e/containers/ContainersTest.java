package io.flusstiering.e2e.containers;

import static org.assertj.core.api.Assertions.assertThat;

import io.flusstiering.e2e.harness.TestLake;
import io.flusstiering.playground.ClassPath;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

@Tag("containers")
class ContainersTest {
  private static final String SCRIPT =
      """
      SET 'table.dml-sync' = 'true';
      CREATE CATALOG fluss WITH ('type' = 'fluss', 'bootstrap.servers' = '%1$s');
      CREATE TABLE fluss.fluss.orders (id BIGINT, name STRING);
      INSERT INTO fluss.fluss.orders VALUES (1, 'a'), (2, 'b');
      CREATE TABLE commits (row_count BIGINT) WITH (
        'connector' = 'fluss-tiering', 'fluss.bootstrap.servers' = '%1$s', 'bounded' = 'true',
        'tables' = 'fluss.orders', 'datalake.format' = '%2$s', 'path' = 'file://%3$s/orders');
      CREATE TABLE nowhere (row_count BIGINT) WITH ('connector' = 'blackhole');
      INSERT INTO nowhere SELECT * FROM commits;
      """;

  @ParameterizedTest
  @EnumSource
  void anExportRunsOnTheOfficialImages(TestLake lake) throws Exception {
    Path dir = TestLake.scratch("containers");
    // The images run as users of their own.
    Files.setPosixFilePermissions(dir, PosixFilePermissions.fromString("rwxrwxrwx"));
    Path script = dir.resolve("script.sql");
    Files.writeString(
        script, SCRIPT.formatted(ContainerCluster.BOOTSTRAP_SERVERS, lake.format(), dir));
    ClassPath lib =
        ClassPath.hadoop().plus(ClassPath.flussConnector()).plus(ClassPath.bundle(lake.format()));

    try (ContainerCluster cluster = new ContainerCluster(dir, lib)) {
      cluster.start();
      assertThat(cluster.run("bin/sql-client.sh", "--file", script.toString()))
          .doesNotContain("[ERROR]");
    }

    assertThat(lake.read(dir.resolve("orders"), List.of("id", "name")))
        .containsExactlyInAnyOrder(List.of(1L, "a"), List.of(2L, "b"));
  }
}
