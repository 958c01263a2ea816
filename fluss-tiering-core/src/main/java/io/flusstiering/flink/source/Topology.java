package io.flusstiering.flink.source;

import io.flusstiering.flink.FinalCommit;
import io.flusstiering.flink.Job;
import io.flusstiering.options.JobOptions;
import io.flusstiering.round.Run;
import java.time.Duration;
import java.util.UUID;
import java.util.concurrent.locks.LockSupport;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.typeinfo.PrimitiveArrayTypeInfo;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.PipelineOptions;
import org.apache.flink.configuration.RestartStrategyOptions;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.DataStreamSource;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/** Adds the job's operators to a Flink program. */
public final class Topology {
  private Topology() {}

  private static final TypeInformation<byte[]> BYTES =
      PrimitiveArrayTypeInfo.BYTE_PRIMITIVE_ARRAY_TYPE_INFO;

  /** Returns the stream of {@link Message}s that ends the job. Nothing is started or reached. */
  public static DataStream<byte[]> attach(JobOptions options, StreamExecutionEnvironment env) {

    String jobName = env.getConfiguration().getOptional(PipelineOptions.NAME).orElse(name(options));
    Job job =
        new Job(
            options, new Run(UUID.randomUUID().toString(), jobName, System.currentTimeMillis()));
    DataStreamSource<byte[]> source =
        env.fromSource(new TieringSource(job), WatermarkStrategy.noWatermarks(), "Tiering", BYTES);
    if (env.getParallelism() > 0) {
      // In batch mode, Flink would otherwise choose one.
      source.setParallelism(env.getParallelism());
    }
    return options.isExport() ? commitAtEnd(job, source) : commitEachRound(job, source);
  }

  /** The job's name, if the user has not set {@code pipeline.name}. */
  public static String name(JobOptions options) {
    String kind = options.isService() ? "Service" : options.isExport() ? "Export" : "Mirror";
    return "Fluss Lake Tiering " + kind + " - " + options.format();
  }

  /**
   * Waits for the exports in this JVM to remove their uncommitted files. Flink reports a job's end
   * without waiting for that.
   */
  public static void awaitCleanUp(Duration patience) {
    long start = System.nanoTime();
    while (FinalCommit.hasOpenRuns() && System.nanoTime() - start < patience.toNanos()) {
      LockSupport.parkNanos(Duration.ofMillis(20).toNanos());
    }
  }

  private static DataStream<byte[]> commitEachRound(Job job, DataStreamSource<byte[]> source) {
    restartByDefault(source.getExecutionEnvironment());
    // Unique within a program, and the same each time that a new JVM builds it.
    String uid = "fluss-tiering-" + source.getId();

    return source
        .uid(uid)
        .global()
        .transform("Committer", BYTES, new CommitOperator(job))
        .uid(uid + "-committer")
        .setParallelism(1)
        .setMaxParallelism(1);
  }

  @SuppressWarnings("deprecation") // Flink has no other hook for the end of the whole job.
  private static DataStream<byte[]> commitAtEnd(Job job, DataStreamSource<byte[]> source) {
    var commit =
        source
            .writeUsingOutputFormat(new FinalCommit(job))
            .name("Committer")
            .setParallelism(source.getParallelism());
    // SQL runs only what the returned stream depends on. The union adds the sink, and no records.
    return source.union(
        new DataStream<>(source.getExecutionEnvironment(), commit.getTransformation()));
  }

  /** Without checkpoints, which this job does not need, Flink's default is never to restart. */
  private static void restartByDefault(StreamExecutionEnvironment env) {
    if (env.getConfiguration().getOptional(RestartStrategyOptions.RESTART_STRATEGY).isEmpty()) {
      // The environment that the SQL planner passes shares only its execution config with the job.
      env.getConfig()
          .configure(
              new Configuration()
                  .set(RestartStrategyOptions.RESTART_STRATEGY, "exponential-delay")
                  .set(
                      RestartStrategyOptions.RESTART_STRATEGY_EXPONENTIAL_DELAY_MAX_BACKOFF,
                      Duration.ofSeconds(10)),
              Topology.class.getClassLoader());
    }
  }
}
