package io.flusstiering.options;

import static org.apache.flink.configuration.ConfigOptions.key;

import io.flusstiering.round.TieringException;
import java.time.Duration;
import java.util.List;
import org.apache.flink.configuration.ConfigOption;

/** The options of keyed targets and partial updates. */
public final class MergeOptions {
  private MergeOptions() {}

  public static final ConfigOption<String> PRIMARY_KEY =
      text("primary-key", "The key columns of the target. By default the source's, if it has any.");

  public static final ConfigOption<String> ORDERING_COLUMN =
      text(
          "ordering-column",
          "The change with the larger value in this column wins. Without it, the later arrival.");

  public static final ConfigOption<String> DELETE_COLUMN =
      text("delete.column", "The column that marks a record as the delete of its key.");

  public static final ConfigOption<String> DELETE_VALUES =
      text(
          "delete.values",
          "The values of delete.column that mean a delete, as in d, D. For a boolean column, true"
              + " by default.");

  public static final ConfigOption<Duration> DELETE_RETENTION =
      key("delete.retention")
          .durationType()
          .defaultValue(Duration.ofDays(7))
          .withDescription(
              "With an ordering column: for how long after its commit a delete holds against older"
                  + " records.");

  public static final ConfigOption<PartialUpdateMode> MODE =
      key("partial-update.mode")
          .enumType(PartialUpdateMode.class)
          .noDefaultValue()
          .withDescription(
              "Which values keep the stored one: IGNORE_DEFAULTS, FILL_UNAVAILABLE or"
                  + " KEEP_VALUES.");

  public static final ConfigOption<String> UNAVAILABLE_VALUE =
      text(
          "partial-update.unavailable-value",
          "The marker of FILL_UNAVAILABLE, such as __debezium_unavailable_value.");

  /** The options that are stored with the lake table, and so bind all of its writers. */
  public static final List<ConfigOption<?>> RULES =
      List.of(
          ORDERING_COLUMN, DELETE_COLUMN, DELETE_VALUES, DELETE_RETENTION, MODE, UNAVAILABLE_VALUE);

  public static final List<ConfigOption<?>> ALL =
      List.of(
          PRIMARY_KEY,
          ORDERING_COLUMN,
          DELETE_COLUMN,
          DELETE_VALUES,
          DELETE_RETENTION,
          MODE,
          UNAVAILABLE_VALUE);

  /** How the rules go together is checked with the table, which may hold some of them already. */
  static void check(JobOptions options, boolean service) {
    for (ConfigOption<?> option : ALL) {
      if (service && options.find(option).isPresent()) {
        throw TieringException.permanent(
            ("Option '%s' is for mirrors and sinks: a table that the service tiers must equal"
                    + " Fluss. Add 'tables' to mirror into another table.")
                .formatted(option.key()));
      }
      if (options.find(option).filter(""::equals).isPresent()) {
        throw TieringException.permanent(
            "Option '%s' is empty. Give a value or leave it out.".formatted(option.key()));
      }
    }
  }

  private static ConfigOption<String> text(String key, String description) {
    return key(key).stringType().noDefaultValue().withDescription(description);
  }
}
