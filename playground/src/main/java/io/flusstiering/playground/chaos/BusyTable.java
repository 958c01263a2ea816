package io.flusstiering.playground.chaos;

import io.flusstiering.playground.Digest;
import io.flusstiering.playground.FlussCluster;
import io.flusstiering.playground.SourceTable;
import io.flusstiering.playground.StrayFiles;
import io.flusstiering.playground.Warehouse;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.apache.fluss.client.Connection;
import org.apache.fluss.client.ConnectionFactory;
import org.apache.fluss.client.admin.OffsetSpec;
import org.apache.fluss.client.table.Table;
import org.apache.fluss.client.table.scanner.ScanRecord;
import org.apache.fluss.client.table.scanner.log.LogScanner;
import org.apache.fluss.client.table.writer.AppendWriter;
import org.apache.fluss.client.table.writer.UpsertWriter;
import org.apache.fluss.config.Configuration;
import org.apache.fluss.metadata.Schema;
import org.apache.fluss.metadata.TableDescriptor;
import org.apache.fluss.metadata.TablePath;
import org.apache.fluss.record.ChangeType;
import org.apache.fluss.row.BinaryString;
import org.apache.fluss.row.GenericRow;
import org.apache.fluss.types.DataTypes;

/**
 * A log or keyed table that a thread writes to until told to stop. A write to a dying server may
 * land twice or not at all, so what the lake must hold is read back from Fluss's log.
 */
final class BusyTable {
  private static final List<Integer> BUCKETS = List.of(0, 1);
  private static final int ROWS_A_WRITE = 50;
  private static final int KEYS = 5_000;

  private final FlussCluster fluss;
  private final TablePath path;
  private final boolean keyed;
  private final Random random;
  private final Thread writer = new Thread(this::writeUntilStopped, "chaos-writer");
  private final Semaphore turn = new Semaphore(1, true);
  private volatile boolean stopped;
  private long written;

  private BusyTable(FlussCluster fluss, TablePath path, boolean keyed, long seed) {
    this.fluss = fluss;
    this.path = path;
    this.keyed = keyed;
    random = new Random(seed);
  }

  static BusyTable start(FlussCluster fluss, String name, boolean keyed, long seed) {
    Schema.Builder schema =
        Schema.newBuilder().column("id", DataTypes.BIGINT()).column("name", DataTypes.STRING());
    TablePath path = TablePath.of("chaos", name);
    SourceTable.create(
        fluss,
        path,
        TableDescriptor.builder()
            .schema((keyed ? schema.primaryKey("id") : schema).build())
            .distributedBy(BUCKETS.size(), "id")
            .property("table.datalake.enabled", "true")
            .property("table.datalake.freshness", "1s")
            .property("table.datalake.auto-compaction", "true")
            .property("table.datalake.auto-expire-snapshot", "true")
            .customProperty("paimon.snapshot.num-retained.min", "1")
            .customProperty("paimon.snapshot.time-retained", "10s")
            .customProperty("iceberg.history.expire.max-snapshot-age-ms", "10000")
            .build());
    BusyTable table = new BusyTable(fluss, path, keyed, seed);
    table.writer.setDaemon(true);
    table.writer.start();
    return table;
  }

  /** A new leader may report an older end than the one that was tiered. */
  long writtenOffsets() {
    return Math.max(endOffsets(), tieredOffsets());
  }

  private long endOffsets() {
    return ends().values().stream().mapToLong(Long::longValue).sum();
  }

  long tieredOffsets() {
    return fluss.tieredOffsets(path);
  }

  /** Returns once the write under way has ended. */
  void holdWrites() {
    turn.acquireUninterruptibly();
  }

  void resumeWrites() {
    turn.release();
  }

  void stopWriting() {
    stopped = true;
  }

  boolean isStillAndTiered() {
    return !writer.isAlive() && tieredOffsets() == endOffsets();
  }

  /** Fails unless the lake's own reader finds exactly the rows of Fluss. Returns their number. */
  long verify() {
    Digest expected = replayLog();
    Digest found = Warehouse.of(fluss).read(path, List.of("id", "name")).digest();
    if (!found.equals(expected)) {
      throw new AssertionError(
          "%s is %s in Fluss but %s in the lake".formatted(path, expected, found));
    }
    return found.rows();
  }

  TablePath path() {
    return path;
  }

  List<String> strayFiles() {
    return StrayFiles.of(Warehouse.of(fluss), path);
  }

  void drop() {
    fluss.connection().getAdmin().dropTable(path, false).join();
  }

  private Map<Integer, Long> ends() {
    return fluss
        .connection()
        .getAdmin()
        .listOffsets(path, BUCKETS, new OffsetSpec.LatestSpec())
        .all()
        .orTimeout(30, TimeUnit.SECONDS)
        .join();
  }

  @SuppressWarnings("try") // Fluss declares close() to throw Exception.
  private Digest replayLog() {
    Map<Integer, Long> unread = new HashMap<>(ends());
    Digest digest = Digest.EMPTY;
    try (LogScanner log = fluss.connection().getTable(path).newScan().createLogScanner()) {
      BUCKETS.forEach(log::subscribeFromBeginning);
      long deadline = System.nanoTime() + Duration.ofMinutes(5).toNanos();
      while (!unread.isEmpty() && System.nanoTime() < deadline) {
        var records = log.poll(Duration.ofSeconds(1));
        for (var bucket : records.buckets()) {
          for (ScanRecord change : records.records(bucket)) {
            List<?> row =
                List.of(change.getRow().getLong(0), change.getRow().getString(1).toString());
            ChangeType type = change.getChangeType();
            boolean goes = type == ChangeType.DELETE || type == ChangeType.UPDATE_BEFORE;
            digest = goes ? digest.minus(row) : digest.plus(row);
            unread.remove(bucket.getBucket(), change.logOffset() + 1);
          }
        }
      }
    } catch (Exception e) {
      throw new IllegalStateException("Could not read the log of " + path, e);
    }
    return digest;
  }

  /** Ends only after a write that has succeeded, so that no other is still under way. */
  private void writeUntilStopped() {
    Map<String, String> settings =
        Map.of(
            "bootstrap.servers", fluss.bootstrapServers(),
            "client.writer.enable-idempotence", "false",
            "client.writer.retries", "0",
            "client.writer.batch-timeout", "10ms");
    while (true) {
      try {
        writeThrough(ConnectionFactory.createConnection(Configuration.fromMap(settings)));
        return;
      } catch (Exception serverIsDown) {
        LockSupport.parkNanos(Duration.ofMillis(500).toNanos());
      }
    }
  }

  private void writeThrough(Connection connection) throws Exception {
    try {
      Table table = connection.getTable(path);
      do {
        writeOnce(table);
        LockSupport.parkNanos(Duration.ofMillis(100).toNanos());
      } while (!stopped);
    } finally {
      // By default it would wait for ever for writes that have no leader to go to.
      connection.close(Duration.ofMillis(100));
    }
  }

  private void writeOnce(Table table) throws Exception {
    turn.acquire();
    try {
      List<CompletableFuture<?>> writes =
          keyed
              ? change(table.newUpsert().createWriter())
              : append(table.newAppend().createWriter());
      CompletableFuture.allOf(writes.toArray(CompletableFuture<?>[]::new)).get(5, TimeUnit.SECONDS);
    } finally {
      turn.release();
    }
  }

  private List<CompletableFuture<?>> append(AppendWriter log) {
    List<CompletableFuture<?>> writes = new ArrayList<>();
    for (int i = 0; i < ROWS_A_WRITE; i++) {
      writes.add(log.append(row(written)));
    }
    return writes;
  }

  /** The deletes come first: one of an absent key leaves no record to see the log's end by. */
  private List<CompletableFuture<?>> change(UpsertWriter keys) {
    List<CompletableFuture<?>> writes = new ArrayList<>();
    for (int i = 0; i < ROWS_A_WRITE; i++) {
      GenericRow row = row(random.nextInt(KEYS));
      writes.add(i < ROWS_A_WRITE / 5 ? keys.delete(row) : keys.upsert(row));
    }
    return writes;
  }

  private GenericRow row(long id) {
    return GenericRow.of(id, BinaryString.fromString("write " + written++));
  }
}
