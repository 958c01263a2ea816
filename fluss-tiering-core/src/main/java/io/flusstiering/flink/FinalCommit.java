package io.flusstiering.flink;

import io.flusstiering.round.TieringException;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import org.apache.flink.api.common.io.FinalizeOnMaster;
import org.apache.flink.api.common.io.OutputFormat;
import org.apache.flink.configuration.Configuration;

/**
 * Commits an export, or a sink's run, once every operator of its job has finished. It poses as an
 * output format, because those alone are called at that moment, on the JobManager, where the
 * enumerator or the sink's coordinator has left what is written.
 */
public final class FinalCommit implements OutputFormat<byte[]>, FinalizeOnMaster {
  private static final long serialVersionUID = 1L;

  /** The commits by run id, from the start of those who make them to their closing. */
  private static final Map<String, Runnable> RUNS = new ConcurrentHashMap<>();

  private final String runId;

  public FinalCommit(Job job) {
    runId = job.run().id();
  }

  /** Has the commit run at the job's end, unless it is forgotten by then. */
  public static void await(Job job, Runnable commit) {
    RUNS.put(job.run().id(), commit);
  }

  public static void forget(Job job, Runnable commit) {
    RUNS.remove(job.run().id(), commit);
  }

  public static boolean hasOpenRuns() {
    return !RUNS.isEmpty();
  }

  @Override
  public void finalizeGlobal(FinalizationContext context) {
    Runnable commit = RUNS.get(runId);
    if (commit == null) {
      throw Job.fatal(
          TieringException.permanent("The job's files were lost in a failover. Run it again."));
    }
    // Flink's own thread would keep the libraries' thread-locals, and with them their classes.
    Executor newThread = task -> new Thread(task, "fluss-tiering-commit").start();
    try {
      CompletableFuture.runAsync(commit, newThread).join();
    } catch (CompletionException e) {
      throw Job.fatal(TieringException.of(Objects.requireNonNull(e.getCause())));
    }
  }

  @Override
  public void configure(Configuration parameters) {}

  @Override
  public void open(InitializationContext context) {}

  @Override
  public void writeRecord(byte[] message) {}

  @Override
  public void close() {}
}
