package io.flusstiering.benchmarks;

import io.flusstiering.arrow.ColumnCopier;
import io.flusstiering.arrow.RecordBatch;
import io.flusstiering.arrow.RowBatcher;
import io.flusstiering.parquet.ParquetEncoder;
import io.flusstiering.parquet.ParquetOptions;
import io.flusstiering.playground.Directories;
import io.flusstiering.playground.FlussValues;
import io.flusstiering.playground.JavaProcess;
import io.flusstiering.playground.Programs;
import io.trino.tpch.LineItem;
import io.trino.tpch.LineItemGenerator;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.fluss.record.ChangeType;
import org.apache.fluss.types.DataField;
import org.apache.fluss.types.RowType;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.MessageTypeParser;

/** Writes lineitem from memory to one Parquet file at zstd level 1, on one thread. */
final class EncoderAlone {
  private static final RowType COLUMNS = LineItems.logTable().build().getSchema().getRowType();

  private static final String PYARROW =
      """
      import sys, time, pyarrow, pyarrow.parquet as parquet
      pyarrow.set_cpu_count(1)
      table = parquet.read_table(sys.argv[1])
      start = time.process_time_ns()
      parquet.write_table(
          table, sys.argv[2], compression="zstd", compression_level=1, store_decimal_as_integer=True)
      print(time.process_time_ns() - start)
      """;

  private final Bench bench;
  private final Path dir;
  private final long rows;

  private EncoderAlone(Bench bench, long rows) {
    this.bench = bench;
    this.rows = rows;
    dir = Directories.create(bench.cluster().dir().resolve("mirror"));
  }

  static void run(Bench bench) {
    try (BufferAllocator allocator = new RootAllocator();
        ColumnCopier table = new ColumnCopier(COLUMNS, allocator)) {
      generate(table, bench.options().scale(), allocator);
      RecordBatch all = new RecordBatch(table.columns(), null, 0, table.size());
      EncoderAlone contest = new EncoderAlone(bench, table.size());
      // This warms the JVM, and gives the peers their rows.
      Path ours = contest.dir.resolve("ours.parquet");
      encode(all, ours);
      for (int run = 0; run < bench.options().runs(); run++) {
        contest.pyarrow(ours);
        DuckDb.run(duckDb -> contest.duckDb(duckDb, ours));
        long start = cpuNanos();
        encode(all, ours);
        contest.add("ours", cpuNanos() - start, ours);
      }
    }
  }

  private void pyarrow(Path source) {
    Path file = dir.resolve("pyarrow.parquet");
    String python = Programs.path("python/bin/python").toString();
    ProcessBuilder command =
        new ProcessBuilder(python, "-c", PYARROW, source.toString(), file.toString());
    try (JavaProcess process = JavaProcess.program(command, dir.resolve("pyarrow.log"))) {
      add("pyarrow", Long.parseLong(process.awaitSuccess(Duration.ofHours(1)).strip()), file);
    }
  }

  private Path duckDb(Statement duckDb, Path source) throws SQLException {
    Path file = dir.resolve("duckdb.parquet");
    duckDb.execute("CREATE TABLE lineitem AS FROM " + DuckDb.literal(source));
    long start = cpuNanos();
    duckDb.execute(
        "COPY lineitem TO " + DuckDb.literal(file) + " (COMPRESSION zstd, COMPRESSION_LEVEL 1)");
    add("DuckDB", cpuNanos() - start, file);
    return file;
  }

  private void add(String writer, long nanos, Path file) {
    Duration time = Duration.ofNanos(nanos);
    bench.add(writer, new Measurement(rows, time, time, 0, Directories.size(file)));
  }

  private static void generate(ColumnCopier table, double scale, BufferAllocator allocator) {
    try (RowBatcher rows = new RowBatcher(COLUMNS, allocator)) {
      for (LineItem item : new LineItemGenerator(scale, 1, 1)) {
        rows.add(ChangeType.INSERT, FlussValues.row(LineItems.row(item, 0), COLUMNS));
        if (rows.isFull()) {
          RecordBatch batch = rows.batch();
          table.append(batch.columns(), 0, batch.size());
          rows.clear();
        }
      }
    }
  }

  private static void encode(RecordBatch rows, Path file) {
    ParquetOptions options =
        ParquetOptions.builder().codec(CompressionCodecName.ZSTD).level(1).build();
    try (ParquetEncoder encoder =
        new ParquetEncoder(
            ParquetEncoder.outputFile(Files.newOutputStream(file)), COLUMNS, schema(), options)) {
      encoder.write(rows);
      encoder.finish();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static MessageType schema() {
    StringBuilder text = new StringBuilder("message lineitem {");
    for (DataField column : COLUMNS.getFields()) {
      String field =
          switch (column.getType().getTypeRoot()) {
            case BIGINT -> "int64 %s";
            case INTEGER -> "int32 %s";
            case DATE -> "int32 %s (DATE)";
            case DECIMAL -> "int64 %s (DECIMAL(15,2))";
            default -> "binary %s (STRING)";
          };
      text.append("optional ").append(field.formatted(column.getName())).append(";");
    }
    return MessageTypeParser.parseMessageType(text + "}");
  }

  /** Of the whole process, so that our garbage collector counts too. */
  private static long cpuNanos() {
    return ProcessHandle.current().info().totalCpuDuration().orElseThrow().toNanos();
  }
}
