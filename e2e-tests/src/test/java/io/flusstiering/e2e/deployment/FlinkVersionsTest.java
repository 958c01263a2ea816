package io.flusstiering.e2e.deployment;

import static io.flusstiering.e2e.harness.TestLake.ICEBERG;
import static io.flusstiering.e2e.harness.TestLake.PAIMON;
import static org.assertj.core.api.Assertions.assertThat;

import io.flusstiering.e2e.harness.TestLake;
import io.flusstiering.e2e.harness.TestTable;
import io.flusstiering.playground.ClassPath;
import io.flusstiering.playground.FlinkDistribution;
import io.flusstiering.playground.JavaProcess;
import io.flusstiering.playground.SqlClient;
import io.flusstiering.playground.TieringJob;
import io.flusstiering.playground.Warehouse;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The same bundle jars on each Flink. docs/deployment.md has these set-ups as a table. */
@Tag("production")
class FlinkVersionsTest {
  private static final Duration TIMEOUT = Duration.ofMinutes(4);
  private static final Duration UNLOADING = Duration.ofSeconds(30);
  private static final Pattern JOB_ID = Pattern.compile("submitted with JobID (\\w+)");

  @Test
  void flink120WithTheBundlesInLibBesideOlderConnectors() {
    ClassPath lib =
        ClassPath.jars(
                "org.apache.fluss:fluss-flink-1.20:" + ClassPath.FLUSS_SERVER,
                "org.apache.paimon:paimon-flink-1.20:1.3.1",
                "org.apache.iceberg:iceberg-flink-runtime-1.20:1.10.1")
            .plus(ClassPath.hadoop())
            .plus(ClassPath.of(bundle(PAIMON), bundle(ICEBERG)));
    try (var flink = new FlinkDistribution("1.20.1", lib, TestLake.scratch("flink"));
        var tour = new SqlTour()) {
      runService(flink, PAIMON);

      tour.export(PAIMON).export(ICEBERG).lookUpByFlussConnector().sink(PAIMON, ICEBERG);
      Path script = tour.write(tour.endingWithMirror(ICEBERG));
      tour.assertDoneBy(flink.script("sql-client.sh", List.of("--file", script.toString())));

      assertThat(flink.taskManagers())
          .as("each bundle is loaded once, whatever the number of jobs")
          .map(FlinkVersionsTest::loadedBundles)
          .containsOnly(2);
    }
  }

  @Test
  void flink22WithTheBundlesAddedToTheSession() {
    ClassPath lib = ClassPath.hadoop().plus(ClassPath.flussConnector()).plus(lakeConnectors());
    try (var flink = new FlinkDistribution("2.2.0", lib, TestLake.scratch("flink"));
        var tour = new SqlTour()) {
      runService(flink, ICEBERG);

      tour.export(ICEBERG).lookUpByFlussConnector();
      tour.addJar(bundle(PAIMON)).export(PAIMON).sink(ICEBERG, PAIMON);
      Path script = tour.write(tour.endingWithMirror(PAIMON));
      List<String> args = List.of("--jar", "" + bundle(ICEBERG), "--file", "" + script);
      tour.assertDoneBy(flink.script("sql-client.sh", args));
      // Of eight copies, the mirror uses one. Hadoop keeps the first, and the JDK caches the last.
      for (JavaProcess jvm : flink.servers()) {
        jvm.await(
            "the ended jobs' bundles to be unloaded", UNLOADING, () -> loadedBundles(jvm) <= 4);
      }
    }
  }

  /** Fluss's own connector does not run on it. */
  @Test
  void flink23OnAMiniCluster() {
    String version = "2.3.0";
    try (TestTable table = keyed(PAIMON);
        JavaProcess job = TieringJob.ours(table.cluster(), version)) {
      long end = table.endOffsets();
      job.await("a commit", TIMEOUT, () -> table.cluster().tieredOffsets(table.path()) == end);
      table.assertLakeEqualsModel();
    }

    ClassPath lib =
        ClassPath.sqlClient(version)
            .plus(lakeConnectors())
            .plus(ClassPath.of(bundle(PAIMON), bundle(ICEBERG)));
    try (var tour = new SqlTour()) {
      String script = tour.export(ICEBERG).sink(PAIMON, ICEBERG).endingWithMirror(PAIMON);
      try (JavaProcess client = SqlClient.start(lib, script, TestLake.scratch("sql"))) {
        tour.assertDoneBy(client);
      }
    }
  }

  private static void runService(FlinkDistribution flink, TestLake lake) {
    try (TestTable table = keyed(lake)) {
      List<String> args = new ArrayList<>(List.of("run", "-p", "2", bundle(lake).toString()));
      args.add("--fluss.bootstrap.servers=" + table.cluster().bootstrapServers());
      Warehouse.of(table.cluster())
          .prefixedOptions()
          .forEach((key, value) -> args.addAll(List.of("--" + key, value)));
      String output = flink.script("flink", args).awaitSuccess(TIMEOUT);
      Matcher job = JOB_ID.matcher(output);
      assertThat(job.find()).as(output).isTrue();

      table.awaitTiered(TIMEOUT);
      table.assertLakeEqualsModel();
      assertThat(flink.taskManagers())
          .map(JavaProcess::output)
          .allMatch(log -> log.contains("from INITIALIZING to RUNNING"), "has run a task");
      flink.script("flink", List.of("cancel", job.group(1))).awaitSuccess(TIMEOUT);
    }
  }

  private static int loadedBundles(JavaProcess jvm) {
    String jcmd = Path.of(System.getProperty("java.home"), "bin", "jcmd").toString();
    var command = new ProcessBuilder(jcmd, "" + jvm.pid(), "GC.class_histogram");
    String histogram =
        JavaProcess.program(command, jvm.log().resolveSibling("jcmd.log")).awaitSuccess(TIMEOUT);
    Matcher count = Pattern.compile("(\\d+) +\\d+ +\\S+\\.BundleClassLoader\\s").matcher(histogram);
    return count.find() ? Integer.parseInt(count.group(1)) : 0;
  }

  private static TestTable keyed(TestLake lake) {
    TestTable table = TestTable.keyed(lake.cluster(), Map.of());
    table.write(0, 20, "old");
    table.write(10, 30, "new");
    table.delete(5);
    return table;
  }

  private static ClassPath lakeConnectors() {
    return ClassPath.lakeConnector("paimon").plus(ClassPath.lakeConnector("iceberg"));
  }

  private static Path bundle(TestLake lake) {
    return ClassPath.bundle(lake.format()).entries().get(0);
  }
}
