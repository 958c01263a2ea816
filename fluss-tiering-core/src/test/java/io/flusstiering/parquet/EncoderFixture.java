package io.flusstiering.parquet;

import io.flusstiering.arrow.RowBatcher;
import io.flusstiering.testing.Values;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.fluss.record.ChangeType;
import org.apache.fluss.row.GenericRow;
import org.apache.fluss.types.DataTypes;
import org.apache.fluss.types.RowType;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.MessageTypeParser;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/** A file to write, and an allocator that fails the test if memory leaks. */
abstract class EncoderFixture {
  static DuckDb duckDb;
  final BufferAllocator allocator = new RootAllocator();
  Path file;

  @BeforeAll
  static void startDuckDb() throws SQLException {
    duckDb = new DuckDb();
  }

  @AfterAll
  static void stopDuckDb() throws SQLException {
    duckDb.close();
  }

  @BeforeEach
  void nameFile(@TempDir Path directory) {
    file = directory.resolve("data.parquet");
  }

  @AfterEach
  void checkForLeaks() {
    allocator.close();
  }

  static RowType rowType(String fields) {
    return (RowType) DataTypes.parse("ROW<" + fields + ">");
  }

  static MessageType schema(String fields) {
    return MessageTypeParser.parseMessageType("message table {" + fields + "}");
  }

  static List<Object> values(RowType type, List<GenericRow> rows) {
    return rows.stream().<Object>map(row -> Values.of(type, row)).toList();
  }

  ParquetEncoder encoder(RowType type, MessageType schema, ParquetOptions.Builder options)
      throws IOException {
    return new ParquetEncoder(
        ParquetEncoder.outputFile(Files.newOutputStream(file)), type, schema, options.build());
  }

  RowBatcher gather(RowType type, List<GenericRow> rows) {
    RowBatcher batcher = new RowBatcher(type, allocator);
    rows.forEach(row -> batcher.add(ChangeType.APPEND_ONLY, row));
    return batcher;
  }

  ParquetSummary write(
      RowType type, MessageType schema, ParquetOptions.Builder options, List<GenericRow> rows)
      throws IOException {
    try (RowBatcher batcher = gather(type, rows);
        ParquetEncoder encoder = encoder(type, schema, options)) {
      encoder.write(batcher.batch());
      return encoder.finish();
    }
  }
}
