package io.flusstiering.e2e.sink;

import static org.assertj.core.api.Assertions.assertThat;

import io.flusstiering.e2e.harness.RunningJob;
import io.flusstiering.e2e.harness.TestLake;
import io.flusstiering.e2e.harness.TestTable;
import io.flusstiering.playground.ClassPath;
import io.flusstiering.playground.Directories;
import io.flusstiering.playground.JavaProcess;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** The sink of the bundle jars on both Flinks, in JVMs that have none of the tests' class path. */
@Tag("slow")
class KilledProcessTest {
  private static final Duration TIMEOUT = Duration.ofMinutes(5);
  private static final Pattern COMMIT = Pattern.compile("Committed [1-9]\\d* rows");

  private final Path dir = TestLake.scratch("sink-program");
  private int started;

  @ParameterizedTest
  @EnumSource
  void aKilledJobIsRestoredOnAnotherFlinkAtAnotherScale(TestLake lake) throws IOException {
    SinkTable table = SinkTable.of(lake);
    for (String flink : List.of(ClassPath.FLINK_1, ClassPath.FLINK_2)) {
      try (JavaProcess job = stream(table, flink, "slowly", 2 + started)) {
        job.await(
            "three commits", TIMEOUT, () -> COMMIT.matcher(job.output()).results().count() > 2);
      }
    }
    assertThat(table.rows("id")).isNotEmpty().hasSizeLessThan(SinkProgram.ROWS);
    try (JavaProcess job = stream(table, ClassPath.FLINK_2, "quickly", 1)) {
      job.awaitSuccess(TIMEOUT);
    }
    TestTable.assertSameRows(
        table.rows("id"),
        LongStream.range(0, SinkProgram.ROWS).mapToObj(id -> List.<Object>of(id)).toList());
  }

  @ParameterizedTest
  @CsvSource({"PAIMON, true", "ICEBERG, false"})
  void sqlInsertsOnEitherFlink(TestLake lake, boolean flink1) throws IOException {
    SinkTable table = SinkTable.of(lake);
    try (JavaProcess job =
        program(table, flink1 ? ClassPath.FLINK_1 : ClassPath.FLINK_2, "sql").start(log())) {
      job.awaitSuccess(TIMEOUT);
    }
    table.assertHolds(List.of(List.of(1L, "streaming", List.of(2, 3))));
  }

  private JavaProcess stream(SinkTable table, String flink, String pace, int parallelism)
      throws IOException {
    JavaProcess.Builder program =
        program(table, flink, pace)
            .args(
                "-Dparallelism.default=" + parallelism,
                "-Dexecution.checkpointing.interval=50ms",
                "-Dexecution.checkpointing.dir=" + dir.resolve("checkpoints").toUri());
    latestCheckpoint().ifPresent(path -> program.args("-Dexecution.state-recovery.path=" + path));
    return program.start(log());
  }

  private JavaProcess.Builder program(SinkTable table, String flink, String way)
      throws IOException {
    Path classes = Directories.createUnique(dir, "classes");
    ClassPath classPath =
        ClassPath.flinkSql(flink)
            .plus(ClassPath.bundle(table.lake().format()))
            .plus(ClassPath.alone(SinkProgram.class, classes));
    JavaProcess.Builder program =
        JavaProcess.of(classPath, SinkProgram.class.getName())
            .args(way, "-Dpipeline.generic-types=false");
    RunningJob.loopback().toMap().forEach((key, value) -> program.args("-D" + key + "=" + value));
    table.options().forEach((key, value) -> program.args(key + "=" + value));
    return program;
  }

  private Path log() {
    return dir.resolve("program-" + started++ + ".log");
  }

  /** A restored job goes on counting where its checkpoint left off. */
  private Optional<Path> latestCheckpoint() throws IOException {
    try (Stream<Path> files = Files.walk(dir)) {
      return files
          .filter(file -> file.endsWith("_metadata"))
          .map(Path::getParent)
          .max(
              Comparator.comparing(
                  path -> Long.valueOf(path.getFileName().toString().substring("chk-".length()))));
    }
  }
}
