package io.flusstiering.cli;

import io.flusstiering.options.Options;
import org.apache.commons.text.WordUtils;
import org.apache.flink.configuration.ConfigOption;

/** The text of {@code --help}, made from the declarations of commands and options. */
final class Help {
  private Help() {}

  static String text(Command command) {
    StringBuilder text =
        new StringBuilder("Moves Apache Fluss tables into Apache Paimon or Apache Iceberg.\n\n");
    for (Command any : Commands.ALL) {
      add(text, ("flink run <bundle jar> " + any.name()).strip() + " <flags>", any.summary());
    }
    text.append("\nFlags of ")
        .append(command.name().isEmpty() ? "the service" : command.name())
        .append(". Each command has its own --help.\n\n");
    for (ConfigOption<?> option : command.options()) {
      String fallback = Options.shownDefault(option).map(value -> " [" + value + "]").orElse("");
      add(text, "--" + option.key(), Options.description(option) + fallback);
    }
    add(text, "--datalake.<format>.*", "The catalog's options, such as warehouse.");
    if (command.options().contains(Options.BOOTSTRAP_SERVERS)) {
      add(text, "--fluss.client.*", "The Fluss client's options.");
    }
    if (command.equals(JobCommand.MIRROR)) {
      add(text, "--" + Options.TABLE_OPTION_PREFIX + "*", "The lake's options for a new target.");
    }
    add(text, "--" + Arguments.FILE_FLAG, "A YAML file of options. Flags win over it.");
    if (command instanceof JobCommand) {
      add(text, "-D<key>=<value>", "A Flink setting, such as parallelism.default.");
    }
    return text.append("\nExit status: 0 done or submitted, 1 failed, 2 wrong options.").toString();
  }

  private static void add(StringBuilder text, String flag, String description) {
    text.append("  ").append(flag).append("\n      ");
    text.append(WordUtils.wrap(description, 90, "\n      ", false)).append('\n');
  }
}
