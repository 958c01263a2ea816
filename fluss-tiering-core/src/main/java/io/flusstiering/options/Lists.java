package io.flusstiering.options;

import java.util.Arrays;
import java.util.List;

/** Lists as users type them. */
final class Lists {
  private Lists() {}

  /** Splits at commas and semicolons, but not inside parentheses as in {@code bucket(8, id)}. */
  static List<String> split(String text) {
    return Arrays.stream(text.split("[,;](?![^(]*\\))"))
        .map(item -> item.replace("`", "").strip())
        .filter(item -> !item.isEmpty())
        .toList();
  }
}
