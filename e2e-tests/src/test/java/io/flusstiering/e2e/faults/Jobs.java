package io.flusstiering.e2e.faults;

import static io.flusstiering.e2e.harness.Eventually.await;
import static org.assertj.core.api.Assertions.assertThat;

import io.flusstiering.e2e.harness.TestLake;
import io.flusstiering.e2e.harness.TestTable;
import io.flusstiering.playground.ClassPath;
import io.flusstiering.playground.FlussCluster;
import io.flusstiering.playground.JavaProcess;
import io.flusstiering.playground.TieringJob;
import java.io.File;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** Jobs in processes of their own, and what must hold of their tables afterwards. */
final class Jobs {
  /** Ample for a job to start, and too short for a lease to lapse. */
  static final Duration WITHIN_A_LEASE = Duration.ofSeconds(100);

  private Jobs() {}

  /** This JVM's, which has the {@link FaultyLake}. */
  static ClassPath classPath() {
    String entries = System.getProperty("java.class.path");
    return new ClassPath(Stream.of(entries.split(File.pathSeparator, -1)).map(Path::of).toList());
  }

  static List<String> arguments(FlussCluster cluster) {
    // A job that has been frozen is to go on where it was, and not fail over.
    List<String> arguments = new ArrayList<>(List.of("-Dheartbeat.timeout=1h"));
    FaultyLake.options(cluster)
        .forEach((key, value) -> arguments.addAll(List.of("--" + key, value)));
    return TieringJob.arguments(cluster, arguments.toArray(String[]::new));
  }

  static JavaProcess startService(FlussCluster cluster) {
    return TieringJob.start(
        cluster,
        "job",
        JavaProcess.of(classPath(), TieringJob.MAIN_CLASS).args(arguments(cluster)));
  }

  /** Fluss and the lake both have every row, once. */
  static void assertTiered(TestTable table) {
    table.awaitTiered(WITHIN_A_LEASE);
    assertThat(table.cluster().tieredOffsets(table.path())).isEqualTo(table.endOffsets());
    table.assertLakeEqualsModel();
  }

  static List<Path> strayFiles(TestTable table) {
    return TestLake.of(table.cluster()).unreferencedFiles(table.lakeDirectory());
  }

  static void awaitNoStrayFiles(TestTable table) {
    await("the stray files of " + table.path() + " to go", () -> strayFiles(table).isEmpty());
  }
}
