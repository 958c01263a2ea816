package io.flusstiering.e2e.harness;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.time.OffsetDateTime;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import org.apache.hadoop.conf.Configuration;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotChanges;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.hadoop.HadoopTables;
import org.apache.iceberg.io.CloseableIterable;

/** A local Iceberg table, through Iceberg's library. */
public final class IcebergDirectory implements LakeDirectory {
  private static final HadoopTables TABLES = new HadoopTables(new Configuration());

  public static Table open(Path dir) {
    return TABLES.load(dir.toString());
  }

  public static List<List<Object>> rows(IcebergGenerics.ScanBuilder scan, List<String> columns)
      throws IOException {
    List<List<Object>> rows = new ArrayList<>();
    try (CloseableIterable<Record> records = scan.build()) {
      for (Record row : records) {
        rows.add(columns.stream().map(column -> plain(field(row, column))).toList());
      }
    }
    return rows;
  }

  @Override
  public List<List<Object>> read(Path dir, List<String> columns) throws IOException {
    return rows(IcebergGenerics.read(open(dir)), columns);
  }

  @Override
  public List<Map<String, String>> snapshots(Path dir) {
    List<Map<String, String>> summaries = new ArrayList<>();
    open(dir).snapshots().forEach(snapshot -> summaries.add(snapshot.summary()));
    return summaries;
  }

  @Override
  public List<Path> dataFiles(Path dir) throws IOException {
    List<Path> files = new ArrayList<>();
    try (CloseableIterable<FileScanTask> tasks = open(dir).newScan().planFiles()) {
      tasks.forEach(task -> files.add(path(task.file())));
    }
    return files;
  }

  @Override
  public Set<String> referencedNames(Path dir) throws IOException {
    Table table = open(dir);
    List<ContentFile<?>> files = new ArrayList<>();
    for (Snapshot snapshot : table.snapshots()) {
      SnapshotChanges changes = SnapshotChanges.builderFor(table).snapshot(snapshot).build();
      changes.addedDataFiles().forEach(files::add);
      changes.addedDeleteFiles().forEach(files::add);
      changes.removedDataFiles().forEach(files::add);
      changes.removedDeleteFiles().forEach(files::add);
    }
    // Those whose own snapshot has expired.
    try (CloseableIterable<FileScanTask> tasks = table.newScan().planFiles()) {
      for (FileScanTask task : tasks) {
        files.add(task.file());
        files.addAll(task.deletes());
      }
    }
    Set<String> names = new HashSet<>();
    files.forEach(file -> names.add(path(file).getFileName().toString()));
    return names;
  }

  @Override
  public boolean holdsRows(Path relative) {
    return relative.startsWith("data");
  }

  private static Path path(ContentFile<?> file) {
    return Path.of(file.location().replaceFirst("^file:", ""));
  }

  private static Object field(Record row, String column) {
    if (row.struct().field(column) == null) {
      throw new IllegalArgumentException("The Iceberg table has no column " + column);
    }
    return row.getField(column);
  }

  private static Object plain(Object value) {
    if (value instanceof Record row) {
      return IntStream.range(0, row.size()).mapToObj(i -> plain(row.get(i))).toList();
    }
    if (value instanceof List<?> list) {
      return list.stream().map(IcebergDirectory::plain).toList();
    }
    if (value instanceof Map<?, ?> map) {
      Map<Object, Object> entries = new LinkedHashMap<>();
      map.forEach((key, each) -> entries.put(plain(key), plain(each)));
      return entries;
    }
    if (value instanceof OffsetDateTime time) {
      return time.toInstant();
    }
    return value instanceof byte[] bytes ? ByteBuffer.wrap(bytes.clone()) : value;
  }
}
