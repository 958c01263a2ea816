package io.flusstiering.playground;

import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.Objects;
import java.util.Properties;

/** Versions and directories of the Maven build that made these classes. */
public final class Build {
  private static final Properties PROPERTIES = load();

  private Build() {}

  public static String property(String name) {
    return Objects.requireNonNull(PROPERTIES.getProperty(name), name);
  }

  public static Path root() {
    return Path.of(property("root")).normalize();
  }

  private static Properties load() {
    try (InputStream in = Build.class.getResourceAsStream("build.properties")) {
      Properties properties = new Properties();
      properties.load(new InputStreamReader(in, StandardCharsets.UTF_8));
      return properties;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
