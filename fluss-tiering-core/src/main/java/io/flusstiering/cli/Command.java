package io.flusstiering.cli;

import io.flusstiering.round.TieringException;
import java.util.List;
import java.util.Map;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.Configuration;

/** One thing that the command line can do. */
interface Command {
  /** The first word of the command line, or empty for the service. */
  String name();

  /** A few words for {@code --help}. */
  String summary();

  /** What {@code --help} lists. The boolean ones may be given without a value. */
  List<ConfigOption<?>> options();

  /**
   * Checks the options without reaching out to anything.
   *
   * @param flink settings given as {@code -Dkey=value}
   * @throws TieringException naming the first option that is wrong
   */
  Execution prepare(Map<String, String> options, Configuration flink);

  /** A command whose options are right. */
  @FunctionalInterface
  interface Execution {
    /** Fails with a {@link TieringException} to end with its message and exit status 1. */
    void run() throws Exception;
  }
}
