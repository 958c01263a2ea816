package io.flusstiering.benchmarks;

import io.flusstiering.playground.ClassPath;
import io.flusstiering.playground.FlussCluster;
import io.flusstiering.playground.JavaProcess;
import io.flusstiering.playground.TieringJob;
import java.util.Locale;
import java.util.regex.Pattern;
import org.apache.fluss.metadata.TablePath;

/** The two tiering services, both on the Flink version that the stock one needs. */
enum Job {
  STOCK("Generate Tiering splits for table %s\\."),
  OURS("Round \\S+ of %s starts");

  /** Keeps Flink from taking a job that we freeze for dead. */
  static final String PATIENT_HEARTBEAT = "-Dheartbeat.timeout=3600000";

  private final String roundStart;

  Job(String roundStart) {
    this.roundStart = roundStart;
  }

  JavaProcess.Builder builder(FlussCluster cluster) {
    return this == OURS
        ? TieringJob.oursBuilder(cluster, ClassPath.FLINK_1, PATIENT_HEARTBEAT)
        : TieringJob.stockBuilder(cluster, PATIENT_HEARTBEAT);
  }

  /** What the job logs as a round of the table starts. */
  Pattern roundStart(TablePath table) {
    return Pattern.compile(roundStart.formatted(Pattern.quote(table.toString())));
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
