package io.flusstiering.parquet;

import static org.assertj.core.api.Assertions.assertThat;

import io.flusstiering.arrow.RecordBatch;
import io.flusstiering.arrow.RowBatcher;
import io.flusstiering.lake.WriteContext;
import io.flusstiering.testing.RandomData;
import io.flusstiering.write.BatchSink;
import io.flusstiering.write.SinkWriter;
import java.io.IOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.function.BooleanSupplier;
import java.util.stream.LongStream;
import org.apache.fluss.record.ChangeType;
import org.apache.fluss.row.GenericRow;
import org.apache.fluss.types.RowType;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.column.statistics.Statistics;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.filter2.compat.FilterCompat;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.hadoop.metadata.BlockMetaData;
import org.apache.parquet.hadoop.metadata.ColumnPath;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class RoundTripTest extends EncoderFixture {
  private Random random;
  private RowType type;
  private MessageType schema;
  private ParquetOptions.Builder options;
  private List<GenericRow> rows;

  static LongStream seeds() {
    return LongStream.range(0, 60);
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void batchesRowsAndBothTogetherGiveTheSameFile(long seed) throws Exception {
    draw(seed);
    List<Object> expected = values(type, rows);
    for (BooleanSupplier asBatch :
        List.<BooleanSupplier>of(() -> true, () -> false, random::nextBoolean)) {
      ParquetSummary summary = write(asBatch);

      assertThat(summary.rows()).isEqualTo(rows.size());
      assertThat(summary.length()).isEqualTo(Files.size(file));
      assertThat(ParquetJava.rows(file, type)).isEqualTo(expected);
      assertThat(duckDb.rows(file, type)).isEqualTo(expected);
      checkStatistics(summary);
    }
    try (ParquetFileReader reader = ParquetJava.open(file, FilterCompat.NOOP)) {
      assertThat(reader.getFileMetaData().getSchema()).isEqualTo(PortableSchema.of(schema));
    }
  }

  private void draw(long seed) {
    RandomData data = new RandomData(seed);
    random = new Random(seed * 7919);
    type = seed % 20 == 0 ? RandomData.everyType() : data.rowType();
    schema = RandomSchema.of(type, random);
    // Stretches of one row, of few rows and of new rows fill and then overflow dictionaries.
    List<GenericRow> few = data.rows(type, 1 + random.nextInt(20));
    rows = new ArrayList<>();
    for (int stretch = random.nextInt(8); stretch >= 0; stretch--) {
      int kind = random.nextInt(3);
      for (int i = random.nextInt(300); i >= 0; i--) {
        rows.add(kind == 0 ? data.row(type) : few.get(kind == 1 ? 0 : random.nextInt(few.size())));
      }
    }
    options =
        ParquetOptions.builder()
            .codec(PageCompressor.CODECS.get((int) seed % PageCompressor.CODECS.size()))
            .pageRows(pick(7, 100, 20_000))
            .pageBytes(pick(500, 1 << 20))
            .dictionaryBytes(pick(0, 300, 1 << 20, 1 << 20))
            .rowGroupBytes(pick(20_000, 1 << 27));
  }

  private int pick(int... choices) {
    return choices[random.nextInt(choices.length)];
  }

  private ParquetSummary write(BooleanSupplier asBatch) throws IOException {
    long budget = pick(200_000, 1 << 30);
    WriteContext context =
        new WriteContext(type, List.of(), null, 0, allocator, () -> budget, file.getParent());
    FileSink sink = new FileSink(encoder(type, schema, options));
    try (RowBatcher all = gather(type, rows);
        SinkWriter<ParquetSummary> writer = new SinkWriter<>(context, sink, sink)) {
      RecordBatch batch = all.batch();
      for (int from = 0, to; from < rows.size(); from = to) {
        to = Math.min(rows.size(), from + random.nextInt(pick(3, 70, 700)));
        if (asBatch.getAsBoolean()) {
          writer.write(batch.rows(from, to));
        } else {
          for (GenericRow row : rows.subList(from, to)) {
            writer.write(ChangeType.APPEND_ONLY, row);
          }
        }
      }
      writer.finish();
    }
    return sink.summary;
  }

  /** Each chunk's statistics must be what parquet-java gathers from the chunk's values. */
  private void checkStatistics(ParquetSummary summary) throws IOException {
    List<Group> groups = ParquetJava.groups(file, FilterCompat.NOOP);
    List<ColumnDescriptor> columns = summary.footer().getFileMetaData().getSchema().getColumns();
    for (int i = 0; i < columns.size(); i++) {
      ColumnDescriptor column = columns.get(i);
      List<Double> floats = new ArrayList<>();
      int first = 0;
      for (BlockMetaData block : summary.footer().getBlocks()) {
        Statistics<?> expected = Statistics.createStats(column.getPrimitiveType());
        for (Group group : groups.subList(first, first += (int) block.getRowCount())) {
          collect(group, Arrays.asList(column.getPath()), expected, floats);
        }
        Statistics<?> actual = block.getColumns().get(i).getStatistics();
        if (expected.getNanCount() > 0
            || column.getPrimitiveType().getPrimitiveTypeName() == PrimitiveTypeName.INT96) {
          assertThat(actual.hasNonNullValue()).isFalse();
          assertThat(actual.getNumNulls()).isEqualTo(expected.getNumNulls());
        } else {
          assertThat(actual).as("%s", column).isEqualTo(expected);
        }
      }
      List<Double> numbers = floats.stream().filter(value -> !value.isNaN()).toList();
      FloatBounds bounds =
          new FloatBounds(
              floats.size() - numbers.size(),
              numbers.stream().min(Double::compare).orElse(Double.NaN),
              numbers.stream().max(Double::compare).orElse(Double.NaN));
      assertThat(summary.floats().get(ColumnPath.get(column.getPath())))
          .isEqualTo(PortableSchema.isFloat(column.getPrimitiveType()) ? bounds : null);
    }
  }

  private static void collect(
      Group group, List<String> path, Statistics<?> stats, List<Double> floats) {
    String field = path.get(0);
    if (group.getFieldRepetitionCount(field) == 0) {
      stats.incrementNumNulls();
    } else if (path.size() > 1) {
      for (int i = 0; i < group.getFieldRepetitionCount(field); i++) {
        collect(group.getGroup(field, i), path.subList(1, path.size()), stats, floats);
      }
    } else {
      switch (stats.type().getPrimitiveTypeName()) {
        case BOOLEAN -> stats.updateStats(group.getBoolean(field, 0));
        case INT32 -> stats.updateStats(group.getInteger(field, 0));
        case INT64 -> stats.updateStats(group.getLong(field, 0));
        case INT96 -> stats.updateStats(group.getInt96(field, 0));
        case FLOAT -> {
          stats.updateStats(group.getFloat(field, 0));
          floats.add((double) group.getFloat(field, 0));
        }
        case DOUBLE -> {
          stats.updateStats(group.getDouble(field, 0));
          floats.add(group.getDouble(field, 0));
        }
        default -> stats.updateStats(group.getBinary(field, 0));
      }
    }
  }

  private final class FileSink
      implements BatchSink<ParquetSummary>, SinkWriter.Outcome<ParquetSummary> {
    private final ParquetEncoder encoder;
    private ParquetSummary summary;

    FileSink(ParquetEncoder encoder) {
      this.encoder = encoder;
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
    public void flush() throws IOException {
      encoder.flush();
    }

    @Override
    public List<ParquetSummary> finish() throws IOException {
      return List.of(encoder.finish());
    }

    @Override
    public void close() throws IOException {
      encoder.close();
    }

    @Override
    public byte[] describe(List<ParquetSummary> files) {
      summary = files.get(0);
      return new byte[0];
    }

    @Override
    public void deleteFiles() throws IOException {
      Files.delete(file);
    }
  }
}
