package io.flusstiering.e2e.deployment;

import static org.assertj.core.api.Assertions.assertThat;

import io.flusstiering.e2e.harness.TestLake;
import io.flusstiering.e2e.harness.TestTable;
import io.flusstiering.playground.Build;
import io.flusstiering.playground.ClassPath;
import io.flusstiering.playground.JavaProcess;
import io.flusstiering.playground.Loopback;
import io.flusstiering.playground.TieringJob;
import java.io.IOException;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** What the command says when Flink's class path is not as it should be. */
@Tag("production")
class WrongJarsTest {
  private final Path dir = TestLake.scratch("jars");

  @Test
  void withoutHadoop() {
    assertThat(refusal("iceberg", ClassPath.bundle("iceberg")))
        .contains("hadoop-client-api and hadoop-client-runtime");
  }

  @Test
  void withTheOtherLakesBundle() {
    assertThat(refusal("iceberg", ClassPath.hadoop().plus(ClassPath.bundle("paimon"))))
        .contains("fluss-tiering-iceberg");
  }

  @Test
  void withHadoopJarsOfTwoVersions() {
    ClassPath old = ClassPath.jars("org.apache.hadoop:hadoop-common:2.8.5");
    ClassPath lib = old.plus(ClassPath.hadoop()).plus(ClassPath.bundle("iceberg"));
    assertThat(refusal("iceberg", lib)).contains("hadoop-common-2.8.5.jar");
  }

  @Test
  void withBundlesOfTwoVersions() throws IOException {
    Path other = Files.copy(ClassPath.bundle("iceberg").entries().get(0), dir.resolve("old.jar"));
    try (FileSystem jar = FileSystems.newFileSystem(other)) {
      Path manifest = jar.getPath("META-INF/MANIFEST.MF");
      String text = Files.readString(manifest);
      Files.writeString(manifest, text.replace(Build.property("project.version"), "0.0.1"));
    }
    ClassPath paimon = ClassPath.bundle("paimon");
    try {
      assertThat(refusal("iceberg", ClassPath.hadoop().plus(paimon).plus(ClassPath.of(other))))
          .contains(
              "old.jar is fluss-tiering 0.0.1", paimon.entries().get(0).getFileName() + " is");
    } finally {
      Files.delete(other);
    }
  }

  /** Runs an export, and returns the line that says why it has failed. */
  private String refusal(String lake, ClassPath lib) {
    try (TestTable source = TestTable.log(TestLake.PAIMON.cluster(), Map.of())) {
      source.write(0, 5, "a");
      JavaProcess.Builder export =
          JavaProcess.of(ClassPath.flink(ClassPath.FLINK_2).plus(lib), TieringJob.MAIN_CLASS)
              .args("mirror", "--bounded", "--tables", source.path().toString())
              .args("--fluss.bootstrap.servers", source.cluster().bootstrapServers())
              .args("--datalake.format", lake, "--path", dir.resolve("table").toUri().toString())
              .args("-Drest.bind-port=0");
      Loopback.FLINK_SETTINGS.forEach((key, value) -> export.args("-D" + key + "=" + value));
      try (JavaProcess process = export.start(dir.resolve("export.log"))) {
        assertThat(process.awaitExit()).as(process.output()).isEqualTo(1);
        List<String> reasons =
            process.output().lines().filter(line -> line.startsWith("fluss-tiering: ")).toList();
        assertThat(reasons).as(process.output()).hasSize(1);
        return reasons.get(0);
      }
    }
  }
}
