package io.flusstiering.options;

import static org.apache.flink.configuration.ConfigOptions.key;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.flink.configuration.ConfigOption;

/**
 * The options of watermarks, partition mark-done and tags. Tables can hold them too, so {@link
 * CompletionSettings} reads them from text.
 */
public final class CompletionOptions {
  private CompletionOptions() {}

  public static final ConfigOption<String> COLUMN =
      text(
          "watermark.column",
          "The event-time column: a timestamp, a date, or BIGINT milliseconds.");
  public static final ConfigOption<String> DELAY =
      text("watermark.delay", "0 s", "How far out of order the rows of one bucket may come.");
  public static final ConfigOption<String> IDLE_TIMEOUT =
      text(
          "watermark.idle-timeout",
          "1 min",
          "A bucket without a write for this long no longer holds the watermark back.");
  public static final ConfigOption<String> WATERMARK_ZONE =
      text(
          "sink.watermark-time-zone",
          "UTC",
          "The zone of the hours and days that a watermark completes.");
  public static final ConfigOption<String> IDLE_TIME =
      text(
          "partition.idle-time-to-done",
          "Mark a partition done this long after its end and its last write.");
  public static final ConfigOption<String> INTERVAL =
      text("partition.time-interval", "The time that one partition covers, such as 1 h or 1 d.");
  public static final ConfigOption<String> MODE =
      text(
          "partition.mark-done-action.mode",
          "process-time",
          "What tells the time for marks: process-time or watermark.");
  public static final ConfigOption<Boolean> AT_END =
      key("partition.end-input-to-done")
          .booleanType()
          .defaultValue(false)
          .withDescription(
              "Mark the written partitions done when an export or a sink's input ends.");
  public static final ConfigOption<String> PATTERN =
      text(
          "partition.timestamp-pattern",
          "Makes a time of a partition's values, as in $dt $hr:00:00. By default the first value.");
  public static final ConfigOption<String> FORMATTER =
      text(
          "partition.timestamp-formatter",
          "How to read that time, as in dd.MM.yyyy. By default from the year down, with or without separators.");
  public static final ConfigOption<String> PARTITION_ZONE =
      text(
          "partition.time-zone",
          "The zone of partitions' times. By default that of Fluss's automatic partitions, or else the JVM's or, by watermark, sink.watermark-time-zone.");
  public static final ConfigOption<String> ACTIONS =
      text(
          "partition.mark-done-action",
          "success-file",
          "How to mark: any of success-file, http-report and custom, and on Paimon done-partition and mark-event.");
  public static final ConfigOption<String> CUSTOM_CLASS =
      text("partition.mark-done-action.custom.class", "The class of the custom action.");
  public static final ConfigOption<String> HTTP_URL =
      text("partition.mark-done-action.http.url", "Where http-report posts.");
  public static final ConfigOption<String> HTTP_PARAMS =
      text("partition.mark-done-action.http.params", "A text that http-report sends along.");
  public static final ConfigOption<String> AUTO_TAGS =
      text(
          "tag.automatic-creation",
          "none",
          "With watermark, tag each period that the watermark completes.");
  public static final ConfigOption<String> TAG_PERIOD =
      text(
          "tag.creation-period",
          "daily",
          "The period of automatic tags: daily, hourly or two-hours.");
  public static final ConfigOption<String> TAG_DURATION =
      text("tag.creation-period-duration", "Another period, in whole minutes.");
  public static final ConfigOption<String> TAG_DELAY =
      text("tag.creation-delay", "0 s", "How far past a period's end the watermark must be.");
  public static final ConfigOption<String> TAG_STYLE =
      text(
          "tag.period-formatter",
          "with-dashes",
          "The names of tags: with-dashes, without-dashes or without-dashes-and-spaces.");
  public static final ConfigOption<Boolean> TAG_ALL =
      key("tag.automatic-completion")
          .booleanType()
          .defaultValue(false)
          .withDescription("If a commit completes several periods, tag all and not only the last.");
  public static final ConfigOption<String> TAGS_KEPT =
      text("tag.num-retained-max", "How many automatic tags to keep. By default all.");
  public static final ConfigOption<String> TAG_RETENTION =
      text("tag.default-time-retained", "How long to keep an automatic tag. By default for ever.");

  /** The options that make a watermark of a Fluss table's rows. A sink is given Flink's. */
  public static final List<ConfigOption<?>> OF_FLUSS = List.of(COLUMN, DELAY, IDLE_TIMEOUT);

  public static final List<ConfigOption<?>> ALL =
      Stream.<List<ConfigOption<?>>>of(
              OF_FLUSS,
              List.of(
                  WATERMARK_ZONE,
                  IDLE_TIME,
                  INTERVAL,
                  MODE,
                  AT_END,
                  PATTERN,
                  FORMATTER,
                  PARTITION_ZONE,
                  ACTIONS,
                  CUSTOM_CLASS,
                  HTTP_URL,
                  HTTP_PARAMS),
              List.of(
                  AUTO_TAGS,
                  TAG_PERIOD,
                  TAG_DURATION,
                  TAG_DELAY,
                  TAG_STYLE,
                  TAG_ALL,
                  TAGS_KEPT,
                  TAG_RETENTION))
          .flatMap(List::stream)
          .toList();

  /** Those that the job was given. */
  public static Map<String, String> givenTo(JobOptions options) {
    Map<String, String> given = new HashMap<>();
    for (ConfigOption<?> option : ALL) {
      options.find(option).ifPresent(value -> given.put(option.key(), value.toString()));
    }
    return given;
  }

  /** Checks each value alone. Whether they go together shows with a table's own settings. */
  static void check(JobOptions options) {
    CompletionSettings given = CompletionSettings.of(List.of(givenTo(options)));
    given.choice(AUTO_TAGS, "none", "watermark");
    given.checkValues();
  }

  private static ConfigOption<String> text(String key, String description) {
    return key(key).stringType().noDefaultValue().withDescription(description);
  }

  private static ConfigOption<String> text(String key, String fallback, String description) {
    return key(key).stringType().defaultValue(fallback).withDescription(description);
  }
}
