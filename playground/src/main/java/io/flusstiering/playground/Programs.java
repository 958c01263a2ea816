package io.flusstiering.playground;

import java.nio.file.Files;
import java.nio.file.Path;

/** The programs that {@code .ci/install-servers} installs. */
public final class Programs {
  private Programs() {}

  /** Such as {@code prometheus/bin/promtool} or {@code flink-2.2.0}. */
  public static Path path(String relative) {
    String home = System.getenv("FLUSS_TIERING_SERVERS");
    Path root =
        home == null ? Path.of(System.getenv("HOME"), ".cache", "fluss-tiering") : Path.of(home);
    Path program = root.resolve(relative);
    if (!Files.exists(program)) {
      throw new IllegalStateException(program + " is missing. Run .ci/install-servers.");
    }
    return program;
  }
}
