package io.flusstiering.playground;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.function.LongSupplier;
import java.util.stream.IntStream;
import org.apache.fluss.client.Connection;
import org.apache.fluss.client.ConnectionFactory;
import org.apache.fluss.client.admin.Admin;
import org.apache.fluss.client.admin.OffsetSpec;
import org.apache.fluss.client.metadata.KvSnapshots;
import org.apache.fluss.client.table.Table;
import org.apache.fluss.client.table.writer.AppendWriter;
import org.apache.fluss.client.table.writer.UpsertWriter;
import org.apache.fluss.config.Configuration;
import org.apache.fluss.metadata.PartitionSpec;
import org.apache.fluss.metadata.TableChange;
import org.apache.fluss.metadata.TableDescriptor;
import org.apache.fluss.metadata.TableInfo;
import org.apache.fluss.metadata.TablePath;
import org.apache.fluss.row.InternalRow;
import org.jspecify.annotations.Nullable;

/** A Fluss table that takes rows of plain values and knows their {@link Digest}. */
public final class SourceTable {
  private final FlussCluster cluster;
  private final Admin admin;
  private final TableInfo info;
  private Writer writer;
  private volatile @Nullable Throwable failure;
  private Digest digest = Digest.EMPTY;
  private int batchRows = Integer.MAX_VALUE;
  private int unflushed;

  private record Writer(Function<InternalRow, CompletableFuture<?>> write, Runnable flush) {
    static Writer of(Table table) {
      if (table.getTableInfo().hasPrimaryKey()) {
        UpsertWriter upserts = table.newUpsert().createWriter();
        return new Writer(upserts::upsert, upserts::flush);
      }
      AppendWriter appends = table.newAppend().createWriter();
      return new Writer(appends::append, appends::flush);
    }
  }

  private SourceTable(FlussCluster cluster, Table table) {
    this.cluster = cluster;
    admin = cluster.connection().getAdmin();
    info = table.getTableInfo();
    writer = Writer.of(table);
  }

  public static SourceTable create(FlussCluster cluster, TablePath path, TableDescriptor table) {
    NewTables.create(cluster, path, table);
    return new SourceTable(cluster, cluster.connection().getTable(path));
  }

  /** Makes the partitions {@code p0} and up. */
  public void createPartitions(String column, int count) {
    for (int from = 0; from < count; from += 50) {
      IntStream.range(from, Math.min(count, from + 50))
          .mapToObj(
              i -> admin.createPartition(path(), new PartitionSpec(Map.of(column, "p" + i)), true))
          .toList()
          .forEach(CompletableFuture::join);
    }
  }

  /** Sends a log table's rows in batches of just this length, where the client would choose. */
  @SuppressWarnings("try") // Fluss declares how a connection is closed.
  public long inBatchesOf(int rows, LongSupplier writes) {
    Map<String, String> patient =
        Map.of(
            "bootstrap.servers",
            cluster.bootstrapServers(),
            "client.writer.batch-timeout",
            "1h",
            "client.writer.dynamic-batch-size.enabled",
            "false");
    Writer usual = writer;
    try (Connection connection =
        ConnectionFactory.createConnection(Configuration.fromMap(patient))) {
      writer = Writer.of(connection.getTable(path()));
      batchRows = rows;
      return writes.getAsLong();
    } catch (Exception e) {
      throw new IllegalStateException("Could not write to " + path(), e);
    } finally {
      writer = usual;
      batchRows = Integer.MAX_VALUE;
    }
  }

  public TablePath path() {
    return info.getTablePath();
  }

  public long id() {
    return info.getTableId();
  }

  public List<String> columns() {
    return info.getRowType().getFieldNames();
  }

  public Digest digest() {
    return digest;
  }

  public void insert(List<?> row) {
    writer
        .write()
        .apply(FlussValues.row(row, info.getRowType()))
        .exceptionally(
            e -> {
              failure = e;
              return null;
            });
    digest = digest.plus(row);
    if (++unflushed == batchRows) {
      flush();
    }
  }

  public void update(List<?> before, List<?> after) {
    digest = digest.minus(before);
    insert(after);
  }

  public void flush() {
    writer.flush().run();
    unflushed = 0;
    if (failure != null) {
      throw new IllegalStateException("Could not write to " + path(), failure);
    }
  }

  /** The sum of the buckets' log end offsets; see {@link FlussCluster#tieredOffsets}. */
  public long endOffsets() {
    if (!info.hasPrimaryKey() && info.isPartitioned()) {
      return digest.rows();
    }
    List<Integer> buckets = IntStream.range(0, info.getNumBuckets()).boxed().toList();
    Map<Integer, Long> ends =
        admin.listOffsets(path(), buckets, new OffsetSpec.LatestSpec()).all().join();
    return ends.values().stream().mapToLong(Long::longValue).sum();
  }

  /** Waits until the server's kv snapshots hold all that has been written. */
  public void awaitKvSnapshots() {
    long end = endOffsets();
    cluster
        .tabletServer()
        .await(
            "kv snapshots of " + path(),
            Duration.ofMinutes(5),
            () -> {
              KvSnapshots latest = admin.getLatestKvSnapshots(path()).join();
              return end
                  == latest.getBucketIds().stream()
                      .mapToLong(id -> latest.getLogOffset(id).orElse(0))
                      .sum();
            });
  }

  public void set(String option, String value) {
    admin.alterTable(path(), List.of(TableChange.set(option, value)), false).join();
  }

  public void drop() {
    admin.dropTable(path(), false).join();
  }
}
