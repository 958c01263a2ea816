package io.flusstiering.iceberg;

import io.flusstiering.testing.Values;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.fluss.row.GenericRow;
import org.apache.fluss.types.RowType;
import org.apache.hadoop.conf.Configuration;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.PartitionKey;
import org.apache.iceberg.RewriteFiles;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.GenericFileWriterFactory;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.data.InternalRecordWrapper;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.deletes.EqualityDeleteWriter;
import org.apache.iceberg.expressions.Expression;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.hadoop.HadoopTables;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.io.DataWriter;
import org.apache.iceberg.io.OutputFileFactory;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.types.Types;

/** Another engine: Iceberg's own generic reader and writers. */
public final class Outside {
  private static final HadoopTables TABLES = new HadoopTables(new Configuration());

  private Outside() {}

  static Table load(Path directory) {
    return TABLES.load("file://" + directory);
  }

  public static List<Record> records(Table table, Expression filter) throws IOException {
    List<Record> records = new ArrayList<>();
    try (CloseableIterable<Record> read = IcebergGenerics.read(table).where(filter).build()) {
      for (Record wide : read) {
        // With position deletes, the reader appends each row's position.
        Record record = GenericRecord.create(table.schema());
        IntStream.range(0, record.size()).forEach(i -> record.set(i, wide.get(i)));
        records.add(record);
      }
    }
    return records;
  }

  static List<Object> rows(Table table) throws IOException {
    return records(table, Expressions.alwaysTrue()).stream().map(Outside::plain).toList();
  }

  /** Values of either side as they compare: to the microsecond, with small numbers as ints. */
  static Object plain(Object value) {
    if (value instanceof Record record) {
      return IntStream.range(0, record.size()).mapToObj(i -> plain(record.get(i))).toList();
    } else if (value instanceof List<?> list) {
      return list.stream().map(Outside::plain).toList();
    } else if (value instanceof Map<?, ?> map) {
      Map<Object, Object> entries = new HashMap<>();
      map.forEach((key, entry) -> entries.put(plain(key), plain(entry)));
      return entries;
    } else if (value instanceof Byte || value instanceof Short) {
      return ((Number) value).intValue();
    } else if (value instanceof OffsetDateTime time) {
      return time.toInstant();
    } else if (value instanceof Instant time) {
      return time.minusNanos(time.getNano() % 1000);
    } else if (value instanceof LocalDateTime time) {
      return time.truncatedTo(ChronoUnit.MICROS);
    }
    return value;
  }

  static List<Object> plain(RowType type, Collection<GenericRow> rows) {
    return rows.stream().map(row -> plain(Values.of(type, row))).toList();
  }

  static List<FileScanTask> tasks(Table table) throws IOException {
    List<FileScanTask> tasks = new ArrayList<>();
    try (CloseableIterable<FileScanTask> planned =
        table.newScan().includeColumnStats().planFiles()) {
      planned.forEach(tasks::add);
    }
    return tasks;
  }

  /** Rewrites each partition into one file, in another order. */
  public static void compact(Table table) throws IOException {
    List<FileScanTask> tasks = tasks(table);
    if (tasks.isEmpty()) {
      return;
    }
    List<Record> records = records(table, Expressions.alwaysTrue());
    Collections.reverse(records);
    RewriteFiles rewrite =
        table.newRewrite().validateFromSnapshot(table.currentSnapshot().snapshotId());
    tasks.forEach(task -> rewrite.deleteFile(task.file()));
    for (List<Record> partition :
        records.stream()
            .collect(Collectors.groupingBy(record -> partition(table, record)))
            .values()) {
      rewrite.addFile(dataFile(table, partition));
    }
    rewrite.commit();
  }

  /** Replaces a row as the stock job does. It must stay in its partition. */
  public static void upsertByEquality(Table table, Record record) throws IOException {
    Schema key = TypeUtil.select(table.schema(), table.schema().identifierFieldIds());
    Record delete = GenericRecord.create(key);
    key.columns().forEach(column -> delete.setField(column.name(), record.getField(column.name())));
    EqualityDeleteWriter<Record> writer =
        new GenericFileWriterFactory.Builder(table)
            .equalityDeleteRowSchema(key)
            .equalityFieldIds(key.columns().stream().mapToInt(Types.NestedField::fieldId).toArray())
            .build()
            .newEqualityDeleteWriter(
                names(table).newOutputFile(), table.spec(), partition(table, record));
    try (writer) {
      writer.write(delete);
    }
    table
        .newRowDelta()
        .addDeletes(writer.toDeleteFile())
        .addRows(dataFile(table, List.of(record)))
        .commit();
  }

  public static DataFile dataFile(Table table, List<Record> records) throws IOException {
    DataWriter<Record> writer =
        new GenericFileWriterFactory.Builder(table)
            .build()
            .newDataWriter(
                names(table).newOutputFile(), table.spec(), partition(table, records.get(0)));
    try (writer) {
      records.forEach(writer::write);
    }
    return writer.toDataFile();
  }

  static PartitionKey partition(Table table, Record record) {
    PartitionKey key = new PartitionKey(table.spec(), table.schema());
    key.partition(new InternalRecordWrapper(table.schema().asStruct()).wrap(record));
    return key;
  }

  private static OutputFileFactory names(Table table) {
    return OutputFileFactory.builderFor(table, 0, 0).build();
  }
}
