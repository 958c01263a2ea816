package io.flusstiering.e2e.operations;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.flusstiering.FlussTiering;
import io.flusstiering.e2e.harness.RunningJob;
import io.flusstiering.e2e.harness.TestLake;
import io.flusstiering.e2e.harness.TestTable;
import io.flusstiering.playground.Directories;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The dashboard, the alerts and the manual, against what Prometheus scrapes of a job. */
@Tag("production")
class MonitoringTest {
  private static final Path DASHBOARD = Path.of("../monitoring/grafana-dashboard.json");
  private static final Path ALERTS = Path.of("../monitoring/prometheus-alerts.yaml");
  private static final Path MANUAL = Path.of("../docs/operations.md");
  private static final String PREFIX =
      "flink_jobmanager_job_operator_coordinator_enumerator_table_";

  @Test
  void everyMetricThatWeNameIsScrapedAndTellsTheTruth() throws Exception {
    var cluster = TestLake.PAIMON.cluster();
    try (Prometheus prometheus = new Prometheus(ALERTS);
        TestTable healthy = TestTable.log(cluster, Map.of());
        TestTable broken = TestTable.log(cluster, Map.of())) {
      Directories.delete(broken.lakeDirectory());
      healthy.write(0, 100, "a");
      broken.write(0, 30, "a");
      FlussTiering service =
          FlussTiering.service()
              .bootstrapServers(cluster.bootstrapServers())
              .lake(cluster.lakeFormat(), cluster.lakeOptions());

      try (RunningJob job = RunningJob.start(service, prometheus.flinkOptions())) {
        prometheus.await(metric("rows", healthy) + " == 100");
        prometheus.await(metric("bytes", healthy) + " > 0");
        prometheus.await(
            metric("commitSeconds", healthy) + " < " + metric("roundSeconds", healthy));
        prometheus.await(metric("lagRows", broken) + " == 30");
        prometheus.await(metric("lagSeconds", broken) + " > 3");
        prometheus.await("ALERTS{alertname='FlussTieringTablePaused'," + label(broken) + "}");
        assertThat(prometheus.query(metric("lagSeconds", healthy) + " == 0")).hasSize(1);

        assertThat(found(Files.readString(DASHBOARD) + Files.readString(ALERTS), "(flink_\\w+)"))
            .isNotEmpty()
            .allSatisfy(name -> assertThat(prometheus.query(name)).as(name).isNotEmpty());
        assertThat(new ObjectMapper().readTree(DASHBOARD.toFile()).findValuesAsText("expr"))
            .isNotEmpty()
            .map(expr -> expr.replace("$table", ".*").replace("$__rate_interval", "1m"))
            // A rate needs a second scrape.
            .allSatisfy(prometheus::await);
        assertThat(prometheus.query("{" + label(healthy) + "}").findValuesAsText("__name__"))
            .map(name -> name.replace(PREFIX, ""))
            .containsExactlyInAnyOrderElementsOf(
                found(Files.readString(MANUAL), "(?m)^\\| `(\\w+)` \\| (?:counter|gauge) "));

        cluster.connection().getAdmin().dropTable(broken.path(), false).join();
        prometheus.await("absent(" + metric("paused", broken) + ")");
        assertThat(job.restarts()).isZero();
      }
    }
  }

  private static String metric(String name, TestTable table) {
    return PREFIX + name + "{" + label(table) + "}";
  }

  /** Flink's reporter spells the dot of a name as an underscore, unless it is told not to. */
  private static String label(TestTable table) {
    return "table=~'" + table.path() + "'";
  }

  private static List<String> found(String text, String pattern) {
    return Pattern.compile(pattern).matcher(text).results().map(hit -> hit.group(1)).toList();
  }
}
