package io.flusstiering.iceberg.write;

import static java.util.Objects.requireNonNull;

import io.flusstiering.arrow.RecordBatch;
import io.flusstiering.iceberg.table.FileSettings;
import io.flusstiering.parquet.FloatBounds;
import io.flusstiering.parquet.ParquetEncoder;
import io.flusstiering.parquet.ParquetSummary;
import io.flusstiering.write.RollingFiles;
import java.io.IOException;
import java.io.OutputStream;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.fluss.types.RowType;
import org.apache.iceberg.FieldMetrics;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.io.OutputFile;
import org.apache.iceberg.parquet.ParquetUtil;
import org.apache.iceberg.types.Type;
import org.apache.parquet.hadoop.metadata.ColumnChunkMetaData;
import org.apache.parquet.hadoop.metadata.ColumnPath;
import org.apache.parquet.hadoop.metadata.ParquetMetadata;

/** A Parquet file written column by column. */
final class EncodedFile<F> implements RollingFiles.File<F> {
  private final String location;
  private final FileSettings.Layout layout;
  private final Function<WrittenFile, F> describe;
  private final ParquetEncoder encoder;

  EncodedFile(
      OutputFile file,
      RowType rowType,
      FileSettings.Layout layout,
      Function<WrittenFile, F> describe)
      throws IOException {
    this.layout = layout;
    this.describe = describe;
    location = file.location();
    // The name is unique, so an object store need not be asked whether it is free.
    OutputStream out = file.createOrOverwrite();
    try {
      encoder =
          new ParquetEncoder(
              ParquetEncoder.outputFile(out),
              rowType,
              layout.parquet(),
              requireNonNull(layout.encoder()));
    } catch (IOException | RuntimeException e) {
      try (out) {
        throw e;
      }
    }
  }

  @Override
  public void write(RecordBatch batch) throws IOException {
    encoder.write(batch);
  }

  @Override
  public long memory() {
    return encoder.memory();
  }

  @Override
  public long length() {
    return encoder.length();
  }

  @Override
  public void flush() throws IOException {
    encoder.flush();
  }

  @Override
  public List<F> finish() throws IOException {
    ParquetSummary summary = encoder.finish();
    Stream<FieldMetrics<?>> floats =
        summary.floats().entrySet().stream()
            .map(column -> floatMetrics(summary.footer(), column.getKey(), column.getValue()));
    return List.of(
        describe.apply(
            new WrittenFile(
                location,
                FileFormat.PARQUET,
                summary.length(),
                ParquetUtil.footerMetrics(summary.footer(), floats, layout.metrics()),
                ParquetUtil.getSplitOffsets(summary.footer()))));
  }

  /** A footer has no NaN counts, and its bounds are not Iceberg's where NaN or zeros occur. */
  private FieldMetrics<?> floatMetrics(
      ParquetMetadata footer, ColumnPath path, FloatBounds bounds) {
    List<ColumnChunkMetaData> chunks =
        footer.getBlocks().stream()
            .flatMap(block -> block.getColumns().stream())
            .filter(chunk -> chunk.getPath().equals(path))
            .toList();
    long values = chunks.stream().mapToLong(ColumnChunkMetaData::getValueCount).sum();
    long nulls =
        chunks.stream()
                .map(ColumnChunkMetaData::getStatistics)
                .allMatch(s -> s != null && !s.isEmpty())
            ? chunks.stream().mapToLong(chunk -> chunk.getStatistics().getNumNulls()).sum()
            : -1;
    int id = layout.parquet().getType(path.toArray()).getId().intValue();
    if (!(bounds.min() <= bounds.max())) {
      return new FieldMetrics<>(id, values, nulls, bounds.nanCount());
    }
    return layout.schema().findType(id).typeId() == Type.TypeID.FLOAT
        ? new FieldMetrics<>(
            id, values, nulls, bounds.nanCount(), (float) bounds.min(), (float) bounds.max())
        : new FieldMetrics<>(id, values, nulls, bounds.nanCount(), bounds.min(), bounds.max());
  }

  @Override
  public void close() throws IOException {
    encoder.close();
  }
}
