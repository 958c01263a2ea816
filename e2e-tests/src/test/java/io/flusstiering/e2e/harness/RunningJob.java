package io.flusstiering.e2e.harness;

import static io.flusstiering.e2e.harness.TestLake.unchecked;

import io.flusstiering.CommitReport;
import io.flusstiering.FlussTiering;
import io.flusstiering.playground.Await;
import io.flusstiering.playground.FlussCluster;
import io.flusstiering.playground.Loopback;
import java.net.URL;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.apache.flink.api.common.JobID;
import org.apache.flink.api.common.JobStatus;
import org.apache.flink.configuration.ConfigUtils;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.PipelineOptions;
import org.apache.flink.runtime.jobgraph.JobGraph;
import org.apache.flink.runtime.minicluster.MiniCluster;
import org.apache.flink.runtime.minicluster.MiniClusterConfiguration;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.functions.sink.v2.DiscardingSink;

/** A job on a Flink cluster of its own, in this JVM. Closing cancels it. */
public final class RunningJob implements AutoCloseable {
  private static final Map<UUID, List<CommitReport>> REPORTS = new ConcurrentHashMap<>();

  private final UUID key = UUID.randomUUID();
  private final int logStart = LogLines.mark();
  private final MiniCluster flink;
  private final JobID id;

  private RunningJob(BiConsumer<StreamExecutionEnvironment, UUID> program, Configuration config)
      throws Exception {
    REPORTS.put(key, new CopyOnWriteArrayList<>());
    StreamExecutionEnvironment env = new StreamExecutionEnvironment(config);
    program.accept(env, key);
    JobGraph graph = env.getStreamGraph().getJobGraph();
    graph.setClasspaths(
        ConfigUtils.decodeListFromConfig(config, PipelineOptions.CLASSPATHS, URL::new));
    id = graph.getJobID();
    flink =
        new MiniCluster(
            new MiniClusterConfiguration.Builder()
                .setConfiguration(config)
                .setNumSlotsPerTaskManager(env.getParallelism())
                .build());
    try {
      flink.start();
      flink.submitJob(graph).get();
    } catch (Exception e) {
      flink.close();
      throw e;
    }
  }

  public static RunningJob start(FlussTiering tiering) {
    return start(tiering, Map.of());
  }

  public static RunningJob start(FlussTiering tiering, Map<String, String> flinkOptions) {
    Configuration config = loopback();
    flinkOptions.forEach(config::setString);
    return unchecked(() -> new RunningJob((env, key) -> collect(tiering, env, key), config));
  }

  /** Runs a program of the caller's own, whose reports are not collected. */
  public static RunningJob start(
      Consumer<StreamExecutionEnvironment> program, Configuration config) {
    return unchecked(() -> new RunningJob((env, key) -> program.accept(env), config));
  }

  public static RunningJob service(FlussCluster cluster, Map<String, String> options) {
    return start(
        FlussTiering.service()
            .bootstrapServers(cluster.bootstrapServers())
            .lake(cluster.lakeFormat(), cluster.lakeOptions())
            .option("fluss.tiering.poll.table.interval", "200 ms")
            .options(options));
  }

  /** Flink's defaults, but for parallelism 2 and ports that are free and on loopback. */
  public static Configuration loopback() {
    Configuration config = Configuration.fromMap(Loopback.FLINK_SETTINGS);
    config.setString("rest.bind-port", "0");
    config.setString("parallelism.default", "2");
    return config;
  }

  public MiniCluster flink() {
    return flink;
  }

  public JobID id() {
    return id;
  }

  public List<CommitReport> reports() {
    return List.copyOf(REPORTS.get(key));
  }

  /** The product's log lines in this JVM since the job started. */
  public List<String> log() {
    return LogLines.since(logStart);
  }

  /** Waits for a log line that holds all the texts, and returns it. */
  public String awaitLog(String... texts) {
    Await.until(
        () -> find(texts).isPresent(),
        TestTable.PATIENCE,
        () -> List.of(texts) + " in the log, which ends with:\n" + LogLines.tail());
    return find(texts).orElseThrow();
  }

  /** Waits for the job's end, and throws if it failed. */
  public void awaitEnd() throws Exception {
    flink
        .requestJobResult(id)
        .get(TestTable.PATIENCE.toSeconds(), TimeUnit.SECONDS)
        .toJobExecutionResult(getClass().getClassLoader());
  }

  public JobStatus status() {
    return flink.getJobStatus(id).join();
  }

  /** The most times that any task was started again. */
  public int restarts() {
    int most = 0;
    for (var task : flink.getExecutionGraph(id).join().getAllExecutionVertices()) {
      most = Math.max(most, task.getCurrentExecutionAttempt().getAttemptNumber());
    }
    return most;
  }

  @Override
  public void close() {
    if (!flink.isRunning()) {
      return;
    }
    try {
      // A job that has ended refuses to be cancelled.
      flink.cancelJob(id).exceptionally(ended -> null).join();
      unchecked(
          () -> flink.requestJobResult(id).get(TestTable.PATIENCE.toSeconds(), TimeUnit.SECONDS));
    } finally {
      flink.closeAsync().join();
    }
  }

  private Optional<String> find(String... texts) {
    return log().stream()
        .filter(line -> List.of(texts).stream().allMatch(line::contains))
        .findAny();
  }

  private static void collect(FlussTiering tiering, StreamExecutionEnvironment env, UUID key) {
    tiering
        .attachTo(env)
        .filter(report -> REPORTS.get(key).add(report))
        .setParallelism(1)
        .sinkTo(new DiscardingSink<>())
        .setParallelism(1);
  }
}
