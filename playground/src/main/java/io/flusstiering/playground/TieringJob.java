package io.flusstiering.playground;

import java.util.ArrayList;
import java.util.List;

/** Our tiering job and Fluss's stock one, each on a Flink mini cluster in a JVM of its own. */
public final class TieringJob {
  public static final String MAIN_CLASS = "io.flusstiering.cli.Main";

  private TieringJob() {}

  /**
   * Starts our bundle jar for the cluster's lake. The arguments come first, and so may begin with a
   * command such as {@code mirror}; they win over the flags that point the job at the cluster.
   */
  public static JavaProcess ours(FlussCluster cluster, String flinkVersion, String... args) {
    return start(cluster, "ours", oursBuilder(cluster, flinkVersion, args));
  }

  public static JavaProcess stock(FlussCluster cluster) {
    return start(cluster, "stock", stockBuilder(cluster));
  }

  public static JavaProcess.Builder oursBuilder(
      FlussCluster cluster, String flinkVersion, String... args) {
    return JavaProcess.of(ourClassPath(cluster.lakeFormat(), flinkVersion), MAIN_CLASS)
        .args(arguments(cluster, args));
  }

  public static JavaProcess.Builder stockBuilder(FlussCluster cluster, String... args) {
    return JavaProcess.of(ClassPath.stockTiering(cluster.lakeFormat()), StockJob.class.getName())
        .args(arguments(cluster, args));
  }

  /** Flink, a logger, Hadoop's client and our bundle jar. */
  public static ClassPath ourClassPath(String lake, String flinkVersion) {
    return ClassPath.flink(flinkVersion).plus(ClassPath.hadoop()).plus(ClassPath.bundle(lake));
  }

  /** Starts a job with its log in a new directory of the cluster's. */
  public static JavaProcess start(FlussCluster cluster, String name, JavaProcess.Builder job) {
    return job.start(Directories.createUnique(cluster.dir(), name).resolve("job.log"));
  }

  /** The given arguments, then whichever flags and Flink settings they leave out. */
  public static List<String> arguments(FlussCluster cluster, String... given) {
    List<String> args = new ArrayList<>(List.of(given));
    String lake = cluster.lakeFormat();
    addFlag(args, "fluss.bootstrap.servers", cluster.bootstrapServers());
    addFlag(args, "fluss.tiering.poll.table.interval", "100ms");
    addFlag(args, "datalake.format", lake);
    cluster.lakeOptions().forEach((k, v) -> addFlag(args, "datalake." + lake + "." + k, v));
    addSetting(args, "parallelism.default", "2");
    addSetting(args, "rest.bind-port", "0");
    Loopback.FLINK_SETTINGS.forEach((key, value) -> addSetting(args, key, value));
    return args;
  }

  private static void addFlag(List<String> args, String name, String value) {
    if (!args.contains("--" + name)) {
      args.addAll(List.of("--" + name, value));
    }
  }

  private static void addSetting(List<String> args, String key, String value) {
    String prefix = "-D" + key + "=";
    if (args.stream().noneMatch(arg -> arg.startsWith(prefix))) {
      args.add(prefix + value);
    }
  }
}
