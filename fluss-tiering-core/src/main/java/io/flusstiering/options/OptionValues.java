package io.flusstiering.options;

import io.flusstiering.round.TieringException;
import java.lang.reflect.Method;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.MemorySize;

/** Reads the value of an option as users type it. */
public final class OptionValues {
  private OptionValues() {}

  static <T> T parse(ConfigOption<T> option, String value) {
    Class<?> type = typeOf(option);
    // Flink reads a bare number as milliseconds, where many users mean seconds.
    if (type == Duration.class && value.matches("\\d+")) {
      throw unreadable(option, value);
    }
    try {
      String spelling = type.isEnum() ? constantLike(value, type) : value;
      return Configuration.fromMap(Map.of(option.key(), spelling)).get(option);
    } catch (IllegalArgumentException e) {
      throw unreadable(option, value);
    }
  }

  public static boolean isSwitch(ConfigOption<?> option) {
    return typeOf(option) == Boolean.class;
  }

  private static String constantLike(String value, Class<?> type) {
    for (Object constant : type.getEnumConstants()) {
      if (constant.toString().replace('_', '-').equalsIgnoreCase(value.replace('_', '-'))) {
        return constant.toString();
      }
    }
    return value;
  }

  private static TieringException unreadable(ConfigOption<?> option, String value) {
    return TieringException.permanent(
        "Option '%s' cannot be '%s'. Give %s."
            .formatted(option.key(), value, expected(typeOf(option))));
  }

  private static String expected(Class<?> type) {
    if (type == Duration.class) {
      return "a time with its unit, such as 30 s or 5 min";
    }
    if (type.isEnum()) {
      return "one of " + List.of(type.getEnumConstants());
    }
    if (type == MemorySize.class) {
      return "a size such as 256 mb";
    }
    if (type == Double.class) {
      return "a number";
    }
    return type == Boolean.class ? "true or false" : "a whole number";
  }

  /** Flink knows the type, but tells it only to its own package. */
  private static Class<?> typeOf(ConfigOption<?> option) {
    try {
      Method type = ConfigOption.class.getDeclaredMethod("getClazz");
      type.setAccessible(true);
      return (Class<?>) type.invoke(option);
    } catch (ReflectiveOperationException e) {
      throw new LinkageError("This version of Flink is not supported", e);
    }
  }
}
