package io.flusstiering.e2e.production;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.flusstiering.e2e.harness.TestLake;
import io.flusstiering.e2e.harness.TestTable;
import io.flusstiering.playground.JavaProcess;
import io.flusstiering.playground.Programs;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;

/** Compares what PyIceberg reads with a Fluss table. Both sides put each value into exact text. */
final class PyIceberg {
  private PyIceberg() {}

  /** Without options for a catalog, the name is the table's path. */
  static void assertReads(TestTable table, String name, Map<String, String> catalog) {
    List<String> command = new ArrayList<>();
    command.add(Programs.path("python/bin/python").toString());
    command.addAll(List.of(Guests.source("read_iceberg.py").toString(), name));
    command.addAll(Guests.pairs(catalog));
    try (JavaProcess python =
        JavaProcess.program(
            new ProcessBuilder(command), TestLake.scratch("python").resolve("python.log"))) {
      assertThat(Guests.rows(python))
          .isNotEmpty()
          .containsExactlyInAnyOrderElementsOf(
              table.expected().stream().map(PyIceberg::text).toList());
    }
  }

  private static String text(Object value) {
    if (value instanceof List<?> list) {
      return list.stream().map(PyIceberg::text).collect(joining(",", "[", "]"));
    }
    if (value instanceof Map<?, ?> map) {
      return map.entrySet().stream()
          .map(entry -> text(Arrays.asList(entry.getKey(), entry.getValue())))
          .sorted()
          .collect(joining(",", "{", "}"));
    }
    if (value instanceof Float || value instanceof Double) {
      double number = ((Number) value).doubleValue();
      return Double.isNaN(number) ? "nan" : "%016x".formatted(Double.doubleToLongBits(number));
    }
    if (value instanceof String string) {
      return text(ByteBuffer.wrap(string.getBytes(UTF_8)));
    }
    if (value instanceof ByteBuffer bytes) {
      return "x" + HexFormat.of().formatHex(bytes.array());
    }
    return value instanceof BigDecimal number
        ? number.toPlainString()
        : String.valueOf(sinceEpoch(value));
  }

  /** Days or microseconds for a date or time, and any other value as it is. */
  private static Object sinceEpoch(Object value) {
    if (value instanceof LocalDate date) {
      return date.toEpochDay();
    }
    if (value instanceof LocalTime time) {
      return time.toNanoOfDay() / 1_000;
    }
    if (value instanceof LocalDateTime time) {
      return sinceEpoch(time.toInstant(ZoneOffset.UTC));
    }
    return value instanceof Instant time
        ? time.getEpochSecond() * 1_000_000 + time.getNano() / 1_000
        : value;
  }
}
