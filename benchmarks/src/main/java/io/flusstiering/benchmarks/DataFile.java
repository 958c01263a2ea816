package io.flusstiering.benchmarks;

import java.nio.file.Path;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Types;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.apache.fluss.metadata.Schema;
import org.apache.fluss.metadata.TableDescriptor;
import org.apache.fluss.types.DataType;
import org.apache.fluss.types.DataTypes;
import org.jspecify.annotations.Nullable;

/** The user's own CSV, JSON or Parquet file as a log table. Unusual types become text. */
final class DataFile {
  @FunctionalInterface
  private interface Reading<T> {
    T from(ResultSet rows) throws SQLException;
  }

  private record Column(DataType type, Reading<@Nullable Object> value) {}

  private DataFile() {}

  static Shape shape(Path file) {
    Schema.Builder schema = Schema.newBuilder();
    List<Column> columns =
        read(
            file,
            rows -> {
              List<Column> found = new ArrayList<>();
              for (int i = 1; i <= rows.getMetaData().getColumnCount(); i++) {
                Column column = column(rows.getMetaData().getColumnType(i), i);
                schema.column("c" + i, column.type());
                found.add(column);
              }
              return found;
            });
    return Shape.inserted(
        file.getFileName().toString(),
        TableDescriptor.builder().schema(schema.build()).distributedBy(2),
        (unusedScale, action) -> read(file, rows -> copy(rows, columns, action)));
  }

  private static int copy(ResultSet rows, List<Column> columns, Consumer<List<?>> action)
      throws SQLException {
    int count = 0;
    while (rows.next()) {
      List<@Nullable Object> row = new ArrayList<>();
      for (Column column : columns) {
        Object value = column.value().from(rows);
        row.add(rows.wasNull() ? null : value);
      }
      action.accept(row);
      count++;
    }
    return count;
  }

  private static Column column(int jdbcType, int i) {
    return switch (jdbcType) {
      case Types.TINYINT, Types.SMALLINT, Types.INTEGER ->
          new Column(DataTypes.INT(), rows -> rows.getInt(i));
      case Types.BIGINT -> new Column(DataTypes.BIGINT(), rows -> rows.getLong(i));
      case Types.FLOAT, Types.DOUBLE -> new Column(DataTypes.DOUBLE(), rows -> rows.getDouble(i));
      case Types.BOOLEAN -> new Column(DataTypes.BOOLEAN(), rows -> rows.getBoolean(i));
      case Types.DATE -> new Column(DataTypes.DATE(), rows -> rows.getObject(i, LocalDate.class));
      case Types.TIMESTAMP ->
          new Column(DataTypes.TIMESTAMP(6), rows -> rows.getObject(i, LocalDateTime.class));
      default -> new Column(DataTypes.STRING(), rows -> rows.getString(i));
    };
  }

  private static <T> T read(Path file, Reading<T> reading) {
    return DuckDb.run(duckDb -> reading.from(duckDb.executeQuery("FROM " + DuckDb.literal(file))));
  }
}
