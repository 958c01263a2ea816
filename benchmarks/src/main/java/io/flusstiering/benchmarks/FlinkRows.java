package io.flusstiering.benchmarks;

import static java.util.stream.Collectors.toMap;

import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.util.List;
import java.util.Map;
import org.apache.flink.core.memory.DataOutputViewStreamWrapper;
import org.apache.flink.table.data.DecimalData;
import org.apache.flink.table.data.GenericArrayData;
import org.apache.flink.table.data.GenericMapData;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.table.runtime.typeutils.RowDataSerializer;
import org.apache.flink.table.types.logical.DecimalType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.RowType;
import org.jspecify.annotations.Nullable;

/** Writes rows of plain Java values to a file, as Flink's binary rows. */
final class FlinkRows implements AutoCloseable {
  private final RowType type;
  private final RowDataSerializer serializer;
  private final DataOutputViewStreamWrapper out;

  FlinkRows(RowType type, Path file) throws IOException {
    this.type = type;
    serializer = new RowDataSerializer(type);
    out = new DataOutputViewStreamWrapper(new BufferedOutputStream(Files.newOutputStream(file)));
  }

  void add(List<?> values) {
    try {
      serializer.serialize(row(values, type), out);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public void close() throws IOException {
    out.close();
  }

  private static RowData row(List<?> values, RowType type) {
    GenericRowData row = new GenericRowData(values.size());
    for (int i = 0; i < values.size(); i++) {
      row.setField(i, nullable(values.get(i), type.getTypeAt(i)));
    }
    return row;
  }

  private static @Nullable Object nullable(@Nullable Object value, LogicalType type) {
    return value == null ? null : internal(value, type);
  }

  private static Object internal(Object value, LogicalType type) {
    List<LogicalType> children = type.getChildren();
    return switch (type.getTypeRoot()) {
      case VARCHAR -> StringData.fromString((String) value);
      case DATE -> (int) ((LocalDate) value).toEpochDay();
      case TIMESTAMP_WITHOUT_TIME_ZONE -> TimestampData.fromLocalDateTime((LocalDateTime) value);
      case DECIMAL -> {
        DecimalType decimal = (DecimalType) type;
        yield DecimalData.fromBigDecimal(
            (BigDecimal) value, decimal.getPrecision(), decimal.getScale());
      }
      case ARRAY ->
          new GenericArrayData(
              ((List<?>) value).stream().map(item -> nullable(item, children.get(0))).toArray());
      case MAP ->
          new GenericMapData(
              ((Map<?, ?>) value)
                  .entrySet().stream()
                      .collect(
                          toMap(
                              entry -> internal(entry.getKey(), children.get(0)),
                              entry -> internal(entry.getValue(), children.get(1)))));
      case ROW -> row((List<?>) value, (RowType) type);
      default -> value;
    };
  }
}
