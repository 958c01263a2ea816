package io.flusstiering.merge;

import io.flusstiering.arrow.RecordBatch;
import io.flusstiering.lake.LakeException;
import io.flusstiering.lake.LakeTable;
import io.flusstiering.lake.TableFiles;
import io.flusstiering.lake.WriteContext;
import io.flusstiering.write.BatchSink;
import io.flusstiering.write.SinkWriter;
import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Writes changes to a file as they come, for the commit to merge. */
final class StagingSink implements BatchSink<Staged>, SinkWriter.Outcome<Staged> {
  private final TableFiles files;
  private final String name;
  private final List<String> columns;
  private final int[] key;
  private final RowEncoder encoder;
  private @Nullable RowFile file;

  StagingSink(LakeTable table, TableFiles files, String name, WriteContext context) {
    this.files = files;
    this.name = name;
    columns =
        context.rowType().getFieldNames().stream()
            .filter(column -> !context.absentColumns().contains(column))
            .toList();
    if (!columns.containsAll(table.primaryKey())) {
      throw new LakeException(
          "A write to a keyed table must carry its primary key %s.".formatted(table.primaryKey()));
    }
    key = table.primaryKey().stream().mapToInt(context.rowType()::getFieldIndex).toArray();
    encoder = new RowEncoder(context.rowType(), table.columns(), columns);
  }

  @Override
  public void write(RecordBatch batch) throws IOException {
    if (file == null) {
      file = new RowFile(files, name, columns);
    }
    for (int i = batch.from(); i < batch.to(); i++) {
      for (int column : key) {
        if (batch.columns().get(column).isNull(i)) {
          throw new LakeException(
              ("A record has null in the key column '%s'. Filter such records out with a query"
                      + " into the sink, or choose another 'primary-key'.")
                  .formatted(batch.columns().get(column).getName()));
        }
      }
      file.write(encoder.encode(batch.change(i).toByteValue(), batch.columns(), i));
    }
  }

  /** Its one block of rows is all that it ever holds. */
  @Override
  public long memory() {
    return 0;
  }

  @Override
  public void flush() {}

  @Override
  public List<Staged> finish() throws IOException {
    if (file != null) {
      file.finish();
    }
    return List.of(new Staged(file == null ? "" : name, columns, RetractionMode.FLUSS_CHANGELOG));
  }

  @Override
  public byte[] describe(List<Staged> staged) throws IOException {
    return staged.get(0).toBytes();
  }

  @Override
  public void deleteFiles() throws IOException {
    files.delete(name);
  }

  @Override
  public void close() throws IOException {
    if (file != null) {
      file.close();
    }
  }
}
