package io.flusstiering.engine.sink;

import io.flusstiering.arrow.FlinkTypes;
import io.flusstiering.arrow.RowDataBatcher;
import io.flusstiering.engine.columns.ColumnMapping;
import io.flusstiering.engine.columns.KeyPrecision;
import io.flusstiering.engine.columns.WriterFeed;
import io.flusstiering.engine.targets.Targets;
import io.flusstiering.lake.Bucketing;
import io.flusstiering.lake.LakeMerging;
import io.flusstiering.lake.LakeTable;
import io.flusstiering.lake.LakeWriter;
import io.flusstiering.lake.RecordBatchWriter;
import io.flusstiering.lake.WriteContext;
import io.flusstiering.merge.MergedTable;
import io.flusstiering.merge.RetractionMode;
import io.flusstiering.round.SinkEngine;
import io.flusstiering.round.SinkFileScope;
import io.flusstiering.round.SinkFiles;
import io.flusstiering.round.SinkInput;
import io.flusstiering.round.TieringException;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.flink.table.data.RowData;
import org.apache.flink.types.RowKind;
import org.apache.fluss.types.RowType;
import org.jspecify.annotations.Nullable;

/** Passes Flink's rows to a lake writer, a batch at a time. */
public final class RowDataWriter implements SinkEngine.Writer {
  /** What one of a sink's writers may use. */
  public record Share(int index, long memory, Path tempDirectory) {}

  private final String tableId;
  private final SinkFailures failures;
  private final BufferAllocator allocator = new RootAllocator();
  private final RowDataBatcher rows;
  private final LakeWriter writer;
  private final WriterFeed feed;

  private final SinkInput input;
  private final @Nullable SinkFileScope scope;

  /** Why the table takes no retractions, or null if it does. */
  private final @Nullable String retractionError;

  public RowDataWriter(
      Targets targets,
      LakeTable lake,
      SinkInput input,
      Share share,
      @Nullable SinkFileScope scope,
      SinkFailures failures)
      throws IOException {
    this.input = input;
    this.scope = scope;
    this.failures = failures;
    tableId = lake.id();
    RowType all = FlinkTypes.columns(input.type(), input.key());
    RowType carried = all.project(input.carried());
    ColumnMapping mapping = ColumnMapping.of(carried, lake.columns());
    retractionError = input.key().isEmpty() ? null : checkMergeRules(lake, mapping);
    rows = new RowDataBatcher(all, carried, input.key(), allocator);
    writer =
        lake.newWriter(
            new WriteContext(
                mapping.rowType(),
                List.of(),
                new Bucketing(List.of(), 1, ""),
                share.index(),
                allocator,
                share::memory,
                share.tempDirectory(),
                mapping.absentColumns(),
                () -> {}));
    RecordBatchWriter batches =
        Targets.takesBatches(targets.factory(), lake) ? (RecordBatchWriter) writer : null;
    feed =
        new WriterFeed(
            writer,
            batches,
            mapping,
            new KeyPrecision(mapping.rowType(), lake),
            share.index(),
            allocator,
            written -> {});
    feed.schema(carried);
  }

  @Override
  public void write(RowData row) {
    if (retractionError != null
        && (row.getRowKind() == RowKind.UPDATE_BEFORE || row.getRowKind() == RowKind.DELETE)) {
      throw failures.explain(
          TieringException.permanent(
              "A row is of kind %s. %s".formatted(row.getRowKind(), retractionError)));
    }
    try {
      rows.add(row);
    } catch (IllegalArgumentException e) {
      throw failures.explain(TieringException.permanent(String.valueOf(e.getMessage())));
    }
    if (rows.isFull()) {
      failures.explained(this::passOn);
    }
  }

  @Override
  public SinkFiles finish(boolean endsInput) {
    return failures.explained(
        () -> {
          long rowCount = passOn();
          byte[] result = writer.finish();
          if (!input.key().isEmpty()) {
            result =
                MergedTable.withRetractionMode(
                    result,
                    new RetractionMode(
                        true,
                        input.hasColumnList(),
                        input.statement().isMaterialized(),
                        scope != null && !endsInput));
          }
          return new SinkFiles(
              tableId, rowCount, result, Objects.requireNonNullElse(scope, SinkFileScope.NONE));
        });
  }

  @Override
  public void close() {
    // A cancelled task's interrupt has done its work, and would keep files from being deleted.
    boolean interrupted = Thread.interrupted();
    failures.explained(
        () -> {
          try (allocator;
              rows;
              writer;
              feed) {
            return true;
          }
        });
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
  }

  /**
   * Rejects here what the commit could not apply, since a checkpoint would hold such changes for
   * good.
   *
   * @return why the table takes no retractions, or null if it does
   */
  private @Nullable String checkMergeRules(LakeTable lake, ColumnMapping mapping) {
    LakeMerging merging = lake.merging().orElseThrow(MergedTable::notSupported);
    if (!mapping.absentColumns().isEmpty() && !merging.combinesRows()) {
      MergedTable.checkHasNoOwnRules(lake);
    }
    if (input.statement().omitsBeforeImages() && merging.requiresBeforeImages()) {
      throw TieringException.permanent(
          "The table's merge engine needs the before image of each update, but the query was planned without them: the table has changed since, or the SQL client could not read it. Submit the statement again from a client with access to the lake.");
    }
    return merging.findRetractionError().orElse(null);
  }

  /** Returns the rows so far. */
  private long passOn() throws IOException {
    if (!rows.isEmpty()) {
      feed.batch(rows.take(), feed.rows(), System.currentTimeMillis());
    }
    return feed.rows();
  }
}
