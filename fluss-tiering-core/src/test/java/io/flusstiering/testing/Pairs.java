package io.flusstiering.testing;

import java.util.HashMap;
import java.util.Map;

/** Options in a form that fits into one cell of a parameterized test. */
public final class Pairs {
  private Pairs() {}

  /** Parses {@code key=value key=value}. The last value of a key wins. */
  public static Map<String, String> parse(String text) {
    Map<String, String> pairs = new HashMap<>();
    for (String pair : text.isBlank() ? new String[0] : text.strip().split("\\s+")) {
      String[] parts = pair.split("=", 2);
      pairs.put(parts[0], parts[1]);
    }
    return pairs;
  }
}
