package io.flusstiering.playground;

import java.io.IOException;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.apache.hadoop.conf.Configuration;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.hadoop.HadoopTables;
import org.apache.iceberg.io.CloseableIterable;
import org.jspecify.annotations.Nullable;

/** Reads a local Iceberg table as rows of the plain values that {@link Digest} takes. */
final class IcebergRows {
  private IcebergRows() {}

  static void forEach(String dir, List<String> columns, Consumer<List<?>> action)
      throws IOException {
    Table table = new HadoopTables(new Configuration()).load(dir);
    try (CloseableIterable<Record> rows = IcebergGenerics.read(table).select(columns).build()) {
      rows.forEach(
          row ->
              action.accept(columns.stream().map(row::getField).map(IcebergRows::plain).toList()));
    }
  }

  private static @Nullable Object plain(@Nullable Object value) {
    if (value instanceof Record row) {
      return IntStream.range(0, row.size()).mapToObj(row::get).map(IcebergRows::plain).toList();
    }
    return value instanceof List<?> list ? list.stream().map(IcebergRows::plain).toList() : value;
  }
}
