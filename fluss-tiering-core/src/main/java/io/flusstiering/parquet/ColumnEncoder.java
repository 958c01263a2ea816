package io.flusstiering.parquet;

import java.io.IOException;
import java.util.Optional;
import java.util.function.Supplier;
import org.apache.arrow.vector.FieldVector;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.hadoop.ParquetFileWriter;
import org.apache.parquet.hadoop.metadata.ColumnPath;
import org.jspecify.annotations.Nullable;

/** One leaf column through all of a file's row groups. Between them it holds no buffers. */
final class ColumnEncoder {
  private final ColumnDescriptor column;
  private final Supplier<PageValues> values;
  private final ParquetOptions options;
  private final Workspace workspace;
  private @Nullable ColumnChunk chunk;
  private FloatBounds floats = FloatBounds.EMPTY;

  ColumnEncoder(
      ColumnDescriptor column,
      Supplier<PageValues> values,
      ParquetOptions options,
      Workspace workspace) {
    this.column = column;
    this.values = values;
    this.options = options;
    this.workspace = workspace;
  }

  ColumnPath path() {
    return ColumnPath.get(column.getPath());
  }

  void write(FieldVector vector, Slots slots) throws IOException {
    chunk().write(vector, slots);
  }

  long length() {
    return chunk().length();
  }

  long memory() {
    return chunk().memory();
  }

  long bytesPerRow() {
    return chunk().bytesPerRow();
  }

  /** Ends the row group's chunk, and returns about how much it adds to the end of the file. */
  long writeChunk(ParquetFileWriter writer) throws IOException {
    long trailer = chunk().writeTo(writer);
    floats = floats.plus(chunk().floatBounds());
    discard();
    return trailer;
  }

  void discard() {
    chunk = null;
  }

  Optional<FloatBounds> floatBounds() {
    return PortableSchema.isFloat(column.getPrimitiveType())
        ? Optional.of(floats)
        : Optional.empty();
  }

  private ColumnChunk chunk() {
    if (chunk == null) {
      chunk = new ColumnChunk(column, values.get(), options, workspace);
    }
    return chunk;
  }
}
