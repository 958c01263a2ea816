package io.flusstiering.options;

import io.flusstiering.round.TieringException;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.commons.text.similarity.LevenshteinDistance;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.MemorySize;

/** What makes a set of options wrong, and how to say so. */
final class OptionChecks {
  private OptionChecks() {}

  private static final List<ConfigOption<Duration>> ABOVE_ZERO =
      List.of(
          Options.POLL_INTERVAL,
          Options.STALL_TIMEOUT,
          Options.FRESHNESS,
          Options.SINK_STATE_RETENTION);

  /** The families of Fluss's client options. Any other key under the prefix is a typing error. */
  private static final List<String> FLUSS_FAMILIES =
      Stream.of("client.", "netty.", "metrics.", "config.")
          .map(family -> Options.FLUSS_PREFIX + family)
          .toList();

  /** What only a job that reads from Fluss can make use of. */
  private static final List<ConfigOption<?>> OF_FLUSS =
      List.of(
          Options.TABLES,
          Options.BOUNDED,
          Options.STARTUP,
          Options.FRESHNESS,
          Options.COLUMNS,
          Options.ROUND_MAX_ROWS,
          Options.STALL_TIMEOUT);

  private static final MemorySize LEAST_MEMORY = MemorySize.ofMebiBytes(1);

  static void check(JobOptions options, Set<String> keys) {
    String format = options.find(Options.FORMAT).orElse("").isEmpty() ? "" : options.format() + ".";
    keys.forEach(key -> checkKnown(key, Options.LAKE_PREFIX + format));
    Options.ALL.forEach(options::get);
    if (!options.isSink()) {
      require(options, Options.BOOTSTRAP_SERVERS, "the host:port of a Fluss server");
    }
    require(options, Options.FORMAT, "paimon or iceberg");
    for (ConfigOption<Duration> option : ABOVE_ZERO) {
      refuseIf(
          options.find(option).filter(Duration::isZero).isPresent(),
          "Option '" + option.key() + "' must be above zero.");
    }
    refuseIf(
        options.get(Options.ROUND_MAX_ROWS) < 1, "Option 'round.max-rows' must be above zero.");
    refuseIf(
        options.find(Options.READER_MEMORY).orElse(LEAST_MEMORY).compareTo(LEAST_MEMORY) < 0,
        "Option 'reader.memory' must be at least 1 mb.");
    refuseIf(
        !options.isSink() && options.find(Options.SINK_STATE_RETENTION).isPresent(),
        "Option 'sink.state-retention' is for the sink. Leave it out.");
    MergeOptions.check(options, options.isService());
    CompletionOptions.check(options);
    if (options.isService()) {
      keys.forEach(OptionChecks::checkServiceTakes);
    } else if (options.isSink()) {
      keys.forEach(OptionChecks::checkSinkTakes);
      checkSink(options);
    } else {
      checkMirror(options);
    }
  }

  private static void checkKnown(String key, String lakePrefix) {
    if (names().anyMatch(key::equals)
        || key.startsWith(Options.TABLE_OPTION_PREFIX)
        || FLUSS_FAMILIES.stream().anyMatch(key::startsWith)) {
      return;
    }
    // A lake's options have a third part, and so cannot be a misspelt 'datalake.format'.
    String[] parts = key.split("\\.", 3);
    boolean ofSomeLake = key.startsWith(Options.LAKE_PREFIX) && parts.length == 3;
    if (ofSomeLake) {
      refuseIf(
          !key.startsWith(lakePrefix),
          "Option '%s' does not go with this 'datalake.format'. Correct that, or write '%s'."
              .formatted(key, lakePrefix + parts[2]));
      return;
    }
    String nearest =
        Stream.concat(names(), Stream.of(lakePrefix + "warehouse"))
            .min(Comparator.comparing(name -> distance(key, name)))
            .orElseThrow();
    throw TieringException.permanent(
        "Unknown option '%s'. Did you mean '%s'?".formatted(key, nearest));
  }

  /** A name typed without its prefix is near, however long the prefix. */
  private static int distance(String typed, String known) {
    return known.endsWith("." + typed)
        ? 1
        : LevenshteinDistance.getDefaultInstance().apply(typed, known);
  }

  private static void checkServiceTakes(String key) {
    refuseIf(
        key.startsWith(Options.TABLE_OPTION_PREFIX)
            || Options.MIRROR.stream().anyMatch(option -> option.key().equals(key)),
        "Option '" + key + "' is for mirrors. Add 'tables', or leave it out to run the service.");
  }

  private static void checkSinkTakes(String key) {
    refuseIf(
        key.startsWith(Options.FLUSS_PREFIX)
            || Stream.concat(OF_FLUSS.stream(), CompletionOptions.OF_FLUSS.stream())
                .anyMatch(option -> option.key().equals(key)),
        "Option '" + key + "' is for jobs that read from Fluss, not for the sink. Leave it out.");
  }

  private static void checkSink(JobOptions options) {
    checkTarget(options);
    if (options.find(Options.PATH).isEmpty()) {
      require(options, Options.TARGET_TABLE, "the lake table's name, or give 'path'");
      require(options, Options.TARGET_DATABASE, "the lake table's database, or give 'path'");
    }
  }

  private static void checkMirror(JobOptions options) {
    List<TablePattern> tables = options.tables();
    options.startup();
    checkTarget(options);
    for (ConfigOption<String> option : List.of(Options.PATH, Options.TARGET_TABLE)) {
      refuseIf(
          options.find(option).isPresent() && (tables.size() > 1 || !tables.get(0).isOneTable()),
          "Option '" + option.key() + "' names one table, so 'tables' must name exactly one.");
    }
    refuseIf(
        options.get(Options.SAVE_MODE) != SaveMode.APPEND && !options.isExport(),
        "Option 'save-mode' is for exports. Set 'bounded' to true, or leave it out.");
  }

  private static void checkTarget(JobOptions options) {
    for (ConfigOption<String> option :
        List.of(Options.PATH, Options.TARGET_TABLE, Options.TARGET_DATABASE, Options.COLUMNS)) {
      refuseIf(
          options.find(option).filter(String::isEmpty).isPresent(),
          "Option '" + option.key() + "' is empty. Give a value or leave it out.");
    }
    refuseIf(
        options.find(Options.PATH).isPresent()
            && (options.find(Options.TARGET_TABLE).isPresent()
                || options.find(Options.TARGET_DATABASE).isPresent()),
        "Option 'path' takes the place of 'target.database' and 'target.table'. Give only one.");
  }

  private static void require(JobOptions options, ConfigOption<String> option, String what) {
    refuseIf(
        options.find(option).orElse("").isEmpty(),
        "Option '%s' is missing. Set it to %s.".formatted(option.key(), what));
  }

  private static void refuseIf(boolean wrong, String message) {
    if (wrong) {
      throw TieringException.permanent(message);
    }
  }

  private static Stream<String> names() {
    return Options.ALL.stream().map(ConfigOption::key);
  }
}
