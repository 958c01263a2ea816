package io.flusstiering.flink;

import io.flusstiering.isolation.Engines;
import io.flusstiering.options.JobOptions;
import io.flusstiering.options.Options;
import io.flusstiering.round.Engine;
import io.flusstiering.round.Run;
import io.flusstiering.round.SinkEngine;
import io.flusstiering.round.SinkInput;
import io.flusstiering.round.TieringException;
import java.io.Serializable;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.time.Duration;
import java.util.UUID;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.ConfigurationUtils;
import org.apache.flink.configuration.MemorySize;
import org.apache.flink.configuration.TaskManagerOptions;
import org.apache.flink.metrics.MetricGroup;
import org.apache.flink.runtime.execution.SuppressRestartsException;
import org.apache.flink.runtime.metrics.scope.ScopeFormat;

/** What every part of a job is made from. */
public record Job(JobOptions options, Run run) implements Serializable {
  private static final int MOST_DOUBLINGS = 6;
  private static final long MOST_MEMORY = 1L << 30;

  /** Ends the job for good, whatever its restart strategy. */
  public static RuntimeException fatal(TieringException reason) {
    return new SuppressRestartsException(reason);
  }

  public Engine newEngine(Configuration flink, int index) {
    return Engines.create(options, run, tempDirectory(flink, index));
  }

  public SinkEngine newSinkEngine(SinkInput input, Configuration flink, int index) {
    return Engines.forSink(options, run, tempDirectory(flink, index), input);
  }

  /** What the lake writers of one task may hold in all, in bytes. */
  public long memory(Configuration flink) {
    int slots = Math.max(1, flink.get(TaskManagerOptions.NUM_TASK_SLOTS));
    return options
        .find(Options.READER_MEMORY)
        .map(MemorySize::getBytes)
        .orElse(Math.min(MOST_MEMORY, Runtime.getRuntime().maxMemory() / slots / 3));
  }

  /** The parts of a job spread over the temporary directories by their index. */
  private Path tempDirectory(Configuration flink, int index) {
    String[] directories =
        options
            .find(Options.TEMP_DIRECTORIES)
            .filter(paths -> !paths.isEmpty())
            .map(ConfigurationUtils::splitPaths)
            .orElseGet(() -> ConfigurationUtils.parseTempDirectories(flink));
    return Path.of(directories[index % directories.length].strip());
  }

  /** A name that is given to {@code env.execute}, or by SQL, is known only in the running job. */
  public Job namedAsIn(MetricGroup metrics) {
    String name = metrics.getAllVariables().getOrDefault(ScopeFormat.SCOPE_JOB_NAME, run.jobName());
    return new Job(options, new Run(run.id(), name, run.startMillis()));
  }

  /**
   * The same job graph can be submitted twice, so the id of one execution also depends on Flink's
   * job id.
   */
  public Job withExecutionId(MetricGroup metrics) {
    String jobId = metrics.getAllVariables().getOrDefault(ScopeFormat.SCOPE_JOB_ID, "");
    String id =
        UUID.nameUUIDFromBytes((run.id() + jobId).getBytes(StandardCharsets.UTF_8)).toString();
    return new Job(options, new Run(id, run.jobName(), run.startMillis()));
  }

  /** Grows with each stall in a row, so that work which is only slow gets through in the end. */
  public Duration stallTimeout(int stalls) {
    return options.get(Options.STALL_TIMEOUT).multipliedBy(1L << Math.min(stalls, MOST_DOUBLINGS));
  }
}
