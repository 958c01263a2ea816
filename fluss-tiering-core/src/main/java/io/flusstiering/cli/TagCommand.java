package io.flusstiering.cli;

import static org.apache.flink.configuration.ConfigOptions.key;

import io.flusstiering.CreatedTag;
import io.flusstiering.Tags;
import io.flusstiering.options.CompletionSettings;
import io.flusstiering.options.Options;
import io.flusstiering.round.TieringException;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.format.ResolverStyle;
import java.time.temporal.ChronoField;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.Configuration;

/** Tags a lake table as of an event time. */
final class TagCommand implements Command {
  private static final ConfigOption<String> TABLE =
      text("table", "The lake table: database.table, or its directory. Required.");
  private static final ConfigOption<String> TAG = text("tag", "The new tag's name. Required.");
  private static final ConfigOption<String> WATERMARK =
      text(
          "watermark",
          "Milliseconds, or an ISO time, which is in UTC unless it has a zone. Required.");
  private static final ConfigOption<String> RETAINED =
      text("time-retained", "How long to keep the tag. By default for ever.");

  /** ISO 8601, and the forms in which SQL clients and the date command print it. */
  private static final DateTimeFormatter TIMES =
      new DateTimeFormatterBuilder()
          .parseCaseInsensitive()
          .append(DateTimeFormatter.ISO_LOCAL_DATE)
          .appendPattern("['T'][ ]")
          .appendOptional(DateTimeFormatter.ISO_LOCAL_TIME)
          .appendPattern("[ ][XXX][X]['['VV']'][VV]")
          .parseDefaulting(ChronoField.HOUR_OF_DAY, 0)
          .toFormatter(Locale.ROOT)
          .withResolverStyle(ResolverStyle.STRICT)
          .withZone(ZoneOffset.UTC);

  @Override
  public String name() {
    return "tag";
  }

  @Override
  public String summary() {
    return "Tags the first snapshot of a lake table whose watermark reaches a time.";
  }

  @Override
  public List<ConfigOption<?>> options() {
    return List.of(Options.FORMAT, TABLE, TAG, WATERMARK, RETAINED);
  }

  @Override
  public Execution prepare(Map<String, String> given, Configuration flink) {
    Map<String, String> lake = new HashMap<>();
    Map<String, String> own = new HashMap<>();
    given.forEach(
        (key, value) -> {
          String name = key.toLowerCase(Locale.ROOT).replace('_', '-');
          if (name.startsWith(Options.LAKE_PREFIX)) {
            lake.put(key, value);
          } else if (options().stream().anyMatch(option -> option.key().equals(name))) {
            own.put(name, value.strip());
          } else if (!name.startsWith(Options.FLUSS_PREFIX)) {
            // Fluss's options pass, so that the service's flags can be used as they are.
            throw TieringException.permanent(
                "Option '%s' is not for this command. It takes %s."
                    .formatted(key, options().stream().map(ConfigOption::key).toList()));
          }
        });
    String table = required(own, TABLE);
    String tag = required(own, TAG);
    long watermark = parseWatermark(required(own, WATERMARK));
    Duration retained =
        Optional.ofNullable(own.get(RETAINED.key()))
            .map(text -> CompletionSettings.parseDuration(RETAINED.key(), text))
            .orElse(null);
    Tags tags = Tags.withOptions(lake);
    return () -> {
      CreatedTag made = tags.createFromWatermark(table, tag, watermark, retained);
      System.out.printf(
          Locale.ROOT,
          "Tag %s is snapshot %d, committed at %s, with watermark %d (%s).%n",
          made.name(),
          made.snapshotId(),
          made.commitTime(),
          made.watermark(),
          Instant.ofEpochMilli(made.watermark()));
    };
  }

  static long parseWatermark(String text) {
    try {
      if (text.matches("-?\\d+")) {
        return Long.parseLong(text);
      }
      return TIMES.parse(text, Instant::from).toEpochMilli();
    } catch (DateTimeException | NumberFormatException | ArithmeticException e) {
      throw TieringException.permanent(
          "Option 'watermark' cannot be '%s'. Give milliseconds, or a time such as 2026-03-29T00:00:00+01:00."
              .formatted(text));
    }
  }

  private static String required(Map<String, String> own, ConfigOption<String> option) {
    String value = own.getOrDefault(option.key(), "");
    if (value.isEmpty()) {
      throw TieringException.permanent(
          "Option '%s' is missing. %s".formatted(option.key(), Options.description(option)));
    }
    return value;
  }

  private static ConfigOption<String> text(String name, String description) {
    return key(name).stringType().noDefaultValue().withDescription(description);
  }
}
