package io.flusstiering.playground;

import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** A standalone Flink session cluster on loopback, to which jars go as by {@code flink run}. */
public final class FlinkCluster implements AutoCloseable {
  private static final Duration START_TIMEOUT = Duration.ofMinutes(3);

  // Flink's start scripts would work these out from the total.
  private static final Map<String, String> TASK_MANAGER_RESOURCES =
      Map.of(
          "taskmanager.numberOfTaskSlots", "2",
          "taskmanager.cpu.cores", "2",
          "taskmanager.memory.task.heap.size", "512m",
          "taskmanager.memory.task.off-heap.size", "0m",
          "taskmanager.memory.managed.size", "64m",
          "taskmanager.memory.network.min", "32m",
          "taskmanager.memory.network.max", "32m",
          "taskmanager.memory.jvm-overhead.min", "192m",
          "taskmanager.memory.jvm-overhead.max", "192m",
          "taskmanager.memory.jvm-metaspace.size", "256m");

  private final Path dir;
  private final ClassPath lib;
  private final String[] jvmFlags;
  private final List<JavaProcess> started = new ArrayList<>();

  private FlinkCluster(Path dir, ClassPath lib, String[] jvmFlags) {
    this.dir = dir;
    this.jvmFlags = jvmFlags;
    this.lib = lib;
  }

  /**
   * Starts a JobManager, with no TaskManager yet.
   *
   * @param lib what a distribution would have in {@code lib/}, {@link ClassPath#flink} included
   * @param jvmFlags for the JobManager and the TaskManagers
   */
  public static FlinkCluster start(
      Path dir, ClassPath lib, Map<String, String> settings, String... jvmFlags) {
    int restPort = Ports.free();
    Map<String, String> all = new TreeMap<>(Loopback.FLINK_SETTINGS);
    all.putAll(TASK_MANAGER_RESOURCES);
    all.put("taskmanager.memory.framework.heap.size", "128m");
    all.put("taskmanager.memory.framework.off-heap.size", "128m");
    all.put("rest.port", Integer.toString(restPort));
    all.put("jobmanager.rpc.port", Integer.toString(Ports.free()));
    all.putAll(settings);
    Directories.writeSettings(dir.resolve("config.yaml"), all);
    FlinkCluster cluster = new FlinkCluster(dir, lib, jvmFlags);
    try {
      cluster
          .server("jobmanager", "entrypoint.StandaloneSessionClusterEntrypoint")
          .await("its REST port", START_TIMEOUT, () -> Loopback.isListening(restPort));
      return cluster;
    } catch (RuntimeException e) {
      cluster.close();
      throw e;
    }
  }

  public JavaProcess jobManager() {
    return started.get(0);
  }

  public JavaProcess startTaskManager() {
    return server("taskmanager", "taskexecutor.TaskManagerRunner");
  }

  /** Starts the {@code flink} command, with arguments such as {@code run job.jar}. */
  public JavaProcess flink(List<String> args) {
    return launch(
        "client", JavaProcess.of(lib, "org.apache.flink.client.cli.CliFrontend").args(args));
  }

  @Override
  public void close() {
    started.forEach(JavaProcess::kill);
  }

  private JavaProcess server(String name, String mainClass) {
    return launch(
        name,
        JavaProcess.of(lib, "org.apache.flink.runtime." + mainClass)
            .jvmFlags(jvmFlags)
            .args("--configDir", dir.toString()));
  }

  private JavaProcess launch(String name, JavaProcess.Builder builder) {
    JavaProcess process =
        builder
            .environment("FLINK_CONF_DIR", dir.toString())
            .start(dir.resolve(name + "-" + started.size() + ".log"));
    started.add(process);
    return process;
  }
}
