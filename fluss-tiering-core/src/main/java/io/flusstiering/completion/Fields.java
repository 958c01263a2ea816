package io.flusstiering.completion;

import io.flusstiering.round.TieringException;
import java.util.List;
import java.util.Map;

/** A snapshot property of several fields, led by the version of its format. */
final class Fields {
  private Fields() {}

  private static final String VERSION = "1";

  static String join(String... fields) {
    return VERSION + ";" + String.join(";", fields);
  }

  /** None if the property is missing. */
  static List<String> of(Map<String, String> properties, String key) {
    List<String> all = List.of(properties.getOrDefault(key, VERSION).split(";", -1));
    if (!all.get(0).equals(VERSION)) {
      throw TieringException.permanent(
          "The snapshot property %s has format %s. Upgrade fluss-tiering to read it."
              .formatted(key, all.get(0)));
    }
    return all.subList(1, all.size());
  }
}
