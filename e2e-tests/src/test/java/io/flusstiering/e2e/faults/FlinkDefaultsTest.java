package io.flusstiering.e2e.faults;

import static org.assertj.core.api.Assertions.assertThat;

import io.flusstiering.FlussTiering;
import io.flusstiering.e2e.faults.Trap.Point;
import io.flusstiering.e2e.harness.TestLake;
import io.flusstiering.e2e.harness.TestTable;
import io.flusstiering.playground.Await;
import io.flusstiering.playground.FlinkCluster;
import io.flusstiering.playground.FlussCluster;
import io.flusstiering.playground.JavaProcess;
import io.flusstiering.playground.SourceTable;
import io.flusstiering.playground.TieringJob;
import io.flusstiering.playground.Warehouse;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.jar.JarOutputStream;
import java.util.jar.Manifest;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.RestartStrategyOptions;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.fluss.metadata.Schema;
import org.apache.fluss.metadata.TablePath;
import org.apache.fluss.types.DataTypes;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** A Flink cluster with no checkpoints, no restart strategy and a default TaskManager's memory. */
class FlinkDefaultsTest {
  private static final int WIDE_COLUMNS = 100;

  @Test
  void theJobSetsARestartStrategyOnlyIfTheUserHasNone() {
    assertThat(restartStrategy(Map.of())).isEqualTo("exponential-delay");
    assertThat(restartStrategy(Map.of("restart-strategy.type", "none"))).isEqualTo("none");
  }

  @Tag("slow")
  @ParameterizedTest
  @EnumSource
  void aTaskManagerDiesAfterSomeSplitsFinishedAndTheNextTiersAWideCompressedTable(TestLake lake)
      throws IOException {
    FlussCluster cluster = lake.cluster();
    var descriptor = TestTable.describe(cluster, TestTable.idAndName().build(), Map.of());
    SourceTable wide = wideTable(cluster);
    try (TestTable table = TestTable.create(cluster, descriptor.distributedBy(4, "id").build());
        Trap secondSplit = Trap.hangSecond(table, Point.FINISH);
        FlinkCluster flink =
            FlinkCluster.start(
                TestLake.scratch("flink"),
                Jobs.classPath(),
                Map.of("heartbeat.interval", "500ms"),
                "-Xmx512m",
                "-XX:MaxDirectMemorySize=160m")) {
      table.write(0, 1_000, "a");
      JavaProcess first = flink.startTaskManager();
      submit(flink, cluster);
      secondSplit.awaitSprung();
      Await.until(() -> Jobs.strayFiles(table).size() > 1, TestTable.PATIENCE, () -> "files");
      first.kill();
      JavaProcess second = flink.startTaskManager();
      Jobs.assertTiered(table);

      wide.set("table.datalake.enabled", "true");
      long end = wide.endOffsets();
      second.await(
          "the wide table", Duration.ofMinutes(5), () -> cluster.tieredOffsets(wide.path()) == end);
      assertThat(second.output() + flink.jobManager().output()).doesNotContain("OutOfMemory");
      assertThat(Warehouse.of(cluster).read(wide.path(), wide.columns()).digest())
          .isEqualTo(wide.digest());
    } finally {
      wide.drop();
    }
  }

  /** Holds 600 MB of values, which is more than the heap, in a few megabytes of log. */
  private static SourceTable wideTable(FlussCluster cluster) {
    Schema.Builder schema = Schema.newBuilder();
    for (int column = 0; column < WIDE_COLUMNS; column++) {
      schema.column("c" + column, DataTypes.STRING());
    }
    var descriptor =
        TestTable.describe(cluster, schema.build(), Map.of("table.datalake.enabled", "false"));
    SourceTable table =
        SourceTable.create(cluster, TablePath.of(TestTable.DATABASE, "wide"), descriptor.build());
    for (int row = 0; row < 6_000; row++) {
      table.insert(Collections.nCopies(WIDE_COLUMNS, row + "x".repeat(1_000)));
    }
    table.flush();
    return table;
  }

  /** The job's classes are in Flink's lib, so its jar is empty. */
  private static void submit(FlinkCluster flink, FlussCluster cluster) throws IOException {
    Path jar = TestLake.scratch("jar").resolve("job.jar");
    new JarOutputStream(Files.newOutputStream(jar), new Manifest()).close();
    List<String> command = new ArrayList<>(List.of("run", "--detached", "--parallelism", "2"));
    command.addAll(List.of("--class", TieringJob.MAIN_CLASS, jar.toString()));
    Jobs.arguments(cluster).stream().filter(arg -> !arg.startsWith("-D")).forEach(command::add);
    flink.flink(command).awaitSuccess(TestTable.PATIENCE);
  }

  private static String restartStrategy(Map<String, String> settings) {
    var env = new StreamExecutionEnvironment(Configuration.fromMap(settings));
    FlussTiering.service().bootstrapServers("127.0.0.1:1").lake("paimon", Map.of()).attachTo(env);
    return env.getStreamGraph().getJobConfiguration().get(RestartStrategyOptions.RESTART_STRATEGY);
  }
}
