package io.flusstiering.options;

import static io.flusstiering.options.CompletionOptions.ACTIONS;
import static io.flusstiering.options.CompletionOptions.AUTO_TAGS;
import static io.flusstiering.options.CompletionOptions.MODE;

import io.flusstiering.round.TieringException;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.util.TimeUtils;

/**
 * The {@link CompletionOptions} in force for one table, gathered from the job and from tables. An
 * empty value counts as none. Whatever is wrong throws a {@link TieringException} with its name.
 */
public record CompletionSettings(Map<String, String> values) {
  private static final Set<String> KEYS =
      CompletionOptions.ALL.stream().map(ConfigOption::key).collect(Collectors.toUnmodifiableSet());
  private static final List<String> KNOWN_ACTIONS =
      List.of("success-file", "http-report", "custom", "done-partition", "mark-event");
  private static final Duration LONGEST = Duration.ofDays(36_500);

  /** Later sources win. Keys of other matters are passed over. */
  public static CompletionSettings of(List<Map<String, String>> sources) {
    Map<String, String> values = new HashMap<>();
    for (Map<String, String> source : sources) {
      source.forEach(
          (key, value) -> {
            String name = spelling(key);
            if (KEYS.contains(name)) {
              values.put(name, value.strip());
            }
          });
    }
    return new CompletionSettings(values);
  }

  public CompletionSettings with(ConfigOption<?> option, String value) {
    return of(List.of(values, Map.of(option.key(), value)));
  }

  /** The value, or else the default. */
  public Optional<String> text(ConfigOption<?> option) {
    return Optional.ofNullable(values.get(option.key()))
        .filter(value -> !value.isEmpty())
        .or(() -> Optional.ofNullable(option.defaultValue()).map(Object::toString));
  }

  public Optional<Duration> duration(ConfigOption<String> option) {
    return text(option).map(text -> parseDuration(option.key(), text));
  }

  public Optional<ZoneId> zone(ConfigOption<String> option) {
    return parse(option, ZoneId::of, "a zone such as UTC or Europe/Berlin");
  }

  public boolean isSet(ConfigOption<Boolean> option) {
    return choice(option, "true", "false").equals("true");
  }

  public boolean marksPartitions() {
    return text(CompletionOptions.IDLE_TIME).isPresent() || isSet(CompletionOptions.AT_END);
  }

  public boolean marksByWatermark() {
    return choice(MODE, "process-time", "watermark").equals("watermark");
  }

  public Optional<DateTimeFormatter> formatter() {
    return parse(
        CompletionOptions.FORMATTER,
        pattern -> DateTimeFormatter.ofPattern(pattern, Locale.ENGLISH),
        "a pattern such as yyyy-MM-dd HH");
  }

  public List<String> actions() {
    List<String> actions =
        Lists.split(spelling(text(ACTIONS).orElseThrow())).stream().distinct().toList();
    if (actions.isEmpty() || !KNOWN_ACTIONS.containsAll(actions)) {
      throw unreadable(ACTIONS.key(), text(ACTIONS).orElseThrow(), "any of " + KNOWN_ACTIONS);
    }
    return actions;
  }

  /** A Paimon table may ask its other writers for tags of other kinds. */
  public boolean tagsByWatermark() {
    return choice(AUTO_TAGS, "none", "watermark", "process-time", "batch").equals("watermark");
  }

  public Duration tagPeriod() {
    String name = choice(CompletionOptions.TAG_PERIOD, "daily", "hourly", "two-hours");
    return duration(CompletionOptions.TAG_DURATION)
        .orElse(Duration.ofHours(name.equals("daily") ? 24 : name.equals("hourly") ? 1 : 2));
  }

  /** Makes the names that Paimon gives to its own automatic tags. */
  public DateTimeFormatter tagNames() {
    String style =
        choice(
            CompletionOptions.TAG_STYLE,
            "with-dashes",
            "without-dashes",
            "without-dashes-and-spaces");
    String pattern = tagPeriod().toDays() == 1 ? "uuuu-MM-dd" : "uuuu-MM-dd HH";
    if (text(CompletionOptions.TAG_DURATION).isPresent()) {
      pattern = "uuuuMMddHHmm";
    } else if (!style.equals("with-dashes") && tagPeriod().toHours() != 2) {
      pattern = pattern.replaceAll(style.endsWith("spaces") ? "[- ]" : "-", "");
    }
    return DateTimeFormatter.ofPattern(pattern, Locale.ROOT);
  }

  public int tagsKept() {
    return parse(CompletionOptions.TAGS_KEPT, Integer::valueOf, "a whole number")
        .orElse(Integer.MAX_VALUE);
  }

  /**
   * Checks the values, and that none lacks another that it needs.
   *
   * @param ofLake the lake table's own options, whose action may be meant for marks made by hand
   */
  public void check(Map<String, String> ofLake) {
    checkValues();
    boolean timed = text(CompletionOptions.IDLE_TIME).isPresent();
    needs(timed, CompletionOptions.IDLE_TIME, CompletionOptions.INTERVAL);
    if (!marksPartitions() && !values.containsKey(CompletionOptions.IDLE_TIME.key())) {
      needs(
          isGiven(CompletionOptions.INTERVAL),
          CompletionOptions.INTERVAL,
          CompletionOptions.IDLE_TIME);
      needs(isGiven(MODE), MODE, CompletionOptions.IDLE_TIME);
      needs(
          isGiven(ACTIONS) && !ofLake.containsKey(ACTIONS.key()),
          ACTIONS,
          CompletionOptions.IDLE_TIME);
    }
    needs(actions().contains("custom"), ACTIONS, CompletionOptions.CUSTOM_CLASS);
    needs(actions().contains("http-report"), ACTIONS, CompletionOptions.HTTP_URL);
  }

  /** Fails if the first option is in effect and the second is missing. */
  public void needs(boolean inEffect, ConfigOption<?> option, ConfigOption<?> other) {
    if (inEffect && text(other).isEmpty()) {
      throw TieringException.permanent(
          "Option '%s' is '%s', which needs '%s'. Set that too."
              .formatted(option.key(), text(option).orElse(""), other.key()));
    }
  }

  /** Flink reads a bare number as milliseconds, where many users mean seconds. */
  public static Duration parseDuration(String name, String text) {
    try {
      Duration duration = TimeUtils.parseDuration(text);
      if ((duration.isZero() || !text.strip().matches("\\d+"))
          && duration.compareTo(LONGEST) <= 0) {
        return duration;
      }
    } catch (IllegalArgumentException | ArithmeticException e) {
      throw unreadable(name, text, "a time with its unit, such as 30 s or 1 d");
    }
    throw unreadable(name, text, "a time of up to 100 years with its unit, such as 30 s or 1 d");
  }

  void checkValues() {
    Stream.of(
            CompletionOptions.DELAY,
            CompletionOptions.IDLE_TIMEOUT,
            CompletionOptions.IDLE_TIME,
            CompletionOptions.TAG_DELAY)
        .forEach(this::duration);
    for (ConfigOption<String> option :
        List.of(CompletionOptions.INTERVAL, CompletionOptions.TAG_RETENTION)) {
      require(option, duration(option).filter(Duration::isZero).isEmpty(), "a time above zero");
    }
    Stream.of(CompletionOptions.WATERMARK_ZONE, CompletionOptions.PARTITION_ZONE)
        .forEach(this::zone);
    Stream.of(CompletionOptions.AT_END, CompletionOptions.TAG_ALL).forEach(this::isSet);
    marksByWatermark();
    formatter();
    actions();
    tagsByWatermark();
    tagNames();
    long period = tagPeriod().toMillis();
    require(CompletionOptions.TAG_DURATION, period > 0 && period % 60_000 == 0, "whole minutes");
    require(CompletionOptions.TAGS_KEPT, tagsKept() > 0, "a number above zero");
    if (text(CompletionOptions.HTTP_URL)
        .filter(url -> !url.matches("(?i)https?://\\S+"))
        .isPresent()) {
      // The value is not shown, since it may hold a secret.
      throw TieringException.permanent(
          "Option '%s' is no http or https URL. Correct it."
              .formatted(CompletionOptions.HTTP_URL.key()));
    }
  }

  /** One of the allowed words, in the spelling that they have here. */
  String choice(ConfigOption<?> option, String... allowed) {
    String word = spelling(text(option).orElseThrow());
    require(option, List.of(allowed).contains(word), "one of " + List.of(allowed));
    return word;
  }

  private boolean isGiven(ConfigOption<?> option) {
    return !values.getOrDefault(option.key(), "").isEmpty();
  }

  private void require(ConfigOption<?> option, boolean right, String expected) {
    if (!right) {
      throw unreadable(option.key(), text(option).orElse(""), expected);
    }
  }

  private <T> Optional<T> parse(
      ConfigOption<?> option, Function<String, T> reader, String expected) {
    try {
      return text(option).map(reader);
    } catch (IllegalArgumentException | DateTimeException e) {
      throw unreadable(option.key(), text(option).orElse(""), expected);
    }
  }

  private static TieringException unreadable(String name, String value, String expected) {
    return TieringException.permanent(
        "Option '%s' cannot be '%s'. Give %s.".formatted(name, value, expected));
  }

  private static String spelling(String word) {
    return word.strip().toLowerCase(Locale.ROOT).replace('_', '-');
  }

  /** A URL among the values may hold a secret. */
  @Override
  public String toString() {
    return values.keySet().toString();
  }
}
