package io.flusstiering.cli;

import io.flusstiering.isolation.Engines;
import io.flusstiering.options.JobOptions;
import io.flusstiering.options.Options;
import io.flusstiering.round.Engine;
import java.util.List;
import org.apache.flink.configuration.ConfigOption;

/** What the commands share that run without a job. */
final class Inspections {
  private Inspections() {}

  /** Those of a job's options that say where its tables are. The others are taken and ignored. */
  static final List<ConfigOption<?>> OPTIONS =
      List.of(
          Options.BOOTSTRAP_SERVERS,
          Options.FORMAT,
          Options.TABLES,
          Options.PATH,
          Options.TARGET_DATABASE,
          Options.TARGET_TABLE,
          Options.COLUMNS,
          Options.STARTUP,
          Options.TEMP_DIRECTORIES);

  static Engine connect(JobOptions options) {
    Preflight.knock(options);
    return Engines.outsideJob(options);
  }
}
