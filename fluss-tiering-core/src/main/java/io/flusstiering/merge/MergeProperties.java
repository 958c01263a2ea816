package io.flusstiering.merge;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.flusstiering.lake.LakeException;
import io.flusstiering.lake.TableAddress;
import io.flusstiering.options.JobOptions;
import io.flusstiering.options.MergeOptions;
import io.flusstiering.options.PartialUpdateMode;
import java.net.URLDecoder;
import java.net.URLEncoder;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.util.TimeUtils;

/** The merge options that a lake table holds, each as {@code fluss-tiering.<option>}. */
public record MergeProperties(Map<String, String> table) {
  private static final String PREFIX = "fluss-tiering.";
  private static final String VERSION = PREFIX + "merge.version";
  private static final String CURRENT_VERSION = "1";
  private static final String FIRST_COLUMNS = PREFIX + "merge.first-columns";

  /** Whether every write of ours to the table must be merged. */
  public boolean isMerged() {
    return table.containsKey(VERSION)
        || MergeOptions.RULES.stream().anyMatch(option -> table.containsKey(nameOf(option)));
  }

  /** For a table that the service tiers. Fluss passes its properties on, some with a prefix. */
  public void checkNoneFor(TableAddress address) {
    Stream.concat(
            MergeOptions.RULES.stream().flatMap(option -> Stream.of(nameOf(option), option.key())),
            Stream.of(VERSION))
        .flatMap(name -> Stream.of(name, "fluss." + name))
        .filter(table::containsKey)
        .findFirst()
        .ifPresent(
            name -> {
              throw new LakeException(
                  ("The lake table %s has the merge property '%s', but a table that the service"
                          + " tiers must equal Fluss. Remove it, and merge into a mirror instead.")
                      .formatted(address, name));
            });
  }

  /** Whether the job has an option that only a merged table can follow. */
  public static boolean areGiven(JobOptions job) {
    return MergeOptions.RULES.stream().anyMatch(option -> job.find(option).isPresent());
  }

  /**
   * What must be stored for the table to be merged as the job asks.
   *
   * @throws LakeException if the table has other rules
   */
  public Map<String, String> missingFor(JobOptions job, List<String> columns) {
    Map<String, String> missing = new HashMap<>();
    for (ConfigOption<?> option : MergeOptions.RULES) {
      Optional<?> given = job.find(option);
      Optional<?> stored = find(option);
      if (given.isPresent() && stored.isEmpty()) {
        missing.put(nameOf(option), format(given.get()));
      } else if (given.isPresent() && !agree(option, given.get(), stored.orElseThrow())) {
        throw new LakeException(
            ("Option '%s' is '%s', but the lake table's writers merge with '%s'. Leave the option"
                    + " out, or change the table's property '%s'.")
                .formatted(
                    option.key(), format(given.get()), format(stored.get()), nameOf(option)));
      }
    }
    missing.put(VERSION, CURRENT_VERSION);
    if (job.find(MergeOptions.ORDERING_COLUMN).or(this::ordering).isPresent()) {
      missing.put(
          FIRST_COLUMNS,
          columns.stream()
              .map(column -> URLEncoder.encode(column, UTF_8))
              .collect(Collectors.joining(",")));
    }
    missing.keySet().removeAll(table.keySet());
    return missing;
  }

  public MergeProperties with(Map<String, String> more) {
    Map<String, String> all = new HashMap<>(table);
    all.putAll(more);
    return new MergeProperties(all);
  }

  <T> Optional<T> find(ConfigOption<T> option) {
    String version = table.getOrDefault(VERSION, CURRENT_VERSION);
    if (!version.equals(CURRENT_VERSION)) {
      throw new LakeException(
          "The lake table is merged in format %s. Upgrade fluss-tiering.".formatted(version));
    }
    String text = table.get(nameOf(option));
    if (text == null) {
      return Optional.empty();
    }
    String spelling =
        option.equals(MergeOptions.MODE) ? text.replace('-', '_').toUpperCase(Locale.ROOT) : text;
    try {
      return Configuration.fromMap(Map.of(option.key(), spelling.strip())).getOptional(option);
    } catch (IllegalArgumentException e) {
      throw new LakeException(
          "The lake table's property '%s' cannot be '%s'. Give it a value that option '%s' takes."
              .formatted(nameOf(option), text, option.key()),
          e);
    }
  }

  /** Whether the table had the column when it got its ordering column. */
  boolean hadFromTheStart(String column) {
    String first = table.get(FIRST_COLUMNS);
    return first == null
        || Stream.of(first.split(",")).anyMatch(n -> URLDecoder.decode(n, UTF_8).equals(column));
  }

  /** Whether the larger value of a column decides, and not the later arrival. */
  public boolean hasOrderingColumn() {
    return ordering().isPresent();
  }

  private Optional<String> ordering() {
    return find(MergeOptions.ORDERING_COLUMN);
  }

  private static String nameOf(ConfigOption<?> option) {
    return PREFIX + option.key();
  }

  private static String format(Object value) {
    return value instanceof Duration time
        ? TimeUtils.formatWithHighestUnit(time)
        : value.toString();
  }

  /** KEEP_VALUES is a part of every mode. */
  private static boolean agree(ConfigOption<?> option, Object given, Object stored) {
    boolean isColumn =
        option.equals(MergeOptions.ORDERING_COLUMN) || option.equals(MergeOptions.DELETE_COLUMN);
    return given.equals(stored)
        || given == PartialUpdateMode.KEEP_VALUES
        || (isColumn && given.toString().equalsIgnoreCase(stored.toString()));
  }
}
