package io.flusstiering.playground.chaos;

import io.flusstiering.playground.ClassPath;
import io.flusstiering.playground.Directories;
import io.flusstiering.playground.FlinkCluster;
import io.flusstiering.playground.FlussCluster;
import io.flusstiering.playground.JavaProcess;
import io.flusstiering.playground.TieringJob;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** The service's bundle jar, running on a standalone Flink cluster with one TaskManager. */
final class Deployment implements AutoCloseable {
  private static final Map<String, String> QUICK_TO_NOTICE =
      Map.of("heartbeat.interval", "500ms", "heartbeat.timeout", "5s");

  private final FlinkCluster flink;
  private JavaProcess taskManager;

  private Deployment(FlinkCluster flink) {
    this.flink = flink;
    taskManager = flink.startTaskManager();
  }

  static Deployment start(FlussCluster fluss, Path fileControl) {
    Deployment deployment =
        new Deployment(
            FlinkCluster.start(
                Directories.createUnique(fluss.dir(), "flink"),
                ClassPath.flink(ClassPath.FLINK_2).plus(ClassPath.hadoop()),
                QUICK_TO_NOTICE,
                FaultyFiles.jvmFlags(fluss.warehouse(), fileControl)));
    List<String> command = new ArrayList<>(List.of("run", "--detached", "--parallelism", "2"));
    command.add(ClassPath.bundle(fluss.lakeFormat()).toString());
    TieringJob.arguments(fluss).stream().filter(arg -> !arg.startsWith("-D")).forEach(command::add);
    command.addAll(List.of("--lake.tiering.cleanup-interval", "2s"));
    try {
      deployment.flink.flink(command).awaitSuccess(Duration.ofMinutes(5));
      return deployment;
    } catch (RuntimeException e) {
      deployment.close();
      throw e;
    }
  }

  JavaProcess jobManager() {
    return flink.jobManager();
  }

  JavaProcess taskManager() {
    return taskManager;
  }

  void replaceTaskManager() {
    taskManager = flink.startTaskManager();
  }

  /** Kills the whole cluster. */
  @Override
  public void close() {
    flink.close();
  }
}
