package io.flusstiering.e2e.harness;

import java.time.Instant;
import java.time.LocalDateTime;
import java.time.temporal.ChronoUnit;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Iceberg has no integers below INT, and Fluss gives it no timestamps finer than microseconds. */
public final class LakeValues {
  private LakeValues() {}

  public static List<List<Object>> asHeldBy(TestLake lake, List<List<Object>> rows) {
    return lake == TestLake.PAIMON ? rows : rows.stream().map(LakeValues::inIceberg).toList();
  }

  private static List<Object> inIceberg(List<?> values) {
    return values.stream().map(LakeValues::valueInIceberg).toList();
  }

  private static Object valueInIceberg(Object value) {
    if (value instanceof Byte || value instanceof Short) {
      return ((Number) value).intValue();
    }
    if (value instanceof LocalDateTime time) {
      return time.truncatedTo(ChronoUnit.MICROS);
    }
    if (value instanceof Instant time) {
      return time.truncatedTo(ChronoUnit.MICROS);
    }
    if (value instanceof Map<?, ?> map) {
      Map<Object, Object> entries = new LinkedHashMap<>();
      map.forEach((key, each) -> entries.put(valueInIceberg(key), valueInIceberg(each)));
      return entries;
    }
    return value instanceof List<?> list ? inIceberg(list) : value;
  }
}
