package io.flusstiering.cli;

import io.flusstiering.options.OptionValues;
import io.flusstiering.options.Options;
import io.flusstiering.round.TieringException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.flink.configuration.ConfigOption;

/**
 * A command line, taken apart.
 *
 * @param flink settings given as {@code -Dkey=value}
 */
record Arguments(
    Command command, boolean help, Map<String, String> options, Map<String, String> flink) {

  static final String FILE_FLAG = "config";

  /**
   * Flink's own flag parser is in different packages in 1.20 and 2.x, and knows no {@code
   * --key=value}.
   */
  static Arguments parse(String... words) {
    Deque<String> rest = new ArrayDeque<>(List.of(words));
    boolean named = !rest.isEmpty() && !rest.getFirst().startsWith("-");
    Command command = Commands.named(named ? rest.removeFirst() : "");
    if (words.length == 0 || rest.contains("--help") || rest.contains("-h")) {
      return new Arguments(command, true, Map.of(), Map.of());
    }
    Map<String, String> flags = new HashMap<>();
    Map<String, String> flink = new HashMap<>();
    String last = command.name();
    while (!rest.isEmpty()) {
      String word = rest.removeFirst();
      if (!word.startsWith("-")) {
        // The word is not shown, since it may be half of a password.
        throw TieringException.permanent(
            "A stray word follows '%s'. Quote values that hold spaces or *.".formatted(last));
      }
      if (word.equals("-D") && !rest.isEmpty()) {
        word += rest.removeFirst();
      }
      String[] pair = word.replaceFirst("^(-D|--?)", "").split("=", 2);
      boolean bare = pair.length == 1 && (rest.isEmpty() || rest.getFirst().matches("(--|-D).*"));
      last = canonicalize(command, pair[0]);
      // Only a switch can do without a value. For any other, an empty one gets its own message.
      String value =
          pair.length == 2 ? pair[1] : bare ? switchValue(command, last) : rest.removeFirst();
      if ((word.startsWith("-D") ? flink : flags).put(last, value) != null) {
        throw TieringException.permanent("Option '%s' is given twice.".formatted(last));
      }
    }
    String file = flags.remove(FILE_FLAG);
    Map<String, String> options = file == null ? new HashMap<>() : OptionsFile.read(file);
    options.putAll(flags);
    return new Arguments(command, false, options, flink);
  }

  /** Removes a command's own boolean {@code option} from {@code given}, and returns its value. */
  static boolean takeSwitch(Map<String, String> given, ConfigOption<Boolean> option) {
    String value = Objects.requireNonNullElse(given.remove(option.key()), "false").strip();
    if (!value.matches("(?i)true|false")) {
      throw TieringException.permanent(
          "Option '%s' cannot be '%s'. Give true or false.".formatted(option.key(), value));
    }
    return Boolean.parseBoolean(value);
  }

  private static String switchValue(Command command, String name) {
    boolean isSwitch =
        command.options().stream().anyMatch(o -> o.key().equals(name) && OptionValues.isSwitch(o));
    return isSwitch ? "true" : "";
  }

  /** A command's own flags are taken in any letter case, like the job's. */
  private static String canonicalize(Command command, String name) {
    return command.options().stream()
        .map(ConfigOption::key)
        .filter(key -> key.equalsIgnoreCase(name.strip().replace('_', '-')))
        .findFirst()
        .orElseGet(() -> Options.canonical(name));
  }
}
