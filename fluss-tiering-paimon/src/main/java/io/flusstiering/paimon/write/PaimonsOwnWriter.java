package io.flusstiering.paimon.write;

import io.flusstiering.arrow.RecordBatch;
import io.flusstiering.arrow.ValueReader;
import io.flusstiering.lake.RecordBatchWriter;
import io.flusstiering.lake.WriteContext;
import io.flusstiering.paimon.store.Tables;
import io.flusstiering.paimon.types.PaimonValues;
import java.io.IOException;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.apache.fluss.record.ChangeType;
import org.apache.fluss.row.InternalRow;
import org.apache.paimon.CoreOptions;
import org.apache.paimon.data.GenericRow;
import org.apache.paimon.disk.IOManager;
import org.apache.paimon.io.BundleRecords;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.table.sink.CommitMessage;
import org.apache.paimon.table.sink.TableWriteImpl;
import org.apache.paimon.types.RowKind;
import org.jspecify.annotations.Nullable;

/** Writes through Paimon, for tables that ask for more than our encoder does. */
public final class PaimonsOwnWriter implements RecordBatchWriter {
  /** Paimon's sort buffer needs some pages, and a row must fit into it. */
  private static final long LEAST_BUFFER = 8 << 20;

  /** How changes reach Paimon. */
  public enum Mode {
    /** As rows. A before image passes only together with its after image. */
    ROWS,
    /** As rows, with every before image. */
    ALL_CHANGES,
    BUNDLES
  }

  private final FileStoreTable table;
  private final Placement placement;
  private final Mode mode;
  private final ValueReader.Rows batchRows;
  private final Function<InternalRow, GenericRow> toPaimon;
  private final int[] key;
  private final boolean wantsBeforeImages;
  private final boolean writesOrc;
  private final List<String> columnNames;
  private final IOManager spill;
  private final TableWriteImpl<?> write;
  private @Nullable GenericRow beforeImage;

  public PaimonsOwnWriter(
      FileStoreTable table, WriteContext context, Placement placement, Mode mode) {
    this.table = table;
    this.placement = placement;
    this.mode = mode;
    batchRows = ValueReader.rows(context.rowType());
    toPaimon = PaimonValues.rows(context.rowType(), table.rowType());
    key = table.rowType().getFieldIndices(table.primaryKeys());
    CoreOptions options = table.coreOptions();
    wantsBeforeImages = wantsBeforeImages(options);
    writesOrc = OrcTimestamps.appliesTo(options);
    columnNames = table.rowType().getFieldNames();
    // Paimon fixes its buffer's size now, and the share may shrink later.
    long share = Math.max(LEAST_BUFFER, context.memory().getAsLong() / 2);
    Map<String, String> changes =
        Map.of(
            CoreOptions.WRITE_ONLY.key(), "true",
            CoreOptions.BUCKET.key(), String.valueOf(placement.bucketCount()),
            CoreOptions.WRITE_BUFFER_SIZE.key(),
                String.valueOf(Math.min(share, options.writeBufferSize())));
    spill = IOManager.create(context.tempDirectory().toString());
    write =
        table.copy(Tables.schemaWith(table, changes)).newWrite(Tables.NO_USER).withIOManager(spill);
    if (key.length == 0) {
      // The commit numbers an append table's files.
      write.withIgnorePreviousFiles(true);
    }
  }

  /** Elsewhere a before image is refused, or can outrank its after image and delete the row. */
  private static boolean wantsBeforeImages(CoreOptions options) {
    return options.sequenceField().isEmpty()
        && (options.mergeEngine() == CoreOptions.MergeEngine.DEDUPLICATE
            || options.mergeEngine() == CoreOptions.MergeEngine.AGGREGATE);
  }

  @Override
  public void write(ChangeType change, InternalRow given) throws IOException {
    GenericRow row = toPaimon.apply(given);
    if (writesOrc) {
      OrcTimestamps.check(row, columnNames);
    }
    if (key.length > 0) {
      row.setRowKind(PaimonValues.kind(change));
    }
    // Paimon takes a before image for a delete, so it passes only together with its after image.
    GenericRow before = beforeImage;
    beforeImage = null;
    if (row.getRowKind() == RowKind.UPDATE_BEFORE && mode != Mode.ALL_CHANGES) {
      beforeImage = wantsBeforeImages ? row : null;
      return;
    }
    if (before != null && row.getRowKind() == RowKind.UPDATE_AFTER && sameKey(before, row)) {
      write(before);
    }
    write(row);
  }

  @Override
  public void write(RecordBatch batch) throws IOException {
    if (mode == Mode.BUNDLES) {
      writeBundles(batch);
      return;
    }
    for (int row = batch.from(); row < batch.to(); row++) {
      write(batch.change(row), batchRows.read(batch.columns(), row));
    }
  }

  @Override
  public byte[] finish() throws IOException {
    List<CommitMessage> messages;
    try {
      messages = write.prepareCommit();
    } catch (Exception e) {
      throw failure(e);
    }
    return Results.write(messages);
  }

  /** Paimon deletes the files that it has not handed over. */
  @Override
  public void close() throws IOException {
    try (spill) {
      write.close();
    } catch (Exception e) {
      throw failure(e);
    }
  }

  private void write(GenericRow row) throws IOException {
    try {
      if (placement.onlyBucket().isPresent()) {
        write.write(row, placement.onlyBucket().getAsInt());
      } else {
        write.write(row);
      }
    } catch (Exception e) {
      throw failure(e);
    }
  }

  private void writeBundles(RecordBatch batch) throws IOException {
    int from = batch.from();
    while (from < batch.to()) {
      Destination destination = placement.route(batch, from);
      int to = placement.isConstant() ? batch.to() : from + 1;
      while (to < batch.to() && placement.route(batch, to).equals(destination)) {
        to++;
      }
      try {
        write.writeBundle(
            destination.partition(), destination.bucket(), bundle(batch.rows(from, to)));
      } catch (Exception e) {
        throw failure(e);
      }
      from = to;
    }
  }

  private BundleRecords bundle(RecordBatch batch) {
    return new BundleRecords() {
      @Override
      public long rowCount() {
        return batch.size();
      }

      @Override
      public Iterator<org.apache.paimon.data.InternalRow> iterator() {
        return IntStream.range(batch.from(), batch.to())
            .<org.apache.paimon.data.InternalRow>mapToObj(
                row -> toPaimon.apply(batchRows.read(batch.columns(), row)))
            .iterator();
      }
    };
  }

  private boolean sameKey(GenericRow one, GenericRow other) {
    return Arrays.stream(key).allMatch(i -> Objects.deepEquals(one.getField(i), other.getField(i)));
  }

  private IOException failure(Exception cause) {
    return new IOException(
        "Paimon could not write to %s: %s".formatted(table.fullName(), cause.getMessage()), cause);
  }
}
