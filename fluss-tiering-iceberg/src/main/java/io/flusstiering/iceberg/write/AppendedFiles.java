package io.flusstiering.iceberg.write;

import io.flusstiering.arrow.RecordBatch;
import io.flusstiering.iceberg.table.FileSettings;
import io.flusstiering.iceberg.table.TableState;
import io.flusstiering.iceberg.types.IcebergValues;
import io.flusstiering.write.BatchSink;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import java.util.function.Supplier;
import org.apache.fluss.types.RowType;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.Metrics;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.encryption.EncryptedFiles;
import org.apache.iceberg.formats.FormatModelRegistry;
import org.apache.iceberg.io.DataWriter;
import org.apache.iceberg.io.OutputFile;
import org.jspecify.annotations.Nullable;

/**
 * Files written row by row by Iceberg's own writers, for what the encoder does not do. Those cannot
 * be told to flush, so giving memory back ends the file.
 */
final class AppendedFiles<F> implements BatchSink<F> {
  /** A guess at the compression buffers of an open file. */
  private static final long FILE_OVERHEAD = 1 << 20;

  private final Supplier<OutputFile> newFile;
  private final TableState table;
  private final FileSettings.Layout layout;
  private final long targetLength;
  private final IcebergValues.Records records;
  private final Function<WrittenFile, F> describe;
  private final List<F> finished = new ArrayList<>();
  private @Nullable DataWriter<Record> writer;
  private long length;

  AppendedFiles(
      Supplier<OutputFile> newFile,
      TableState table,
      RowType rowType,
      FileSettings.Layout layout,
      long targetLength,
      Function<WrittenFile, F> describe) {
    this.newFile = newFile;
    this.table = table;
    this.layout = layout;
    this.targetLength = targetLength;
    this.describe = describe;
    IcebergValues values =
        table.settings().format() == FileFormat.ORC ? IcebergValues.ORC : IcebergValues.GENERIC;
    records = values.records(rowType, layout.schema().asStruct());
  }

  @Override
  public void write(RecordBatch batch) throws IOException {
    if (writer == null) {
      writer =
          FormatModelRegistry.<Record, Object>dataWriteBuilder(
                  table.settings().format(),
                  Record.class,
                  EncryptedFiles.plainAsEncryptedOutput(newFile.get()))
              .schema(layout.schema())
              .spec(PartitionSpec.unpartitioned())
              .setAll(table.metadata().properties())
              .metricsConfig(layout.metrics())
              .overwrite()
              .build();
    }
    for (int row = batch.from(); row < batch.to(); row++) {
      writer.write(records.read(batch.columns(), row));
    }
    length = writer.length();
    if (length >= targetLength) {
      flush();
    }
  }

  @Override
  public long memory() {
    return writer == null ? 0 : FILE_OVERHEAD + length;
  }

  @Override
  public void flush() throws IOException {
    DataWriter<Record> open = writer;
    close();
    if (open != null) {
      DataFile file = open.toDataFile();
      Metrics metrics =
          new Metrics(
              file.recordCount(),
              file.columnSizes(),
              file.valueCounts(),
              file.nullValueCounts(),
              file.nanValueCounts(),
              file.lowerBounds(),
              file.upperBounds());
      List<Long> splits = Objects.requireNonNullElse(file.splitOffsets(), List.of());
      finished.add(
          describe.apply(
              new WrittenFile(
                  file.location(), file.format(), file.fileSizeInBytes(), metrics, splits)));
    }
  }

  @Override
  public List<F> finish() throws IOException {
    flush();
    return finished;
  }

  @Override
  public void close() throws IOException {
    DataWriter<Record> open = writer;
    writer = null;
    if (open != null) {
      open.close();
    }
  }
}
