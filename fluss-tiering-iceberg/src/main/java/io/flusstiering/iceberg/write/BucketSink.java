package io.flusstiering.iceberg.write;

import io.flusstiering.arrow.RecordBatch;
import io.flusstiering.iceberg.table.History;
import io.flusstiering.iceberg.table.TableState;
import io.flusstiering.lake.WriteContext;
import io.flusstiering.write.BatchSink;
import io.flusstiering.write.ChangeBuffer;
import io.flusstiering.write.FanOut;
import io.flusstiering.write.SinkWriter;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.iceberg.DataFile;
import org.jspecify.annotations.Nullable;

/** Puts a writer's stages together. That waits for the first row, which names the partition. */
public final class BucketSink implements BatchSink<DataFile>, SinkWriter.Outcome<DataFile> {
  private final TableState table;
  private final RowIndexes indexes;
  private final WriteContext context;
  private final List<String> created = new ArrayList<>();
  private final WriteDefaults defaults;
  private @Nullable BatchSink<DataFile> stages;
  private @Nullable KeyedSink keyed;

  public BucketSink(TableState table, RowIndexes indexes, WriteContext context) {
    this.indexes = indexes;
    this.table = table;
    this.context = context;
    defaults = new WriteDefaults(table.metadata().schema(), context);
  }

  @Override
  public void write(RecordBatch input) throws IOException {
    RecordBatch batch = defaults.fill(input);
    if (stages == null) {
      stages = assemble(batch);
    }
    stages.write(batch);
  }

  private BatchSink<DataFile> assemble(RecordBatch first) throws IOException {
    Partitioner partitioner = new Partitioner(table.metadata(), context, first);
    List<String> key = table.primaryKey();
    if (key.isEmpty()) {
      return rows(new NewFiles(table, context.bucket() + "-", created), partitioner, first);
    }
    KeyScope scope = new KeyScope(table, context, partitioner, first);
    NewFiles files = new NewFiles(table, scope.filePrefix(), created);
    keyed =
        new KeyedSink(
            table, context, indexes, scope, partitioner, rows(files, partitioner, first), files);
    int[] keyColumns = key.stream().mapToInt(context.rowType()::getFieldIndex).toArray();
    return ChangeBuffer.inArrivalOrder(context.rowType(), keyColumns, context.allocator(), keyed);
  }

  private BatchSink<DataFile> rows(NewFiles files, Partitioner partitioner, RecordBatch first) {
    return partitioner.isConstant()
        ? files.rows(context.rowType(), partitioner.route(first, first.from()))
        : new FanOut<>(context, partitioner, partition -> files.rows(context.rowType(), partition));
  }

  @Override
  public long memory() {
    return stages == null ? 0 : stages.memory();
  }

  @Override
  public void flush() throws IOException {
    if (stages != null) {
      stages.flush();
    }
  }

  @Override
  public List<DataFile> finish() throws IOException {
    return stages == null ? List.of() : stages.finish();
  }

  @Override
  public byte[] describe(List<DataFile> files) throws IOException {
    WriteResult result =
        new WriteResult(
            History.currentId(table.metadata()), files, keyed == null ? null : keyed.deletes());
    return result.toBytes(table.id(), table.metadata().specsById(), created);
  }

  @Override
  public void deleteFiles() throws IOException {
    table.delete(created);
    created.clear();
  }

  @Override
  public void close() throws IOException {
    BatchSink<DataFile> open = stages;
    stages = null;
    try (defaults) {
      if (open != null) {
        open.close();
      }
    }
  }
}
