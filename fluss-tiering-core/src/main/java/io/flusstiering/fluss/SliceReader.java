package io.flusstiering.fluss;

import io.flusstiering.round.Recovery;
import io.flusstiering.round.Slice;
import io.flusstiering.round.SourceTable;
import io.flusstiering.round.TieringException;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.LockSupport;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.fluss.client.table.Table;
import org.apache.fluss.client.table.scanner.batch.BatchScanner;
import org.apache.fluss.metadata.TableInfo;
import org.apache.fluss.record.ChangeType;
import org.apache.fluss.row.InternalRow;
import org.apache.fluss.types.RowType;
import org.apache.fluss.utils.CloseableIterator;

/** Reads slices of one table. Several threads may use it at once. */
public final class SliceReader {
  /** A new leader's high watermark may trail the old one's for a moment. */
  private static final Duration PAUSE = Duration.ofMillis(100);

  private final FlussClient client;
  private final TableInfo info;
  private final SourceTable table;
  private final Map<Integer, RowType> schemas = new ConcurrentHashMap<>();

  public SliceReader(FlussClient client, TableInfo info) {
    this.client = client;
    this.info = info;
    table = FlussCatalog.identify(info);
    schemas.put(info.getSchemaId(), info.getRowType());
  }

  public RowType schema(int schemaId) throws IOException {
    RowType schema = schemas.get(schemaId);
    if (schema == null) {
      schema = new FlussCatalog(client).schema(table, schemaId);
      schemas.put(schemaId, schema);
    }
    return schema;
  }

  public void read(Slice slice, ChangeHandler handler, BufferAllocator allocator)
      throws IOException {
    if (slice.kvSnapshotId() != null) {
      readSnapshot(slice, slice.kvSnapshotId(), handler);
    }
    long offset = slice.start();
    try (LogFetcher fetcher = new LogFetcher(client, table, slice, allocator);
        LogDecoder decoder =
            new LogDecoder(
                info.getTableConfig().getLogFormat(), this::schema, handler, allocator)) {
      while (offset < slice.stop()) {
        LogChunk chunk = fetcher.next(offset);
        if (chunk.length() > 0) {
          offset = decoder.decode(chunk, offset, slice.stop());
          handler.alive();
        } else {
          pause();
        }
      }
    } catch (LogGapException e) {
      throw gap(slice, offset);
    }
  }

  private void readSnapshot(Slice slice, long snapshotId, ChangeHandler handler)
      throws IOException {
    Table current = client.connection().getTable(info.getTablePath());
    handler.schema(current.getTableInfo().getRowType());
    try (BatchScanner scanner =
        current
            .newScan()
            .createBatchScanner(FlussClient.tableBucket(table, slice.bucket()), snapshotId)) {
      for (CloseableIterator<InternalRow> rows = scanner.pollBatch(PAUSE);
          rows != null;
          rows = scanner.pollBatch(PAUSE)) {
        while (rows.hasNext()) {
          handler.row(ChangeType.INSERT, rows.next(), -1, -1);
        }
      }
    }
  }

  private static void pause() throws IOException {
    LockSupport.parkNanos(PAUSE.toNanos());
    if (Thread.interrupted()) {
      throw new IOException("Interrupted while waiting for Fluss");
    }
  }

  private TieringException gap(Slice slice, long offset) throws IOException {
    Long earliest =
        new LogOffsets(client).earliest(table, List.of(slice.bucket())).get(slice.bucket());
    return Recovery.pause(
        table,
        "There is a gap in %s: the lake needs offset %d next, which the log does not hold (it starts at %s)."
            .formatted(slice.bucket(), offset, earliest));
  }
}
