package io.flusstiering.cli;

import io.flusstiering.flink.source.Message;
import io.flusstiering.flink.source.Topology;
import io.flusstiering.options.JobOptions;
import java.io.File;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.apache.flink.api.common.JobExecutionResult;
import org.apache.flink.api.common.RuntimeExecutionMode;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.DeploymentOptions;
import org.apache.flink.configuration.PipelineOptions;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.core.fs.Path;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.util.CloseableIterator;
import org.apache.flink.util.Collector;

/** Submits the job, and stays with it for as long as the user expects. */
final class Launcher {
  private Launcher() {}

  static void run(JobOptions options, Configuration flink) throws Exception {
    StreamExecutionEnvironment env = StreamExecutionEnvironment.getExecutionEnvironment(flink);
    // In batch mode, the progress would show only at the end.
    env.setRuntimeMode(RuntimeExecutionMode.STREAMING);
    leaveOutJarsOfLib(env);
    String name =
        env.getConfiguration().getOptional(PipelineOptions.NAME).orElse(Topology.name(options));
    DataStream<byte[]> messages = Topology.attach(options, env);
    // A client is not attached after flink run -d, in application mode or in the web interface.
    boolean attached = env.getConfiguration().get(DeploymentOptions.ATTACHED);
    boolean local = "local".equals(env.getConfiguration().get(DeploymentOptions.TARGET));
    if (local && options.isExport()) {
      messages.flatMap(new LocalExport(), Types.STRING).setParallelism(1);
      LocalExport.summarize(runHere(env, name));
    } else if (local) {
      messages.flatMap(Launcher::line, Types.STRING).setParallelism(1).print().setParallelism(1);
      runHere(env, name);
    } else if (attached && options.isExport()) {
      followExport(messages, name);
    } else {
      env.executeAsync(name);
    }
  }

  private static JobExecutionResult runHere(StreamExecutionEnvironment env, String name)
      throws Exception {
    JobClient job = env.executeAsync(name);
    cancelOnExit(job);
    return job.getJobExecutionResult().get();
  }

  /** Flink would upload a jar of its own lib/ like any other, and load it anew for each job. */
  private static void leaveOutJarsOfLib(StreamExecutionEnvironment env) throws IOException {
    Set<File> lib = new HashSet<>();
    for (String entry : System.getProperty("java.class.path").split(File.pathSeparator, -1)) {
      lib.add(new File(entry).getCanonicalFile());
    }
    List<String> jars = env.getConfiguration().getOptional(PipelineOptions.JARS).orElse(List.of());
    List<String> others = new ArrayList<>();
    for (String jar : jars) {
      File file = new File(new Path(jar).getPath());
      if (!jar.startsWith("file:") || !lib.contains(file.getCanonicalFile())) {
        others.add(jar);
      }
    }
    if (!others.equals(jars)) {
      env.configure(new Configuration().set(PipelineOptions.JARS, others));
    }
  }

  private static void followExport(DataStream<byte[]> messages, String name) throws Exception {
    ExportProgress progress = ExportProgress.onConsole();
    CloseableIterator<byte[]> collected = messages.collectAsync();
    JobClient job = messages.getExecutionEnvironment().executeAsync(name);
    var outcome = job.getJobExecutionResult();
    try {
      while (collected.hasNext()) {
        progress.show(Message.fromBytes(collected.next()));
      }
    } catch (RuntimeException lostTrack) {
      // The job has failed, which its outcome tells better, or has restarted and goes on.
      outcome.get();
      System.out.println("The export is done.");
      return;
    } finally {
      progress.end();
    }
    outcome.get();
    progress.summarize();
  }

  private static void line(byte[] message, Collector<String> out) throws Exception {
    if (Message.fromBytes(message) instanceof Message.Finished finished
        && finished.receipt().snapshotId() != null) {
      var receipt = finished.receipt();
      out.collect(
          "%s: %d rows by the %s, snapshot %d"
              .formatted(
                  receipt.table(), receipt.rows(), receipt.writePath(), receipt.snapshotId()));
    }
  }

  /** A job in this JVM gets to hand back its tables and remove its uncommitted files. */
  private static void cancelOnExit(JobClient job) {
    var outcome = job.getJobExecutionResult();
    Thread hook =
        new Thread(
            () -> {
              try {
                if (!outcome.isDone()) {
                  job.cancel().thenCompose(asked -> outcome).get(20, TimeUnit.SECONDS);
                }
              } catch (InterruptedException | ExecutionException | TimeoutException expected) {
                // A cancelled job ends with an exception, and the JVM is going either way.
              }
              Topology.awaitCleanUp(Duration.ofSeconds(45));
            });
    Runtime.getRuntime().addShutdownHook(hook);
  }
}
