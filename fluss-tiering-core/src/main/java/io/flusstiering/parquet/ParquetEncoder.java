package io.flusstiering.parquet;

import io.flusstiering.arrow.RecordBatch;
import java.io.Closeable;
import java.io.IOException;
import java.io.OutputStream;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.fluss.types.RowType;
import org.apache.parquet.hadoop.ParquetFileWriter;
import org.apache.parquet.hadoop.metadata.ColumnPath;
import org.apache.parquet.io.OutputFile;
import org.apache.parquet.schema.MessageType;

/** Writes batches to one Parquet file. After a failure, only {@link #close} may follow. */
public final class ParquetEncoder implements Closeable {
  /** Size limits are checked after at most this many rows. */
  private static final int MAX_STEP = 1024;

  private static final int INDEX_BOUND_BYTES = 64;

  /** parquet-java would drop bounds of more than 4 KiB, and the null count with them. */
  private static final int FOOTER_BOUND_BYTES = 1024;

  private static final int FOOTER_BYTES_PER_CHUNK = 100;

  private final ParquetOptions options;
  private final Workspace workspace;
  private final Shredder shredder;
  private final List<ColumnEncoder> columns;
  private final BufferedOutput output;
  private final ParquetFileWriter writer;

  /** Starts small, as the first rows may be huge. */
  private int step;

  private long rows;
  private long groupRows;
  private long groupBytes;
  private long memory;

  /** The indexes, bloom filters and footer entries that wait for the end of the file. */
  private long trailerBytes;

  private boolean usable = true;

  /**
   * Creates the file.
   *
   * @param rowType gives the Arrow layout of the batches
   * @param schema is matched to the row type by position at each level
   * @throws IllegalArgumentException if a column does not fit its Parquet type
   */
  public ParquetEncoder(
      OutputFile file, RowType rowType, MessageType schema, ParquetOptions options)
      throws IOException {
    this.options = options;
    MessageType portable = PortableSchema.of(schema);
    workspace = new Workspace(options);
    shredder = new Shredder(rowType, portable, options, workspace);
    columns = shredder.columns();
    step = Math.min(8, options.pageRows);
    output = new BufferedOutput(file.create(options.rowGroupBytes));
    try {
      writer =
          new ParquetFileWriter(
              output.asFile(),
              portable,
              ParquetFileWriter.Mode.CREATE,
              options.rowGroupBytes,
              /* maxPaddingSize= */ 0,
              INDEX_BOUND_BYTES,
              FOOTER_BOUND_BYTES,
              /* pageWriteChecksumEnabled= */ true);
      writer.start();
    } catch (IOException | RuntimeException e) {
      try (output) {
        throw e;
      }
    }
  }

  /** A file whose bytes go to a stream. The encoder buffers them and closes the stream. */
  public static OutputFile outputFile(OutputStream stream) {
    return new BufferedOutput(stream).asFile();
  }

  /** Takes rows that are borrowed for the call only. Their change types are ignored. */
  public void write(RecordBatch batch) throws IOException {
    begin();
    shredder.bind(batch);
    int from = batch.from();
    while (from < batch.to()) {
      int count = Math.min(step, batch.to() - from);
      shredder.write(from, count);
      from += count;
      groupRows += count;
      measure();
      if (groupBytes >= options.rowGroupBytes) {
        endRowGroup();
      }
    }
    usable = true;
  }

  /** The bytes that {@link #flush} would give back. */
  public long memory() {
    return memory;
  }

  /** About how long the file would be if it were finished now. */
  public long length() {
    return output.getPos() + groupBytes + trailerBytes;
  }

  /** Ends the row group, if it has rows. */
  public void flush() throws IOException {
    begin();
    endRowGroup();
    usable = true;
  }

  /** Writes the footer and closes the stream. */
  public ParquetSummary finish() throws IOException {
    begin();
    endRowGroup();
    writer.end(options.metadata);
    trailerBytes = 0;
    Map<ColumnPath, FloatBounds> floats = new HashMap<>();
    for (ColumnEncoder column : columns) {
      column.floatBounds().ifPresent(bounds -> floats.put(column.path(), bounds));
    }
    return new ParquetSummary(rows, output.getPos(), writer.getFooter(), floats);
  }

  /**
   * Frees all memory and closes the stream. An unfinished file is left for the caller to delete.
   */
  @Override
  public void close() throws IOException {
    usable = false;
    try (output) {
      columns.forEach(ColumnEncoder::discard);
      release();
    }
  }

  /** A call that throws leaves some columns longer than others, and the encoder unusable. */
  private void begin() {
    if (!usable) {
      throw new IllegalStateException("This Parquet file is finished, closed or has failed.");
    }
    usable = false;
  }

  private void measure() {
    groupBytes = 0;
    memory = workspace.memory();
    long widest = 1;
    for (ColumnEncoder column : columns) {
      groupBytes += column.length();
      memory += column.memory();
      widest = Math.max(widest, column.bytesPerRow());
    }
    long fitting = Math.min(options.pageBytes, options.rowGroupBytes) / widest / 4;
    int limit = Math.min(Math.min(MAX_STEP, 4 * step), options.pageRows);
    step = (int) Math.max(1, Math.min(fitting, limit));
  }

  private void endRowGroup() throws IOException {
    if (groupRows == 0) {
      return;
    }
    writer.startBlock(groupRows);
    for (ColumnEncoder column : columns) {
      trailerBytes += column.writeChunk(writer) + FOOTER_BYTES_PER_CHUNK;
    }
    writer.endBlock();
    rows += groupRows;
    release();
  }

  private void release() {
    workspace.release();
    groupRows = 0;
    groupBytes = 0;
    memory = 0;
  }
}
