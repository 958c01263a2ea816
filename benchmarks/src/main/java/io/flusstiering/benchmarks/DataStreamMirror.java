package io.flusstiering.benchmarks;

import io.flusstiering.FlussTiering;
import io.flusstiering.playground.JobArguments;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/** A user's DataStream program that mirrors tables, or exports them again and again. */
final class DataStreamMirror {
  private DataStreamMirror() {}

  public static void main(String[] args) throws Exception {
    JobArguments arguments = JobArguments.parse(args);
    while (true) {
      StreamExecutionEnvironment env =
          StreamExecutionEnvironment.getExecutionEnvironment(
              Configuration.fromMap(arguments.flinkSettings()));
      FlussTiering.mirror(arguments.flag("tables"))
          .options(arguments.flags())
          .attachTo(env)
          .print();
      env.execute();
    }
  }
}
