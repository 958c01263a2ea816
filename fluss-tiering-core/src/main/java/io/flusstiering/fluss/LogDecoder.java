package io.flusstiering.fluss;

import io.flusstiering.arrow.ArrowTypes;
import io.flusstiering.arrow.RecordBatch;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.FieldVector;
import org.apache.fluss.memory.MemorySegment;
import org.apache.fluss.metadata.KvFormat;
import org.apache.fluss.metadata.LogFormat;
import org.apache.fluss.record.ChangeType;
import org.apache.fluss.record.DefaultLogRecordBatch;
import org.apache.fluss.record.LogRecordBatchFormat;
import org.apache.fluss.row.decode.RowDecoder;
import org.apache.fluss.types.DataType;
import org.apache.fluss.types.RowType;

/** Turns the bytes of a log into the changes between two offsets. */
final class LogDecoder implements AutoCloseable {

  /** A table's schemas by id. */
  @FunctionalInterface
  interface Schemas {
    RowType get(int schemaId) throws IOException;
  }

  private final LogFormat format;
  private final Schemas schemas;
  private final ChangeHandler handler;
  private final BufferAllocator allocator;
  private final ArrowDecoder arrow;
  private final DefaultLogRecordBatch batch = new DefaultLogRecordBatch();

  private int schemaId = -1;
  private DataType[] types = {};
  private List<FieldVector> vectors = List.of();
  private byte[] changes = {};

  LogDecoder(LogFormat format, Schemas schemas, ChangeHandler handler, BufferAllocator allocator) {
    this.format = format;
    this.schemas = schemas;
    this.handler = handler;
    this.allocator = allocator;
    arrow = new ArrowDecoder(allocator);
  }

  /**
   * Hands on the changes from offset {@code next} up to {@code stop} that the chunk holds.
   *
   * @return the offset to go on from. Batches without rows take offsets too.
   * @throws LogGapException if the chunk starts after {@code next}
   */
  long decode(LogChunk chunk, long next, long stop) throws IOException {
    ByteBuffer bytes = chunk.bytes();
    MemorySegment segment = MemorySegment.wrapOffHeapMemory(bytes);
    long offset = next;
    for (int at = 0; at < chunk.length() && offset < stop; at += batch.sizeInBytes()) {
      batch.pointTo(segment, at);
      if (batch.nextLogOffset() <= offset) {
        continue;
      }
      if (batch.baseLogOffset() > offset) {
        throw new LogGapException();
      }
      batch.ensureValid();
      int from = (int) (offset - batch.baseLogOffset());
      int to = (int) Math.min(batch.getRecordCount(), stop - batch.baseLogOffset());
      if (from < to) {
        useSchema(batch.schemaId());
        int records =
            at + LogRecordBatchFormat.recordBatchHeaderSize(batch.magic()) + statisticsLength();
        if (format == LogFormat.ARROW) {
          decodeColumns(bytes, at, records, from, to);
        } else {
          decodeRows(segment, records, from, to);
        }
      }
      offset = Math.min(batch.nextLogOffset(), stop);
    }
    return offset;
  }

  private int statisticsLength() {
    return batch.magic() == LogRecordBatchFormat.LOG_MAGIC_VALUE_V0
        ? 0
        : batch.getStatisticsLength();
  }

  private void decodeColumns(ByteBuffer bytes, int header, int position, int from, int to)
      throws IOException {
    byte attributes = bytes.get(header + LogRecordBatchFormat.attributeOffset(batch.magic()));
    boolean appendOnly = (attributes & DefaultLogRecordBatch.APPEND_ONLY_FLAG_MASK) != 0;
    int changeCount = appendOnly ? 0 : batch.getRecordCount();
    if (changes.length < changeCount) {
      changes = new byte[2 * changeCount];
    }
    bytes.get(position, changes, 0, changeCount);
    arrow.load(bytes, position + changeCount);
    handler.batch(
        new RecordBatch(vectors, appendOnly ? null : changes, from, to),
        batch.baseLogOffset(),
        batch.commitTimestamp());
  }

  private void decodeRows(MemorySegment segment, int position, int from, int to)
      throws IOException {
    RowDecoder rows =
        RowDecoder.create(
            format == LogFormat.INDEXED ? KvFormat.INDEXED : KvFormat.COMPACTED, types);
    long baseOffset = batch.baseLogOffset();
    long timestamp = batch.commitTimestamp();
    int at = position;
    // A record is its length, its change type and its row.
    for (int i = 0; i < to; i++) {
      int length = segment.getInt(at);
      if (i >= from) {
        handler.row(
            ChangeType.fromByteValue(segment.get(at + 4)),
            rows.decode(segment, at + 5, length - 1),
            baseOffset + i,
            timestamp);
      }
      at += 4 + length;
    }
  }

  private void useSchema(int id) throws IOException {
    if (id != schemaId) {
      RowType columns = schemas.get(id);
      types = columns.getChildren().toArray(DataType[]::new);
      vectors.forEach(FieldVector::close);
      vectors = format == LogFormat.ARROW ? ArrowTypes.newVectors(columns, allocator) : List.of();
      arrow.decodeInto(vectors);
      handler.schema(columns);
      schemaId = id;
    }
  }

  @Override
  public void close() {
    vectors.forEach(FieldVector::close);
    arrow.close();
  }
}
