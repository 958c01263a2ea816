package io.flusstiering.e2e.mirrors;

import static io.flusstiering.e2e.mirrors.Destination.fluss;
import static io.flusstiering.e2e.mirrors.Destination.log;
import static org.assertj.core.api.Assertions.assertThat;

import io.flusstiering.e2e.harness.RunningJob;
import io.flusstiering.e2e.harness.TestLake;
import io.flusstiering.e2e.harness.TestTable;
import io.flusstiering.playground.ClassPath;
import io.flusstiering.playground.JavaProcess;
import io.flusstiering.playground.Loopback;
import io.flusstiering.playground.Ports;
import io.flusstiering.playground.TieringJob;
import io.flusstiering.playground.Warehouse;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** The real bundle as a program, with every library's warnings on the console. */
class CommandLineTest {
  private static final Duration PROMPTLY = Duration.ofSeconds(30);

  @ParameterizedTest
  @CsvSource({"PAIMON, true", "ICEBERG, false"})
  void anExportTellsItsOutcome(TestLake lake, boolean flink1) {
    Destination to = Destination.of(lake);
    String flink = flink1 ? ClassPath.FLINK_1 : ClassPath.FLINK_2;
    try (TestTable source = log(1_200, "a")) {
      Map<String, String> flags = to.options(source);
      flags.putAll(Map.of("bounded", "true", "save-mode", "error-if-exists"));
      try (JavaProcess export = start(lake, flink, flags)) {
        assertThat(export.awaitSuccess(TestTable.PATIENCE))
            .contains("Exported 1,200 rows of " + source.path(), "batch path")
            .doesNotContain("\r", "\tat ");
      }
      to.assertHolds(source);
      try (JavaProcess again = start(lake, flink, flags)) {
        assertThat(again.awaitExit()).isEqualTo(1);
        assertThat(again.output().lines().filter(line -> line.startsWith("fluss-tiering: ")))
            .singleElement()
            .asString()
            .contains("'save-mode' is error-if-exists");
      }
    }
  }

  @ParameterizedTest
  @CsvSource({"PAIMON, false", "ICEBERG, true"})
  void aMirrorThatIsKilledAndRestartedLosesAndDoublesNothing(TestLake lake, boolean flink1) {
    Destination to = Destination.of(lake);
    try (TestTable source = log(5_000, "a")) {
      Map<String, String> flags = to.options(source);
      // Many small rounds in a row, so that the kill falls among them.
      flags.put("round.max-rows", "100");
      try (JavaProcess mirror =
          start(lake, flink1 ? ClassPath.FLINK_1 : ClassPath.FLINK_2, flags)) {
        mirror.awaitOutput("rows by the batch path, snapshot", TestTable.PATIENCE);
        mirror.kill();
      }
      source.write(5_000, 5_100, "b");
      try (var restarted = RunningJob.start(to.mirror(source))) {
        to.awaitHolds(source);
        assertThat(restarted.restarts()).isZero();
      }
    }
  }

  @Test
  void aWrongFlagGetsOneMessage() {
    Map<String, String> flags = service(TestLake.PAIMON);
    flags.put("fluss.bootstrap.server", flags.remove("fluss.bootstrap.servers"));
    assertRefused(TestLake.PAIMON, flags, 2, "Did you mean 'fluss.bootstrap.servers'?");
  }

  @Test
  void anUnreachableFlussGetsOneMessage() {
    Map<String, String> flags = service(TestLake.PAIMON);
    flags.put("fluss.bootstrap.servers", Loopback.HOST + ":" + Ports.free());
    assertRefused(TestLake.PAIMON, flags, 1, "'fluss.bootstrap.servers'");
  }

  @Test
  void aServerThatNeverAnswersGetsOneMessage() throws IOException {
    try (ServerSocket mute = new ServerSocket(0, 50, InetAddress.getLoopbackAddress())) {
      Map<String, String> flags = service(TestLake.PAIMON);
      flags.put("fluss.bootstrap.servers", Loopback.HOST + ":" + mute.getLocalPort());
      assertRefused(TestLake.PAIMON, flags, 1, "'fluss.bootstrap.servers'");
    }
  }

  @ParameterizedTest
  @EnumSource(TestLake.class)
  void aMissingWarehouseGetsOneMessage(TestLake lake) {
    String option = "datalake." + lake.format() + ".warehouse";
    Map<String, String> flags = service(lake);
    flags.put(option, flags.get(option) + "/absent");
    assertRefused(lake, flags, 1, option);
    flags.remove(option);
    assertRefused(lake, flags, 1, option);
  }

  private static Map<String, String> service(TestLake lake) {
    var warehouse = new Warehouse(lake.format(), TestLake.scratch("lake"));
    Map<String, String> flags = new HashMap<>(warehouse.prefixedOptions());
    flags.put("fluss.bootstrap.servers", fluss().bootstrapServers());
    return flags;
  }

  private static void assertRefused(
      TestLake lake, Map<String, String> flags, int status, String text) {
    try (JavaProcess job = start(lake, ClassPath.FLINK_2, flags)) {
      assertThat(job.awaitExit(PROMPTLY)).isEqualTo(status);
      // Paimon logs this at every start on a machine without a Hadoop installation.
      String routine = "Could not find Hadoop configuration";
      assertThat(job.output().lines().filter(line -> !line.contains(routine)))
          .singleElement()
          .asString()
          .startsWith("fluss-tiering: ")
          .contains(text);
    }
  }

  private static JavaProcess start(TestLake lake, String flink, Map<String, String> flags) {
    JavaProcess.Builder job =
        JavaProcess.of(TieringJob.ourClassPath(lake.format(), flink), TieringJob.MAIN_CLASS);
    if (flags.containsKey("tables")) {
      job.args("mirror");
    }
    flags.forEach((key, value) -> job.args("--" + key, value));
    Loopback.FLINK_SETTINGS.forEach((key, value) -> job.args("-D" + key + "=" + value));
    job.args("-Dparallelism.default=2", "-Drest.bind-port=0");
    return job.start(TestLake.scratch("command").resolve("job.log"));
  }
}
