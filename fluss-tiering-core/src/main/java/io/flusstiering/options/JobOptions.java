package io.flusstiering.options;

import io.flusstiering.round.TieringException;
import java.io.Serializable;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.flink.configuration.ConfigOption;

/** The checked options of one job. */
public final class JobOptions implements Serializable {
  private static final long serialVersionUID = 1L;

  private static final Pattern SECRET_KEY =
      Pattern.compile(
          "(?i).*(password|secret|token|credential|jaas|authorization|(access|account|api).?key).*");

  /** A password in the user part or the query of a URL. */
  private static final Pattern SECRET_IN_URL =
      Pattern.compile(
          "(?i)(://[^/\\s:@]+:)[^/\\s@]+(?=@)|([?&;](?:password|pwd|token|sig)=)[^&;\\s]+");

  private final TreeMap<String, String> values = new TreeMap<>();
  private final boolean sink;

  /**
   * Checks the options without reaching out to anything.
   *
   * @throws TieringException naming the first option that is wrong
   */
  public JobOptions(Map<String, String> given) {
    this(given, false);
  }

  /** The same for the sink, which takes its rows from Flink and not from Fluss. */
  public static JobOptions ofSink(Map<String, String> given) {
    return new JobOptions(given, true);
  }

  /**
   * For {@code status}, which takes the options of any job. Only a sink names a target without
   * {@code tables}.
   */
  public static JobOptions ofAnyJob(Map<String, String> given) {
    List<String> keys = given.keySet().stream().map(Options::canonical).toList();
    return new JobOptions(
        given,
        !keys.contains(Options.TABLES.key())
            && !keys.contains(Options.BOOTSTRAP_SERVERS.key())
            && (keys.contains(Options.PATH.key()) || keys.contains(Options.TARGET_TABLE.key())));
  }

  /** The options that name a lake, given its catalog's options without their prefix. */
  public static Map<String, String> naming(String format, Map<String, String> catalogOptions) {
    String prefix = Options.LAKE_PREFIX + format.strip().toLowerCase(Locale.ROOT) + ".";
    Map<String, String> options = new TreeMap<>(Map.of(Options.FORMAT.key(), format));
    catalogOptions.forEach((key, value) -> options.put(prefix + key, value));
    return options;
  }

  private JobOptions(Map<String, String> given, boolean sink) {
    this.sink = sink;
    given.forEach(
        (key, value) -> {
          String name = Options.canonical(key);
          // Spaces around a secret may be a part of it.
          if (values.put(name, SECRET_KEY.matcher(name).matches() ? value : value.strip())
              != null) {
            throw TieringException.permanent("Option '%s' is given twice.".formatted(name));
          }
        });
    OptionChecks.check(this, values.keySet());
  }

  public <T> T get(ConfigOption<T> option) {
    return find(option).orElseGet(option::defaultValue);
  }

  /** The value if the user gave one. */
  public <T> Optional<T> find(ConfigOption<T> option) {
    return Optional.ofNullable(values.get(option.key()))
        .map(value -> OptionValues.parse(option, value));
  }

  public Optional<List<String>> findList(ConfigOption<String> option) {
    return find(option).map(Lists::split);
  }

  public String format() {
    return get(Options.FORMAT).toLowerCase(Locale.ROOT);
  }

  public boolean isService() {
    return !sink && !values.containsKey(Options.TABLES.key());
  }

  public boolean isSink() {
    return sink;
  }

  public boolean isExport() {
    return get(Options.BOUNDED);
  }

  /** A column that only a sink has is more often a typing error than a new column. */
  public SchemaEvolution getSchemaEvolution() {
    return find(Options.SCHEMA_EVOLUTION)
        .orElse(sink ? SchemaEvolution.NONE : SchemaEvolution.ADD_COLUMNS);
  }

  public List<TablePattern> tables() {
    return find(Options.TABLES).map(TablePattern::parseAll).orElse(List.of());
  }

  public Startup startup() {
    return Startup.parse(get(Options.STARTUP));
  }

  /** The keys that the user gave of options that only a mirror takes, except {@code tables}. */
  public List<String> listMirrorOptions() {
    return Stream.concat(Options.MIRROR.stream(), MergeOptions.ALL.stream())
        .map(ConfigOption::key)
        .filter(key -> values.containsKey(key) && !key.equals(Options.TABLES.key()))
        .toList();
  }

  public Map<String, String> flussOptions() {
    return under(Options.FLUSS_PREFIX);
  }

  public Map<String, String> lakeOptions() {
    return under(Options.LAKE_PREFIX + format() + ".");
  }

  public Map<String, String> tableOptions() {
    return under(Options.TABLE_OPTION_PREFIX);
  }

  /** The text without any secret that these options hold. */
  public String redact(String text) {
    String safe = SECRET_IN_URL.matcher(text).replaceAll(JobOptions::hidden);
    for (Map.Entry<String, String> option : values.entrySet()) {
      if (SECRET_KEY.matcher(option.getKey()).matches() && option.getValue().length() > 2) {
        safe = safe.replace(option.getValue(), "******");
      }
    }
    return safe;
  }

  private static String hidden(MatchResult secret) {
    return Matcher.quoteReplacement(secret.group(secret.group(1) != null ? 1 : 2)) + "******";
  }

  private Map<String, String> under(String prefix) {
    Map<String, String> found = new TreeMap<>();
    values.forEach(
        (key, value) -> {
          if (key.startsWith(prefix)) {
            found.put(key.substring(prefix.length()), value);
          }
        });
    return found;
  }
}
