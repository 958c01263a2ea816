package io.flusstiering.playground;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/**
 * A real Flink distribution, run by its own scripts: a JobManager and two TaskManagers, with
 * Flink's default memory and one slot each.
 */
public final class FlinkDistribution implements AutoCloseable {
  private static final Duration START_TIMEOUT = Duration.ofMinutes(3);

  private final Path installed;
  private final Path dir;
  private final List<JavaProcess> started = new ArrayList<>();

  /** Leaves the installed distribution as it is, and keeps its lib/, conf/ and log/ in dir. */
  public FlinkDistribution(String version, ClassPath addedToLib, Path dir) {
    this.installed = Programs.path("flink-" + version);
    this.dir = dir;
    int restPort = Ports.free();
    try {
      link("lib", Stream.concat(filesOf("lib").stream(), addedToLib.entries().stream()));
      // The Python packages leave the gateway out.
      ClassPath gateway = ClassPath.jars("org.apache.flink:flink-sql-gateway:" + version);
      link("opt", Stream.concat(filesOf("opt").stream(), gateway.entries().stream()));
      link("conf", filesOf("conf").stream().filter(file -> !file.endsWith("config.yaml")));
      configure(restPort);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    JavaProcess jobManager = script("jobmanager.sh", List.of("start-foreground"));
    script("taskmanager.sh", List.of("start-foreground"));
    script("taskmanager.sh", List.of("start-foreground"));
    jobManager.await("its REST port", START_TIMEOUT, () -> Loopback.isListening(restPort));
  }

  /** The JobManager and the TaskManagers. */
  public List<JavaProcess> servers() {
    return List.copyOf(started.subList(0, 3));
  }

  public List<JavaProcess> taskManagers() {
    return List.copyOf(started.subList(1, 3));
  }

  /** Starts a script of bin/, such as {@code flink} or {@code sql-client.sh}. */
  public JavaProcess script(String name, List<String> args) {
    List<String> command = new ArrayList<>(List.of(installed.resolve("bin/" + name).toString()));
    command.addAll(args);
    ProcessBuilder script = new ProcessBuilder(command).directory(dir.toFile());
    for (String part : List.of("LIB", "OPT", "CONF", "LOG", "PLUGINS")) {
      Path own = Directories.create(dir.resolve(part.toLowerCase(Locale.ROOT)));
      script.environment().put("FLINK_" + part + "_DIR", own.toString());
    }
    script.environment().put("JAVA_HOME", System.getProperty("java.home"));
    // Quick to start, and with nothing written outside dir.
    script
        .environment()
        .put(
            "JAVA_TOOL_OPTIONS",
            "-XX:TieredStopAtLevel=1 -Duser.home=%1$s -Djava.io.tmpdir=%1$s"
                .formatted(Directories.create(dir.resolve("tmp"))));
    JavaProcess process =
        JavaProcess.program(script, dir.resolve(name + "-" + started.size() + ".log"));
    started.add(process);
    return process;
  }

  @Override
  public void close() {
    started.forEach(JavaProcess::kill);
  }

  private void configure(int restPort) throws IOException {
    String shipped = Files.readString(installed.resolve("conf/config.yaml"));
    Directories.write(
        dir.resolve("conf/config.yaml"),
        shipped.replace("localhost", Loopback.HOST).replace("6123", "" + Ports.free())
            + "\nrest.port: %d\nrest.bind-address: %s\nenv.pid.dir: %s\n"
                .formatted(restPort, Loopback.HOST, dir.resolve("tmp")));
  }

  private List<Path> filesOf(String directory) throws IOException {
    try (Stream<Path> files = Files.list(installed.resolve(directory))) {
      return files.toList();
    }
  }

  private void link(String directory, Stream<Path> files) throws IOException {
    Path into = Directories.create(dir.resolve(directory));
    for (Path file : files.toList()) {
      Files.createSymbolicLink(into.resolve(file.getFileName()), file);
    }
  }
}
