package io.flusstiering.playground;

import java.util.Map;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.fluss.config.Configuration;

/** Runs Fluss's own tiering job. Its entry point takes no Flink settings, so this stands in. */
final class StockJob {
  private StockJob() {}

  public static void main(String[] args) throws Exception {
    JobArguments arguments = JobArguments.parse(args);
    Map<String, String> settings = arguments.flinkSettings();
    // The stock committer keeps no state, so every failure must restart the whole job.
    settings.put("jobmanager.execution.failover-strategy", "full");
    settings.putIfAbsent("restart-strategy.type", "exponential-delay");
    StreamExecutionEnvironment env =
        StreamExecutionEnvironment.getExecutionEnvironment(
            org.apache.flink.configuration.Configuration.fromMap(settings));

    // By reflection, since this serves two Fluss versions and Maven cannot read the newer POM.
    Class<?> type = Class.forName("org.apache.fluss.flink.tiering.LakeTieringJobBuilder");
    Object builder =
        type.getMethod(
                "newBuilder",
                StreamExecutionEnvironment.class,
                Configuration.class,
                Configuration.class,
                Configuration.class,
                String.class)
            .invoke(
                null,
                env,
                Configuration.fromMap(arguments.under("fluss.")),
                Configuration.fromMap(arguments.lakeOptions()),
                new Configuration(),
                arguments.lake());
    ((JobClient) type.getMethod("build").invoke(builder)).getJobExecutionResult().get();
  }
}
