package io.flusstiering.engine.inspection;

import io.flusstiering.arrow.RecordBatch;
import io.flusstiering.arrow.ValueReader;
import io.flusstiering.engine.columns.AlignedRow;
import io.flusstiering.engine.columns.ColumnMapping;
import io.flusstiering.fluss.ChangeHandler;
import io.flusstiering.fluss.FlussCatalog;
import io.flusstiering.fluss.KvSnapshots;
import io.flusstiering.fluss.SliceReader;
import io.flusstiering.round.Bucket;
import io.flusstiering.round.Slice;
import io.flusstiering.verify.Sighting.Kind;
import java.io.IOException;
import java.util.Objects;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.fluss.record.ChangeType;
import org.apache.fluss.row.InternalRow;
import org.apache.fluss.types.RowType;
import org.jspecify.annotations.Nullable;

/**
 * What Fluss still holds of a bucket's tiered rows: its log from {@code start} up to the committed
 * offset, or a kv snapshot and the log between it and that offset.
 */
record HeldLog(
    Bucket bucket,
    FlussCatalog.Partition partition,
    KvSnapshots.@Nullable Snapshot snapshot,
    long start,
    long committed) {

  /** Takes rows in the lake table's columns. */
  @FunctionalInterface
  interface Visitor {
    void visit(Kind kind, InternalRow row) throws IOException;
  }

  /** Whether every row that the lake should have is among these. */
  boolean isWhole() {
    return snapshot != null || start == 0 || committed == 0;
  }

  String name() {
    return "bucket "
        + bucket.id()
        + (partition.name().isEmpty() ? "" : " of partition " + partition.name());
  }

  void replay(SliceReader reader, ColumnMapping mapping, Visitor visitor) throws IOException {
    if (snapshot == null) {
      read(reader, mapping, slice(null, start, committed), visitor);
      return;
    }
    read(reader, mapping, slice(snapshot.id(), snapshot.logOffset(), committed), visitor);
    // The snapshot may be newer than the lake. It then tells nothing of the keys changed since.
    read(
        reader,
        mapping,
        slice(null, committed, snapshot.logOffset()),
        (kind, row) -> visitor.visit(Kind.FORGOTTEN, row));
  }

  private Slice slice(@Nullable Long snapshotId, long from, long to) {
    return new Slice(bucket, partition.bucketCount(), true, snapshotId, from, Math.max(from, to));
  }

  private void read(SliceReader reader, ColumnMapping mapping, Slice slice, Visitor visitor)
      throws IOException {
    try (BufferAllocator allocator = new RootAllocator()) {
      reader.read(slice, new Rows(mapping, bucket.id(), visitor), allocator);
    }
  }

  private static final class Rows implements ChangeHandler {
    private final ColumnMapping mapping;
    private final int bucket;
    private final Visitor visitor;
    private @Nullable AlignedRow aligned;
    private ValueReader.@Nullable Rows values;

    Rows(ColumnMapping mapping, int bucket, Visitor visitor) {
      this.mapping = mapping;
      this.bucket = bucket;
      this.visitor = visitor;
    }

    @Override
    public void schema(RowType columns) {
      aligned = new AlignedRow(mapping, columns, bucket);
      values = ValueReader.rows(columns);
    }

    @Override
    public void batch(RecordBatch batch, long baseOffset, long timestamp) throws IOException {
      for (int i = batch.from(); i < batch.to(); i++) {
        InternalRow row = Objects.requireNonNull(values).read(batch.columns(), i);
        row(batch.change(i), row, baseOffset + i, timestamp);
      }
    }

    @Override
    public void row(ChangeType change, InternalRow row, long offset, long timestamp)
        throws IOException {
      Kind kind =
          switch (change) {
            case APPEND_ONLY -> Kind.APPENDED;
            case INSERT, UPDATE_AFTER -> Kind.PUT;
            case DELETE -> Kind.DELETED;
            case UPDATE_BEFORE -> null;
          };
      if (kind != null) {
        visitor.visit(kind, Objects.requireNonNull(aligned).of(row, offset, timestamp));
      }
    }

    @Override
    public void alive() {}
  }
}
