package io.flusstiering.cli;

import io.flusstiering.round.Lag;
import io.flusstiering.round.StatusField;
import io.flusstiering.round.TableStatus;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import org.apache.flink.shaded.jackson2.com.fasterxml.jackson.databind.node.ArrayNode;
import org.apache.flink.shaded.jackson2.com.fasterxml.jackson.databind.node.JsonNodeFactory;
import org.apache.flink.shaded.jackson2.com.fasterxml.jackson.databind.node.ObjectNode;

/** The status of tables, for people and for programs. */
final class StatusText {
  private StatusText() {}

  private static final String UNKNOWN = "-";

  static String json(List<TableStatus> tables) {
    ArrayNode array = JsonNodeFactory.instance.arrayNode();
    for (TableStatus status : tables) {
      ObjectNode object = array.addObject();
      for (StatusField field : StatusField.values()) {
        Object value = field.read(status);
        if (value instanceof Long number) {
          object.put(field.label(), number);
        } else {
          object.put(field.label(), value == null ? null : value.toString());
        }
      }
    }
    return array.toString();
  }

  static String table(List<TableStatus> tables, Instant now) {
    if (tables.isEmpty()) {
      return "No table is tiered. Set 'table.datalake.enabled' on one, or give a mirror's --tables or a sink's target.";
    }
    List<List<String>> rows = new ArrayList<>();
    rows.add(List.of("TABLE", "STATE", "LAG ROWS", "LAG", "LAST COMMIT", "PATH", "TARGET"));
    StringBuilder errors = new StringBuilder();
    for (TableStatus status : tables) {
      Lag lag = status.lag();
      rows.add(
          List.of(
              status.source(),
              status.state().toString(),
              lag == null ? UNKNOWN : String.format(Locale.ROOT, "%,d", lag.rows()),
              lag == null ? UNKNOWN : rounded(lag.time()),
              status.commit() == null
                  ? UNKNOWN
                  : rounded(Duration.between(status.commit().time(), now)) + " ago",
              status.writePath() == null ? UNKNOWN : status.writePath().name(),
              Objects.requireNonNullElse(status.target(), UNKNOWN)));
      if (status.error() != null) {
        errors.append("\n\n").append(status.source()).append(": ").append(status.error());
      }
    }
    return Columns.align(rows) + errors;
  }

  private static String rounded(Duration time) {
    if (time.toMinutes() < 2) {
      return Math.max(0, time.toSeconds()) + " s";
    }
    if (time.toHours() < 2) {
      return time.toMinutes() + " min";
    }
    return time.toDays() < 2 ? time.toHours() + " h" : time.toDays() + " days";
  }
}
