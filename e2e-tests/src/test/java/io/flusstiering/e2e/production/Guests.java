package io.flusstiering.e2e.production;

import static org.assertj.core.api.Assertions.assertThat;

import io.flusstiering.e2e.harness.TestLake;
import io.flusstiering.playground.ClassPath;
import io.flusstiering.playground.JavaProcess;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import javax.tools.ToolProvider;

/**
 * The programs in {@code src/test/resources/guests}, which drive other projects' servers and
 * engines. They are compiled when needed, so that a plain build fetches none of their libraries.
 */
final class Guests {
  private static final String ROW = "row ";

  private Guests() {}

  static Path source(String file) {
    return Path.of("src/test/resources/guests", file).toAbsolutePath();
  }

  static JavaProcess start(String name, ClassPath jars, List<String> args) {
    Path dir = TestLake.scratch(name);
    String[] compile = {
      "-proc:none", "-cp", jars.toString(), "-d", dir.toString(), source(name + ".java").toString()
    };
    assertThat(ToolProvider.getSystemJavaCompiler().run(null, null, null, compile))
        .as("the compiler's status for " + name)
        .isZero();
    return JavaProcess.of(jars.plus(ClassPath.of(dir)), name)
        .jvmFlags("--add-opens=java.base/sun.nio.ch=ALL-UNNAMED")
        .args(args)
        .start(dir.resolve(name + ".log"));
  }

  static List<String> pairs(Map<String, String> options) {
    return options.entrySet().stream().map(o -> o.getKey() + "=" + o.getValue()).toList();
  }

  /** Waits for a reader to end, and returns the rows that it has printed. */
  static List<String> rows(JavaProcess reader) {
    return reader
        .awaitSuccess(Site.PATIENCE)
        .lines()
        .filter(line -> line.startsWith(ROW))
        .map(line -> line.substring(ROW.length()))
        .toList();
  }
}
