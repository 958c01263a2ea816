package io.flusstiering.playground;

import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;

/** What {@link TieringJob#arguments} gives a job: {@code --flag value} and {@code -Dkey=value}. */
public record JobArguments(Map<String, String> flags, Map<String, String> flinkSettings) {
  public static JobArguments parse(String[] args) {
    JobArguments parsed = new JobArguments(new HashMap<>(), new HashMap<>());
    for (Iterator<String> rest = List.of(args).iterator(); rest.hasNext(); ) {
      String arg = rest.next();
      if (arg.startsWith("-D")) {
        int equals = arg.indexOf('=');
        parsed.flinkSettings.put(arg.substring(2, equals), arg.substring(equals + 1));
      } else {
        parsed.flags.put(arg.substring(2), rest.next());
      }
    }
    return parsed;
  }

  public String flag(String name) {
    String value = flags.get(name);
    if (value == null) {
      throw new IllegalArgumentException("--" + name + " is missing");
    }
    return value;
  }

  public String lake() {
    return flag("datalake.format");
  }

  public Map<String, String> lakeOptions() {
    return under("datalake." + lake() + ".");
  }

  /** The flags that start with a prefix, without it. */
  public Map<String, String> under(String prefix) {
    Map<String, String> options = new HashMap<>();
    flags.forEach(
        (key, value) -> {
          if (key.startsWith(prefix)) {
            options.put(key.substring(prefix.length()), value);
          }
        });
    return options;
  }
}
