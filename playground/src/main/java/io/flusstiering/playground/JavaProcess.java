package io.flusstiering.playground;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;

/** A child JVM that writes to a log file and never outlives this JVM. */
public final class JavaProcess implements AutoCloseable {
  /** Trades peak speed for a short start and a small footprint. */
  public static final List<String> QUICK_START =
      List.of("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-Xms64m", "-Xmx1g");

  private static final Duration EXIT_TIMEOUT = Duration.ofMinutes(2);
  private static final int TAIL_CHARS = 8_000;
  private static final Set<Process> RUNNING = ConcurrentHashMap.newKeySet();

  static {
    // A frozen child cannot notice by itself that its parent is gone.
    Runtime.getRuntime()
        .addShutdownHook(new Thread(() -> RUNNING.forEach(Process::destroyForcibly)));
  }

  private final Process process;
  private final Path log;

  private JavaProcess(Process process, Path log) {
    this.process = process;
    this.log = log;
    RUNNING.add(process);
    RUNNING.removeIf(other -> !other.isAlive());
  }

  public static Builder of(ClassPath classPath, String mainClass) {
    return new Builder(classPath, mainClass);
  }

  /** Starts a program of another kind, such as a server or a start script. */
  public static JavaProcess program(ProcessBuilder command, Path log) {
    command.environment().putAll(Loopback.ENVIRONMENT);
    command.redirectErrorStream(true).redirectOutput(Directories.write(log, "").toFile());
    return Builder.launch(command, log);
  }

  public long pid() {
    return process.pid();
  }

  public boolean isAlive() {
    return process.isAlive();
  }

  public Path log() {
    return log;
  }

  /** All that the process has written to standard output and standard error so far. */
  public String output() {
    try {
      return new String(Files.readAllBytes(log), UTF_8);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** The CPU time of all its threads so far. The process must be alive. */
  public Duration cpuTime() {
    return process
        .info()
        .totalCpuDuration()
        .orElseThrow(() -> new IllegalStateException("No CPU time for " + describe()));
  }

  /** Waits for a condition that this process brings about, and fails early if it exits first. */
  public void await(String what, Duration timeout, BooleanSupplier condition) {
    Await.until(
        () -> {
          boolean wasAlive = isAlive();
          boolean met = condition.getAsBoolean();
          if (!met && !wasAlive) {
            throw new IllegalStateException("Exited before " + what + ": " + describe());
          }
          return met;
        },
        timeout,
        () -> what + " in " + describe());
  }

  public void awaitOutput(String text, Duration timeout) {
    await("the output '" + text + "'", timeout, () -> output().contains(text));
  }

  /** Returns the exit status. */
  public int awaitExit(Duration timeout) {
    Await.until(() -> !isAlive(), timeout, () -> "the end of " + describe());
    return process.exitValue();
  }

  public int awaitExit() {
    return awaitExit(EXIT_TIMEOUT);
  }

  /** Returns the output, or fails unless the exit status is 0. */
  public String awaitSuccess(Duration timeout) {
    int status = awaitExit(timeout);
    if (status != 0) {
      throw new IllegalStateException("Exit status " + status + " of " + describe());
    }
    return output();
  }

  /** Copies the output as it comes, until the process ends, and returns the exit status. */
  public int relayOutput(OutputStream out) throws IOException {
    try (InputStream in = Files.newInputStream(log)) {
      while (isAlive()) {
        in.transferTo(out);
        LockSupport.parkNanos(Duration.ofMillis(100).toNanos());
      }
      in.transferTo(out);
    }
    return process.exitValue();
  }

  /** Sends SIGKILL and waits for the end. */
  public void kill() {
    process.destroyForcibly();
    awaitExit();
  }

  /** Sends SIGTERM and waits for the end. */
  public void stop() {
    process.destroy();
    awaitExit();
  }

  /** Suspends the process, as a long garbage collection or a paused machine would. */
  public void freeze() {
    signal("STOP");
  }

  public void thaw() {
    signal("CONT");
  }

  @Override
  public void close() {
    kill();
  }

  private void signal(String name) {
    try {
      Process kill = new ProcessBuilder("sh", "-c", "kill -" + name + " " + pid()).start();
      if (kill.onExit().join().exitValue() != 0) {
        throw new IllegalStateException("Could not send SIG" + name + " to " + describe());
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private String describe() {
    String output = output();
    String tail = output.substring(Math.max(0, output.length() - TAIL_CHARS));
    return "the process whose log " + log + " ends with:\n" + tail;
  }

  /** What to run. One builder can start any number of processes. */
  public static final class Builder {
    private final ClassPath classPath;
    private final String mainClass;
    private final List<String> jvmFlags = new ArrayList<>();
    private final List<String> args = new ArrayList<>();
    private final Map<String, String> environment = new HashMap<>(Loopback.ENVIRONMENT);
    private List<String> tuning = QUICK_START;

    private Builder(ClassPath classPath, String mainClass) {
      this.classPath = classPath;
      this.mainClass = mainClass;
    }

    /** Replaces {@link #QUICK_START}; an empty list gives the JVM's defaults. */
    public Builder tuning(List<String> flags) {
      tuning = List.copyOf(flags);
      return this;
    }

    public Builder jvmFlags(String... flags) {
      jvmFlags.addAll(List.of(flags));
      return this;
    }

    public Builder args(String... more) {
      return args(List.of(more));
    }

    public Builder args(List<String> more) {
      args.addAll(more);
      return this;
    }

    public Builder environment(String name, String value) {
      environment.put(name, value);
      return this;
    }

    /** Starts the process, with its temporary files beside the log, which is replaced. */
    public JavaProcess start(Path log) {
      return launch(command(log).redirectErrorStream(true).redirectOutput(log.toFile()), log);
    }

    /** Runs the process on this JVM's terminal until it ends, and returns its exit status. */
    public int runInteractively(Path dir) {
      Path log = dir.resolve("terminal.log");
      return launch(command(log).inheritIO(), log).process.onExit().join().exitValue();
    }

    private ProcessBuilder command(Path log) {
      Path dir = Directories.write(log, "").toAbsolutePath().resolveSibling("tmp");
      List<String> command = new ArrayList<>();
      command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
      for (String opened : List.of("java.nio", "java.lang", "java.util")) {
        command.add("--add-opens=java.base/" + opened + "=ALL-UNNAMED");
      }
      command.add("-Djava.io.tmpdir=" + Directories.createUnique(dir, "jvm"));
      command.add(
          "-Dlog4j2.configurationFile=classpath:io/flusstiering/playground/log4j2.properties");
      command.addAll(tuning);
      command.addAll(jvmFlags);
      command.addAll(List.of("-cp", classPath.plus(ClassPath.of(Tether.class)).toString()));
      command.add(Tether.class.getName());
      command.addAll(List.of(Long.toString(ProcessHandle.current().pid()), mainClass));
      command.addAll(args);
      ProcessBuilder builder = new ProcessBuilder(command);
      builder.environment().putAll(environment);
      return builder;
    }

    private static JavaProcess launch(ProcessBuilder command, Path log) {
      try {
        return new JavaProcess(command.start(), log);
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
  }
}
