package io.flusstiering.e2e.mirrors;

import static io.flusstiering.e2e.harness.TestTable.row;
import static io.flusstiering.e2e.mirrors.Destination.fluss;
import static io.flusstiering.e2e.mirrors.Destination.log;
import static io.flusstiering.e2e.mirrors.Destination.run;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.flusstiering.FlussTiering;
import io.flusstiering.e2e.harness.LogLines;
import io.flusstiering.e2e.harness.RunningJob;
import io.flusstiering.e2e.harness.TestLake;
import io.flusstiering.e2e.harness.TestTable;
import io.flusstiering.playground.Directories;
import io.flusstiering.playground.Warehouse;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.flink.util.ExceptionUtils;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** A mirror writes where it was told to, and only what it may. */
class TargetSafetyTest {
  private static final String SECRET = "hunter2-0123";

  @ParameterizedTest
  @SideBySide
  @EnumSource(TestLake.class)
  void aTableThatFlussManagesIsRefusedByNameAndByPath(TestLake lake) {
    Destination to = new Destination(lake, Warehouse.of(lake.cluster()));
    try (TestTable source = TestTable.log(lake.cluster(), Map.of())) {
      source.write(0, 10, "a");
      List<Path> before = Directories.files(source.lakeDirectory());
      assertThatThrownBy(() -> run(to.export(source).saveMode("overwrite")))
          .rootCause()
          .hasMessageContaining("is managed by Fluss");
      try (RunningJob job =
          RunningJob.start(to.mirror(source).path(source.lakeDirectory().toString()))) {
        job.awaitLog(source.path() + " is paused", "is managed by Fluss");
      }
      assertThat(Directories.files(source.lakeDirectory())).isEqualTo(before);
    }
  }

  @Test
  @SideBySide
  void aPathWhoseIcebergTableBelongsToACatalogIsRefused() throws Exception {
    Destination to = Destination.of(TestLake.ICEBERG);
    try (TestTable source = log(10, "a")) {
      run(
          to.export(source)
              .option("datalake.iceberg.type", "jdbc")
              .option("datalake.iceberg.uri", "jdbc:sqlite:" + to.warehouse().dir() + ".db"));
      List<Path> before = to.files();
      assertThatThrownBy(() -> run(to.export(source).path(to.directory(source).toString())))
          .rootCause()
          .hasMessageContaining("belongs to a catalog");
      assertThat(to.files()).isEqualTo(before);
    }
  }

  @ParameterizedTest
  @SideBySide
  @EnumSource(TestLake.class)
  void aTableOfACatalogOfDirectoriesIsTheSameTableByPath(TestLake lake) throws Exception {
    Destination to = Destination.of(lake);
    try (TestTable source = log(10, "a")) {
      run(to.export(source));
      source.write(10, 20, "b");
      run(to.export(source).path("file://" + to.directory(source) + "/"));
      source.write(20, 30, "c");
      run(to.export(source));
      to.assertHolds(source);
    }
  }

  @ParameterizedTest
  @SideBySide
  @EnumSource(TestLake.class)
  void oddNamesStayTextInsideTheTablesDirectory(TestLake lake) throws Exception {
    Destination to = Destination.of(lake);
    String name = "it's \"Grüße\" 表 #1?";
    List<String> partitions =
        List.of("a b", "../../../up", "/root", "..", "a/b\\c", "it's \"so\"", "数据", "x=1%2F:*?");
    try (TestTable source = log(0, "")) {
      source.write(partitions.stream().map(partition -> row(1L, partition)).toList());
      run(to.export(source).option("target.table", name).option("partition-by", "name"));
      Path dir = to.directory(TestTable.DATABASE, name);
      source.assertLakeEqualsModel(lake, dir);
      assertThat(to.files()).isNotEmpty().allMatch(file -> file.startsWith(dir));
    }
  }

  @Test
  @SideBySide
  void icebergEscapesANameThatReadsAsAPath() throws Exception {
    Destination to = Destination.of(TestLake.ICEBERG);
    try (TestTable source = log(5, "a")) {
      run(to.export(source).option("target.database", "..").option("target.table", "../up"));
      Path dir = to.directory("%2E.", "..%2Fup");
      source.assertLakeEqualsModel(TestLake.ICEBERG, dir);
      assertThat(to.files()).allMatch(file -> file.startsWith(dir));
    }
  }

  @Test
  @SideBySide
  void paimonRefusesANameThatReadsAsAPath() {
    Destination to = Destination.of(TestLake.PAIMON);
    try (TestTable source = log(5, "a")) {
      assertThatThrownBy(() -> run(to.export(source).option("target.table", "../up")))
          .rootCause()
          .hasMessageContaining("cannot hold a table named 'e2e.../up'");
      assertThat(to.files()).isEmpty();
    }
  }

  @ParameterizedTest
  @SideBySide
  @EnumSource(TestLake.class)
  void secretsAreInNoLogErrorOrFile(TestLake lake) throws Exception {
    Destination to = Destination.of(lake);
    String prefix = "datalake." + lake.format() + ".";
    int logStart = LogLines.mark();
    try (TestTable source = TestTable.log(fluss(), Map.of())) {
      source.write(0, 5, "a");
      FlussTiering export =
          to.export(source)
              .option("fluss.client.security.sasl.password", SECRET)
              .option(prefix + "jdbc.password", SECRET);
      try (RunningJob job = RunningJob.start(export, Map.of("pipeline.name", "as " + SECRET))) {
        job.awaitEnd();
      }
      to.assertHolds(source);
      assertThat(to.files()).noneMatch(file -> Destination.holds(file, SECRET));

      export
          .option(prefix + (lake == TestLake.PAIMON ? "metastore" : "type"), "jdbc")
          .option(prefix + "uri", "jdbc:nodriver:db?password=in-the-uri");
      assertThatThrownBy(() -> run(export))
          .hasStackTraceContaining("No JDBC driver takes option")
          .extracting(ExceptionUtils::stringifyException)
          .asString()
          .doesNotContain(SECRET, "in-the-uri");
      assertThat(String.join("\n", LogLines.since(logStart))).doesNotContain(SECRET, "in-the-uri");
    }
  }
}
