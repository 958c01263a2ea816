package io.flusstiering.cli;

import io.flusstiering.options.JobOptions;
import io.flusstiering.options.Options;
import io.flusstiering.round.TieringException;
import java.util.List;
import java.util.Map;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.Configuration;

/** Submits a tiering job. */
record JobCommand(String name, String summary) implements Command {
  static final JobCommand SERVICE =
      new JobCommand("", "The service, in place of the stock tiering job.");
  static final JobCommand MIRROR =
      new JobCommand("mirror", "Mirrors or exports chosen tables into any lake.");

  @Override
  public List<ConfigOption<?>> options() {
    return Options.ALL.stream()
        .filter(option -> equals(MIRROR) || !Options.MIRROR.contains(option))
        .toList();
  }

  @Override
  public Execution prepare(Map<String, String> given, Configuration flink) {
    JobOptions options = new JobOptions(given);
    if (equals(SERVICE) != options.isService()) {
      throw TieringException.permanent(
          options.isService()
              ? "Option 'tables' is missing. Name the tables to mirror, as in shop.orders."
              : "Option 'tables' is for mirrors. Put the word 'mirror' first.");
    }
    return () -> {
      Preflight.check(options);
      Launcher.run(options, flink);
    };
  }
}
