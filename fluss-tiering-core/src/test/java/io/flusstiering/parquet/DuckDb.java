package io.flusstiering.parquet;

import io.flusstiering.testing.Values;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.sql.Array;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Struct;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.stream.Collectors;
import org.apache.fluss.types.DataType;
import org.apache.fluss.types.DataTypeChecks;
import org.apache.fluss.types.RowType;

/**
 * Reads files with DuckDB into what {@link Values} gives. Times travel as numbers, since JDBC would
 * bring the JVM's zone and the Julian calendar in.
 */
final class DuckDb implements AutoCloseable {
  private final Connection connection;

  DuckDb() throws SQLException {
    Properties settings = new Properties();
    settings.setProperty("autoinstall_known_extensions", "false");
    settings.setProperty("threads", "1");
    connection = DriverManager.getConnection("jdbc:duckdb:", settings);
  }

  List<Object> rows(Path file, RowType type) throws SQLException {
    return rows(file, type, "true");
  }

  List<Object> rows(Path file, RowType type, String condition) throws SQLException {
    String sql = "SELECT %s FROM read_parquet(?) t WHERE %s";
    try (PreparedStatement query =
        connection.prepareStatement(sql.formatted(fields(type, "t", 0), condition))) {
      query.setString(1, file.toString());
      List<Object> rows = new ArrayList<>();
      try (ResultSet result = query.executeQuery()) {
        while (result.next()) {
          List<Object> row = new ArrayList<>();
          for (DataType column : type.getChildren()) {
            row.add(value(column, result.getObject(row.size() + 1)));
          }
          rows.add(row);
        }
      }
      return rows;
    }
  }

  BigInteger sum(Path file, String column) throws SQLException {
    String sql = "SELECT sum(%s)::VARCHAR FROM read_parquet(?)".formatted(column);
    try (PreparedStatement query = connection.prepareStatement(sql)) {
      query.setString(1, file.toString());
      try (ResultSet result = query.executeQuery()) {
        result.next();
        return new BigInteger(result.getString(1));
      }
    }
  }

  private static String fields(RowType type, String row, int depth) {
    return type.getFields().stream()
        .map(f -> select(f.getType(), "%s.\"%s\"".formatted(row, f.getName()), depth))
        .collect(Collectors.joining(", "));
  }

  private static String select(DataType type, String x, int depth) {
    List<DataType> children = type.getChildren();
    String e = "e" + depth;
    return switch (type.getTypeRoot()) {
      case BINARY, BYTES -> "hex(%s)".formatted(x);
      case DECIMAL -> x + "::VARCHAR";
      case DATE -> x + " - DATE '1970-01-01'";
      case TIME_WITHOUT_TIME_ZONE -> "epoch_us(%s)".formatted(x);
      case TIMESTAMP_WITHOUT_TIME_ZONE, TIMESTAMP_WITH_LOCAL_TIME_ZONE ->
          (DataTypeChecks.getPrecision(type) > 6 ? "epoch_ns(%s)" : "epoch_us(%s)").formatted(x);
      case ARRAY ->
          "list_transform(%s, lambda %s: %s)"
              .formatted(x, e, select(children.get(0), e, depth + 1));
      case MAP ->
          "list_transform(map_entries(%s), lambda %s: row(%s, %s))"
              .formatted(
                  x,
                  e,
                  select(children.get(0), e + ".key", depth + 1),
                  select(children.get(1), e + ".value", depth + 1));
      case ROW ->
          "CASE WHEN %s IS NOT NULL THEN row(%s) END"
              .formatted(x, fields((RowType) type, x, depth));
      default -> x;
    };
  }

  private static Object value(DataType type, Object value) throws SQLException {
    if (value == null) {
      return null;
    }
    long number = value instanceof Number n ? n.longValue() : 0;
    return switch (type.getTypeRoot()) {
      case TINYINT -> (byte) number;
      case SMALLINT -> (short) number;
      case INTEGER -> (int) number;
      case FLOAT -> ((Number) value).floatValue();
      case BINARY, BYTES -> ByteBuffer.wrap(HexFormat.of().parseHex((String) value));
      case DECIMAL -> new BigDecimal((String) value);
      case DATE -> LocalDate.ofEpochDay(number);
      case TIME_WITHOUT_TIME_ZONE -> LocalTime.ofNanoOfDay(number * 1_000);
      case TIMESTAMP_WITHOUT_TIME_ZONE ->
          LocalDateTime.ofInstant(instant(type, number), ZoneOffset.UTC);
      case TIMESTAMP_WITH_LOCAL_TIME_ZONE -> instant(type, number);
      case ARRAY -> list(type.getChildren().get(0), (Array) value);
      case MAP -> map(type, (Array) value);
      case ROW -> struct(type, (Struct) value);
      default -> value;
    };
  }

  private static Instant instant(DataType type, long units) {
    boolean fine = DataTypeChecks.getPrecision(type) > 6;
    return Instant.EPOCH.plus(units, fine ? ChronoUnit.NANOS : ChronoUnit.MICROS);
  }

  private static List<Object> list(DataType element, Array array) throws SQLException {
    List<Object> values = new ArrayList<>();
    for (Object value : (Object[]) array.getArray()) {
      values.add(value(element, value));
    }
    return values;
  }

  private static Map<Object, Object> map(DataType type, Array entries) throws SQLException {
    Map<Object, Object> map = new LinkedHashMap<>();
    for (Object entry : (Object[]) entries.getArray()) {
      List<Object> pair = struct(type, (Struct) entry);
      map.put(pair.get(0), pair.get(1));
    }
    return map;
  }

  private static List<Object> struct(DataType type, Struct struct) throws SQLException {
    List<Object> values = new ArrayList<>();
    for (Object value : struct.getAttributes()) {
      values.add(value(type.getChildren().get(values.size()), value));
    }
    return values;
  }

  @Override
  public void close() throws SQLException {
    connection.close();
  }
}
