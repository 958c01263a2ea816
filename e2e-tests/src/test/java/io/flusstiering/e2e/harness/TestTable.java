package io.flusstiering.e2e.harness;

import static org.assertj.core.api.Assertions.assertThat;

import io.flusstiering.playground.Await;
import io.flusstiering.playground.FlussCluster;
import io.flusstiering.playground.NewTables;
import io.flusstiering.playground.Warehouse;
import io.flusstiering.testing.Values;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.apache.fluss.client.admin.Admin;
import org.apache.fluss.client.admin.ListOffsetsResult;
import org.apache.fluss.client.admin.OffsetSpec;
import org.apache.fluss.client.table.Table;
import org.apache.fluss.client.table.writer.AppendWriter;
import org.apache.fluss.client.table.writer.UpsertWriter;
import org.apache.fluss.metadata.PartitionInfo;
import org.apache.fluss.metadata.Schema;
import org.apache.fluss.metadata.TableChange;
import org.apache.fluss.metadata.TableDescriptor;
import org.apache.fluss.metadata.TableInfo;
import org.apache.fluss.metadata.TablePath;
import org.apache.fluss.row.BinaryString;
import org.apache.fluss.row.GenericRow;
import org.apache.fluss.row.InternalRow;
import org.apache.fluss.types.DataType;
import org.apache.fluss.types.DataTypes;

/** A Fluss table, with a model of what it holds. Closing drops it. */
public final class TestTable implements AutoCloseable {
  public static final Duration PATIENCE = Duration.ofMinutes(2);
  public static final String DATABASE = "e2e";

  private static final AtomicInteger NAMES = new AtomicInteger();

  private final FlussCluster cluster;
  private final TablePath path;
  private final Map<Object, List<Object>> model = new LinkedHashMap<>();
  private TableInfo info;

  private TestTable(FlussCluster cluster, TablePath path) {
    this.cluster = cluster;
    this.path = path;
    this.info = admin().getTableInfo(path).join();
  }

  public static TestTable create(FlussCluster cluster, TableDescriptor table) {
    return create(cluster, TablePath.of(DATABASE, "t" + NAMES.incrementAndGet()), table);
  }

  public static TestTable create(FlussCluster cluster, TablePath path, TableDescriptor table) {
    NewTables.create(cluster, path, table);
    TestTable created = new TestTable(cluster, path);
    Eventually.await("the leaders of " + path, () -> created.endOffsets() >= 0);
    return created;
  }

  /** Columns {@code id BIGINT, name STRING} in two buckets. */
  public static TestTable log(FlussCluster cluster, Map<String, String> properties) {
    return create(cluster, describe(cluster, idAndName().build(), properties).build());
  }

  /** The same, with {@code id} as the primary key. */
  public static TestTable keyed(FlussCluster cluster, Map<String, String> properties) {
    Schema schema = idAndName().primaryKey("id").build();
    return create(cluster, describe(cluster, schema, properties).build());
  }

  public static Schema.Builder idAndName() {
    return Schema.newBuilder().column("id", DataTypes.BIGINT()).column("name", DataTypes.STRING());
  }

  /** Two buckets and, if the cluster has a lake, tiering every 500 ms. */
  public static TableDescriptor.Builder describe(
      FlussCluster cluster, Schema schema, Map<String, String> properties) {
    Map<String, String> all = new HashMap<>();
    if (cluster.hasLake()) {
      all.put("table.datalake.enabled", "true");
      all.put("table.datalake.freshness", "500ms");
    }
    all.putAll(properties);
    TableDescriptor.Builder table = TableDescriptor.builder().schema(schema).distributedBy(2);
    all.forEach(
        (key, value) -> {
          if (key.startsWith("table.")) {
            table.property(key, value);
          } else {
            table.customProperty(key, value);
          }
        });
    return table;
  }

  /** A row of Fluss's values; a String stands for its binary form. */
  public static GenericRow row(Object... values) {
    return GenericRow.of(
        Arrays.stream(values)
            .map(value -> value instanceof String text ? BinaryString.fromString(text) : value)
            .toArray());
  }

  public FlussCluster cluster() {
    return cluster;
  }

  public TablePath path() {
    return path;
  }

  public synchronized TableInfo info() {
    return info;
  }

  public List<String> columns() {
    return info().getRowType().getFieldNames();
  }

  public Path lakeDirectory() {
    return Warehouse.of(cluster).directoryOf(path);
  }

  /** Writes {@code (id, name)} for each id from {@code from} up to but not including {@code to}. */
  public void write(long from, long to, String name) {
    write(LongStream.range(from, to).mapToObj(id -> row(id, name)).toList());
  }

  public void write(InternalRow... rows) {
    write(List.of(rows));
  }

  /** Appends or upserts, and returns when Fluss has the rows. */
  public synchronized void write(List<? extends InternalRow> rows) {
    List<CompletableFuture<?>> acks = new ArrayList<>();
    if (info.hasPrimaryKey()) {
      UpsertWriter writer = table().newUpsert().createWriter();
      rows.forEach(row -> acks.add(writer.upsert(row)));
      writer.flush();
    } else {
      AppendWriter writer = table().newAppend().createWriter();
      rows.forEach(row -> acks.add(writer.append(row)));
      writer.flush();
    }
    acks.forEach(CompletableFuture::join);
    for (InternalRow row : rows) {
      List<Object> values = Values.of(info.getRowType(), row);
      model.put(info.hasPrimaryKey() ? key(values) : new Object(), values);
    }
  }

  /** Deletes by id, in a table of {@link #idAndName}. */
  public void delete(long... ids) {
    delete(Arrays.stream(ids).mapToObj(id -> row(id, null)).toList());
  }

  /** Deletes the keys of these whole rows. */
  public synchronized void delete(List<? extends InternalRow> rows) {
    UpsertWriter writer = table().newUpsert().createWriter();
    var acks = rows.stream().map(writer::delete).toList();
    writer.flush();
    acks.forEach(CompletableFuture::join);
    rows.forEach(row -> model.remove(key(Values.of(info.getRowType(), row))));
  }

  public synchronized void addColumn(String name, DataType type) {
    alter(TableChange.addColumn(name, type, null, TableChange.ColumnPosition.last()));
    model.values().forEach(values -> values.add(null));
  }

  public synchronized void alter(TableChange change) {
    admin().alterTable(path, List.of(change), false).join();
    info = admin().getTableInfo(path).join();
  }

  /** What the table holds, if the last write of a key wins. */
  public synchronized List<List<Object>> expected() {
    return model.values().stream().<List<Object>>map(ArrayList::new).toList();
  }

  /** The sum of the log end offsets of all buckets of all partitions. */
  public long endOffsets() {
    List<Integer> buckets = IntStream.range(0, info().getNumBuckets()).boxed().toList();
    OffsetSpec end = new OffsetSpec.LatestSpec();
    List<ListOffsetsResult> results = new ArrayList<>();
    if (info().isPartitioned()) {
      for (PartitionInfo partition : admin().listPartitionInfos(path).join()) {
        results.add(admin().listOffsets(path, partition.getPartitionName(), buckets, end));
      }
    } else {
      results.add(admin().listOffsets(path, buckets, end));
    }
    return results.stream()
        .flatMap(result -> result.all().join().values().stream())
        .mapToLong(Long::longValue)
        .sum();
  }

  /** Waits until Fluss knows all that was written so far to be in the lake. */
  public void awaitTiered() {
    awaitTiered(PATIENCE);
  }

  public void awaitTiered(Duration timeout) {
    long end = endOffsets();
    Await.until(
        () -> cluster.tieredOffsets(path) >= end,
        timeout,
        () -> path + " to be tiered; the log ends with:\n" + LogLines.tail());
  }

  public void assertLakeEqualsModel() {
    assertLakeEqualsModel(TestLake.of(cluster), lakeDirectory());
  }

  public void assertLakeEqualsModel(TestLake lake, Path tableDir) {
    assertSameRows(lake.read(tableDir, columns()), expected());
  }

  /** Compares in any order and in linear time, and reports only what differs. */
  public static void assertSameRows(List<List<Object>> actual, List<List<Object>> expected) {
    Map<List<Object>, Integer> surplus = new LinkedHashMap<>();
    actual.forEach(row -> surplus.merge(row, 1, Integer::sum));
    expected.forEach(row -> surplus.merge(row, -1, Integer::sum));
    assertThat(surplus.entrySet().stream().filter(row -> row.getValue() != 0).limit(20))
        .as("surplus (+) and missing (-) rows; %d read of %d", actual.size(), expected.size())
        .isEmpty();
  }

  @Override
  public void close() {
    admin().dropTable(path, true).join();
  }

  private List<Object> key(List<Object> values) {
    return Arrays.stream(info.getSchema().getPrimaryKeyIndexes()).mapToObj(values::get).toList();
  }

  private Table table() {
    return cluster.connection().getTable(path);
  }

  private Admin admin() {
    return cluster.connection().getAdmin();
  }
}
