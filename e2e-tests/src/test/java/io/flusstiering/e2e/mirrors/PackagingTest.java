package io.flusstiering.e2e.mirrors;

import static org.assertj.core.api.Assertions.assertThat;

import io.flusstiering.e2e.harness.TestLake;
import io.flusstiering.playground.ClassPath;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Set;
import java.util.jar.JarEntry;
import java.util.jar.JarFile;
import java.util.stream.Collectors;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class PackagingTest {
  private static final String FOR_FLINK =
      "io/flusstiering/((cli|flink|flink/sink|flink/source|isolation|options|round|sql)/)?[^/]+\\.class"
          + "|META-INF/(MANIFEST\\.MF|LICENSE|NOTICE|licenses/.+)"
          + "|META-INF/services/org\\.apache\\.flink\\.table\\.factories\\.Factory";

  @ParameterizedTest
  @EnumSource(TestLake.class)
  void aBundlesRootHoldsOnlyOurClassesThatFaceFlink(TestLake lake) throws IOException {
    String hidden = "META-INF/fluss-tiering/" + lake.format() + "/";
    try (JarFile jar = new JarFile(ClassPath.bundle(lake.format()).toString())) {
      List<String> files =
          jar.stream().filter(entry -> !entry.isDirectory()).map(JarEntry::getName).toList();
      assertThat(files.stream().filter(name -> !name.startsWith(hidden)))
          .contains("io/flusstiering/FlussTiering.class")
          .allMatch(name -> name.matches(FOR_FLINK));
      assertThat(
              files.stream()
                  .filter(name -> name.matches(hidden + "org/(apache/(flink|hadoop)|slf4j)/.*")))
          .as("what the host provides")
          .isEmpty();
      assertThat(jar.getManifest().getMainAttributes().getValue("Main-Class"))
          .isEqualTo("io.flusstiering.cli.Main");
    }
  }

  @ParameterizedTest
  @EnumSource(TestLake.class)
  void aBundlesNoticeListsExactlyTheLibrariesThatItHolds(TestLake lake) throws IOException {
    String hidden = "META-INF/fluss-tiering/" + lake.format() + "/";
    try (JarFile jar = new JarFile(ClassPath.bundle(lake.format()).toString())) {
      List<String> listed =
          text(jar, "META-INF/NOTICE")
              .lines()
              .filter(line -> line.startsWith("  "))
              .map(line -> line.strip().split(" ", 2)[0].replace('.', '/') + "/")
              .toList();

      Set<String> held =
          jar.stream()
              .map(JarEntry::getName)
              .filter(name -> name.startsWith(hidden) && name.endsWith(".class"))
              .map(name -> name.substring(hidden.length()))
              .map(name -> name.replaceFirst("^META-INF/versions/\\d+/", ""))
              .filter(name -> !name.matches("io/flusstiering/.*|module-info.class"))
              .map(name -> listed.stream().filter(name::startsWith).findAny().orElse(name))
              .collect(Collectors.toSet());

      assertThat(held).containsExactlyInAnyOrderElementsOf(listed);
    }
  }

  @ParameterizedTest
  @EnumSource(TestLake.class)
  void aBundleKeepsTheNoticesThatShareAName(TestLake lake) throws IOException {
    try (JarFile jar = new JarFile(ClassPath.bundle(lake.format()).toString())) {
      assertThat(text(jar, "META-INF/LICENSE")).contains("Apache License");
      assertThat(text(jar, "META-INF/licenses/BSD")).contains("zstd-jni");
      for (String project : List.of("fluss", "arrow", "parquet", lake.format())) {
        assertThat(text(jar, "META-INF/licenses/" + project + "-.*/NOTICE"))
            .containsIgnoringCase(project);
      }
    }
  }

  private static String text(JarFile jar, String pattern) throws IOException {
    JarEntry entry =
        jar.stream().filter(file -> file.getName().matches(pattern)).findFirst().orElseThrow();
    return new String(jar.getInputStream(entry).readAllBytes(), StandardCharsets.UTF_8);
  }
}
