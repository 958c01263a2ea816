package io.flusstiering.options;

import static org.apache.flink.configuration.ConfigOptions.key;

import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.commons.text.StringEscapeUtils;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.MemorySize;
import org.apache.flink.configuration.description.HtmlFormatter;
import org.apache.flink.util.TimeUtils;

/** Every option, declared once. */
public final class Options {
  private Options() {}

  public static final String FLUSS_PREFIX = "fluss.";
  public static final String LAKE_PREFIX = "datalake.";
  public static final String TABLE_OPTION_PREFIX = "target.option.";

  public static final ConfigOption<String> BOOTSTRAP_SERVERS =
      text("fluss.bootstrap.servers", "Fluss servers as host:port, separated by commas. Required.");

  public static final ConfigOption<String> FORMAT =
      text("datalake.format", "The lake: paimon or iceberg. Required.");

  public static final ConfigOption<Duration> POLL_INTERVAL =
      key("fluss.tiering.poll.table.interval")
          .durationType()
          .defaultValue(Duration.ofSeconds(1))
          .withDescription("How often to ask Fluss for new tables. Over 30 s counts as 30 s.");

  public static final ConfigOption<String> TEMP_DIRECTORIES =
      text(
          "lake.tiering.io.tmp.dirs",
          "Local directories for key indexes and kv snapshots. By default, Flink's.");

  public static final ConfigOption<Long> ROUND_MAX_ROWS =
      key("round.max-rows")
          .longType()
          .defaultValue(20_000_000L)
          .withDescription(
              "A larger backlog is committed in steps of this many log records. An export ignores it.");

  public static final ConfigOption<Duration> STALL_TIMEOUT =
      key("round.stall-timeout")
          .durationType()
          .defaultValue(Duration.ofMinutes(1))
          .withDescription(
              "How long a step of a round may show no progress. It doubles with each failure in"
                  + " a row, up to 64 times.");

  public static final ConfigOption<MemorySize> READER_MEMORY =
      key("reader.memory")
          .memoryType()
          .noDefaultValue()
          .withDescription(
              "What the writers of one reader may hold in all. By default a third of a slot's"
                  + " share of the heap, up to 1 GB.");

  public static final ConfigOption<String> TABLES =
      text("tables", "The tables to mirror, as in shop.orders, logs.*. Without it, the service.");

  public static final ConfigOption<String> PATH =
      text(
          "path",
          "The directory of the target table, in place of a catalog. Needs exactly one table.");

  public static final ConfigOption<Boolean> BOUNDED =
      key("bounded")
          .booleanType()
          .defaultValue(false)
          .withDescription("Export: stop at the offsets seen at the start, and commit once.");

  public static final ConfigOption<SaveMode> SAVE_MODE =
      key("save-mode")
          .enumType(SaveMode.class)
          .defaultValue(SaveMode.APPEND)
          .withDescription(
              "What an export or a bounded sink does if its target exists: append, overwrite, overwrite-partitions, error-if-exists or ignore.");

  public static final ConfigOption<SchemaEvolution> SCHEMA_EVOLUTION =
      key("schema-evolution")
          .enumType(SchemaEvolution.class)
          .noDefaultValue()
          .withDescription(
              "How an existing target follows the source's columns: add-columns, widen (adds too) or none. By default add-columns for a mirror, and none for the sink.");

  public static final ConfigOption<Duration> SINK_STATE_RETENTION =
      key("sink.state-retention")
          .durationType()
          .noDefaultValue()
          .withDescription(
              "The age of the oldest checkpoint or savepoint of this sink that may be restored. Older uncommitted files are removed. By default any age.");

  public static final ConfigOption<String> STARTUP =
      key("startup")
          .stringType()
          .defaultValue("earliest")
          .withDescription(
              "Where to start a table that its target has had nothing from: earliest, latest, a time with"
                  + " its zone (2027-01-31T08:00:00Z), or milliseconds since 1970.");

  public static final ConfigOption<Duration> FRESHNESS =
      key("freshness")
          .durationType()
          .noDefaultValue()
          .withDescription(
              "The time from a write to its showing in the lake. By default the table's"
                  + " table.datalake.freshness.");

  public static final ConfigOption<String> TARGET_DATABASE =
      text("target.database", "The database of the targets. By default the source's.");

  public static final ConfigOption<String> TARGET_TABLE =
      text("target.table", "The name of the target. By default the source's.");

  public static final ConfigOption<String> COLUMNS =
      text(
          "columns",
          "The columns to take, with the primary key. By default all, also those added later.");

  public static final ConfigOption<String> PARTITION_BY =
      text(
          "partition-by",
          "The partitioning of a new target: columns or, on Iceberg, transforms such as day(ts)."
              + " By default the source's; empty for none.");

  /** The options that mean something only together with {@link #TABLES}. */
  public static final List<ConfigOption<?>> MIRROR =
      List.of(
          TABLES,
          PATH,
          BOUNDED,
          SAVE_MODE,
          SCHEMA_EVOLUTION,
          STARTUP,
          FRESHNESS,
          TARGET_DATABASE,
          TARGET_TABLE,
          COLUMNS,
          PARTITION_BY);

  static final List<ConfigOption<?>> SINK = List.of(SINK_STATE_RETENTION);

  static final List<ConfigOption<?>> GENERAL =
      List.of(
          BOOTSTRAP_SERVERS,
          FORMAT,
          ROUND_MAX_ROWS,
          STALL_TIMEOUT,
          READER_MEMORY,
          POLL_INTERVAL,
          TEMP_DIRECTORIES);

  public static final List<ConfigOption<?>> ALL =
      Stream.of(GENERAL, MIRROR, SINK, MergeOptions.ALL, CompletionOptions.ALL, UpkeepOptions.ALL)
          .flatMap(List::stream)
          .toList();

  /** The option's meaning as plain text. */
  public static String description(ConfigOption<?> option) {
    return StringEscapeUtils.unescapeHtml4(new HtmlFormatter().format(option.description()));
  }

  /** The default as a user would type it. */
  public static Optional<String> shownDefault(ConfigOption<?> option) {
    return Optional.ofNullable(option.defaultValue())
        .map(
            value ->
                value instanceof Duration time
                    ? TimeUtils.formatWithHighestUnit(time)
                    : value.toString());
  }

  /** Our own names are taken in any letter case. Those that we pass on stay as they are. */
  public static String canonical(String key) {
    String spelling = key.strip().toLowerCase(Locale.ROOT).replace('_', '-');
    return ALL.stream().anyMatch(option -> option.key().equals(spelling)) ? spelling : key.strip();
  }

  private static ConfigOption<String> text(String key, String description) {
    return key(key).stringType().noDefaultValue().withDescription(description);
  }
}
