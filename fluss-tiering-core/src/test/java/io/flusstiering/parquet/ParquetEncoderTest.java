package io.flusstiering.parquet;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.withinPercentage;

import io.flusstiering.arrow.ArrowTypes;
import io.flusstiering.arrow.RecordBatch;
import io.flusstiering.arrow.RowBatcher;
import io.flusstiering.testing.RandomData;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.math.BigInteger;
import java.nio.channels.Channels;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDateTime;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.LongStream;
import org.apache.arrow.vector.BitVectorHelper;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.VectorLoader;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.VectorUnloader;
import org.apache.arrow.vector.ipc.ReadChannel;
import org.apache.arrow.vector.ipc.WriteChannel;
import org.apache.arrow.vector.ipc.message.ArrowRecordBatch;
import org.apache.arrow.vector.ipc.message.MessageSerializer;
import org.apache.fluss.record.ChangeType;
import org.apache.fluss.row.BinaryString;
import org.apache.fluss.row.GenericRow;
import org.apache.fluss.row.TimestampNtz;
import org.apache.fluss.types.RowType;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.apache.parquet.schema.MessageType;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ParquetEncoderTest extends EncoderFixture {
  private static final RowType IDS = rowType("id BIGINT");
  private static final MessageType IDS_SCHEMA = schema("required int64 id;");
  private final ParquetOptions.Builder options = ParquetOptions.builder();

  private static List<GenericRow> ids(LongStream ids) {
    return ids.mapToObj(id -> GenericRow.of(id)).toList();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          int64 t (TIMESTAMP(MILLIS,false)) | 1969-12-31T23:59:59.123
          int64 t (TIMESTAMP(MICROS,false)) | 1969-12-31T23:59:59.123456
          int64 t (TIMESTAMP(NANOS,false))  | 1969-12-31T23:59:59.123456789
          int96 t                           | 1969-12-31T23:59:59.123456789
          """)
  void timesBefore1970AreRoundedDown(String column, LocalDateTime expected) throws IOException {
    RowType type = rowType("t TIMESTAMP(9)");
    LocalDateTime time = LocalDateTime.parse("1969-12-31T23:59:59.123456789");
    List<GenericRow> rows = List.of(GenericRow.of(TimestampNtz.fromLocalDateTime(time)));
    write(type, schema("optional " + column + ";"), options, rows);

    assertThat(ParquetJava.rows(file, type)).containsExactly(List.of(expected));
  }

  @Test
  void aTimeThatOverflowsItsUnitIsRefused() {
    TimestampNtz far = TimestampNtz.fromLocalDateTime(LocalDateTime.parse("9999-01-01T00:00"));
    MessageType nanos = schema("optional int64 t (TIMESTAMP(NANOS,false));");

    assertThatThrownBy(
            () -> write(rowType("t TIMESTAMP(3)"), nanos, options, List.of(GenericRow.of(far))))
        .hasMessageContaining("Column 't' holds a time too far from 1970");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          BIGINT        | optional int32 c;
          INT           | optional int32 c (INTEGER(8,true));
          DOUBLE        | optional float c;
          STRING        | optional int32 c;
          BINARY(4)     | optional fixed_len_byte_array(5) c;
          DECIMAL(10,2) | optional int32 c (DECIMAL(9,2));
          DECIMAL(10,2) | optional int64 c (DECIMAL(10,3));
          TIMESTAMP(3)  | optional int64 c;
          ARRAY<INT>    | repeated int32 c;
          ARRAY<INT>    | optional group c (LIST) { repeated int32 array; }
          """)
  void aColumnThatDoesNotFitIsRefused(String type, String column) {
    assertThatThrownBy(() -> encoder(rowType("c " + type), schema(column), options))
        .hasMessageContainingAll("Column 'c'", "does not fit");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          id INT             | Column 'id' comes as Int(32, true)
          id BIGINT, b BYTES | The batch has 2 columns, but the file has 1
          """)
  void aBatchOfAnotherLayoutIsRefused(String fields, String message) throws IOException {
    RowType other = rowType(fields);
    try (RowBatcher good = gather(IDS, ids(LongStream.of(1)));
        RowBatcher bad = gather(other, new RandomData(1).rows(other, 1));
        ParquetEncoder encoder = encoder(IDS, IDS_SCHEMA, options)) {
      encoder.write(good.batch());

      assertThatThrownBy(() -> encoder.write(bad.batch())).hasMessageContaining(message);
    }
  }

  @Test
  void aNullInARequiredColumnFailsTheFile() throws IOException {
    RowType type = rowType("a INT, b ROW<c INT>");
    MessageType schema = schema("optional int32 a; optional group b { required int32 c; }");
    try (RowBatcher rows = gather(type, List.of(GenericRow.of(1, new GenericRow(1))));
        ParquetEncoder encoder = encoder(type, schema, options)) {
      assertThatThrownBy(() -> encoder.write(rows.batch()))
          .hasMessageContaining("Column 'b.c' holds a null");
      assertThatThrownBy(encoder::finish).isInstanceOf(IllegalStateException.class);
    }
  }

  @Test
  void whatLiesUnderANullIsIgnored() throws Exception {
    RowType type = RandomData.everyType();
    List<GenericRow> rows = new RandomData(2).rows(type, 200);
    Random random = new Random(2);
    try (RowBatcher batcher = gather(type, rows);
        ParquetEncoder encoder = encoder(type, RandomSchema.of(type, random), options)) {
      RecordBatch batch = batcher.batch();
      for (int i = 0; i < 3_000; i++) {
        int row = random.nextInt(rows.size());
        int column = random.nextInt(type.getFieldCount());
        BitVectorHelper.unsetBit(batch.columns().get(column).getValidityBuffer(), row);
        rows.get(row).setField(column, null);
      }
      encoder.write(batch);
      encoder.finish();
    }

    assertThat(ParquetJava.rows(file, type)).isEqualTo(values(type, rows));
  }

  @Test
  void theChildrenOfNullStructsMayBeMissing() throws IOException {
    RowType type = rowType("r ROW<s STRING>");
    List<GenericRow> rows = List.of(new GenericRow(1), new GenericRow(1));
    MessageType schema = schema("optional group r { required binary s (STRING); }");
    try (RowBatcher batcher = gather(type, rows);
        ParquetEncoder encoder = encoder(type, schema, options)) {
      RecordBatch batch = batcher.batch();
      batch.columns().get(0).getChildrenFromFields().forEach(FieldVector::clear);
      encoder.write(batch);
      encoder.finish();
    }

    assertThat(ParquetJava.rows(file, type)).isEqualTo(values(type, rows));
  }

  @Test
  void aVectorMayComeAgainWithOtherBuffers() throws IOException {
    RowType type = rowType("s STRING");
    List<GenericRow> rows = new ArrayList<>();
    try (RowBatcher batcher = new RowBatcher(type, allocator);
        ParquetEncoder encoder = encoder(type, schema("optional binary s (STRING);"), options)) {
      for (int length : new int[] {1, 5 << 20, 0, 2}) {
        rows.add(GenericRow.of(BinaryString.fromString("x".repeat(length))));
        batcher.add(ChangeType.APPEND_ONLY, rows.get(rows.size() - 1));
        encoder.write(batcher.batch());
        batcher.clear();
      }
      encoder.finish();
    }

    assertThat(ParquetJava.rows(file, type)).isEqualTo(values(type, rows));
  }

  @Test
  void vectorsMayBeSlicesOfOneMessage() throws IOException {
    RowType type = RandomData.everyType();
    RandomData data = new RandomData(3);
    List<GenericRow> all = new ArrayList<>();
    try (VectorSchemaRoot loaded = new VectorSchemaRoot(ArrowTypes.newVectors(type, allocator));
        ParquetEncoder encoder = encoder(type, RandomSchema.of(type, new Random(3)), options)) {
      for (int i = 0; i < 40; i++) {
        // Single rows give columns without nulls, without values and without bytes.
        List<GenericRow> rows = data.rows(type, i % 10 == 0 ? 64 + i : 1);
        all.addAll(rows);
        load(loaded, type, rows);
        encoder.write(new RecordBatch(loaded.getFieldVectors(), null, 0, rows.size()));
      }
      encoder.finish();
    }

    assertThat(ParquetJava.rows(file, type)).isEqualTo(values(type, all));
  }

  private void load(VectorSchemaRoot target, RowType type, List<GenericRow> rows)
      throws IOException {
    ByteArrayOutputStream message = new ByteArrayOutputStream();
    try (RowBatcher batcher = gather(type, rows);
        ArrowRecordBatch batch =
            new VectorUnloader(new VectorSchemaRoot(batcher.batch().columns())).getRecordBatch()) {
      MessageSerializer.serialize(new WriteChannel(Channels.newChannel(message)), batch);
    }
    var in = new ReadChannel(Channels.newChannel(new ByteArrayInputStream(message.toByteArray())));
    try (ArrowRecordBatch batch = MessageSerializer.deserializeRecordBatch(in, allocator)) {
      new VectorLoader(target).load(batch);
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2, 3, 8, 9, 12, 15, 16, 17})
  void dictionaryIdsOfAnyWidthAreReadBack(int bits) throws Exception {
    int distinct = (1 << (bits - 1)) + 1;
    // Many repeats on the first page make the dictionary pay.
    LongStream start = LongStream.range(0, 20_000).map(i -> i % 2);
    List<GenericRow> rows =
        ids(LongStream.concat(start, LongStream.range(0, distinct + 999).map(i -> i % distinct)));
    ParquetSummary summary = write(IDS, IDS_SCHEMA, options, rows);

    var chunk = summary.footer().getBlocks().get(0).getColumns().get(0);
    assertThat(chunk.getEncodingStats().hasNonDictionaryEncodedPages()).isFalse();
    assertThat(ParquetJava.rows(file, IDS)).isEqualTo(values(IDS, rows));
  }

  @Test
  void rowGroupsAndLengthFollowTheData() throws IOException {
    try (RowBatcher rows = gather(IDS, ids(new Random(1).longs(100_000)));
        ParquetEncoder encoder = encoder(IDS, IDS_SCHEMA, options.rowGroupBytes(300_000))) {
      encoder.write(rows.batch());
      long estimate = encoder.length();
      assertThat(encoder.memory()).isGreaterThan(150_000);
      encoder.flush();
      encoder.flush();
      assertThat(encoder.memory()).isZero();
      ParquetSummary summary = encoder.finish();

      assertThat(estimate).isCloseTo(summary.length(), withinPercentage(2));
      assertThat(summary.footer().getBlocks()).hasSize(3);
    }
  }

  /** The groups are large enough for their pages to lie in blocks, which the files share. */
  @Test
  void largeRowGroupsOfFilesThatAreWrittenInTurnStayApart() throws Exception {
    Path otherFile = file.resolveSibling("other.parquet");
    options.rowGroupBytes(10 << 20);
    long[] ids = new Random(1).longs(200_000).toArray();
    try (RowBatcher rows = gather(IDS, ids(LongStream.of(ids)));
        RowBatcher halves = gather(IDS, ids(LongStream.of(ids).map(id -> id / 2)));
        ParquetEncoder one = encoder(IDS, IDS_SCHEMA, options);
        ParquetEncoder other =
            new ParquetEncoder(
                ParquetEncoder.outputFile(Files.newOutputStream(otherFile)),
                IDS,
                IDS_SCHEMA,
                options.rowGroupBytes(7 << 20).build())) {
      for (int i = 0; i < 16; i++) {
        one.write(rows.batch());
        other.write(halves.batch());
      }
      assertThat(one.finish().footer().getBlocks()).hasSize(3);
      other.finish();
    }

    assertThat(duckDb.sum(file, "id")).isEqualTo(sum(LongStream.of(ids), 16));
    assertThat(duckDb.sum(otherFile, "id"))
        .isEqualTo(sum(LongStream.of(ids).map(id -> id / 2), 16));
  }

  private static BigInteger sum(LongStream ids, int times) {
    return ids.mapToObj(BigInteger::valueOf)
        .reduce(BigInteger.ZERO, BigInteger::add)
        .multiply(BigInteger.valueOf(times));
  }

  @Test
  void aFileWithoutRowsIsValid() throws Exception {
    ParquetSummary summary = write(IDS, IDS_SCHEMA, options.metadata(Map.of("k", "v")), List.of());

    assertThat(summary.footer().getFileMetaData().getKeyValueMetaData()).containsEntry("k", "v");
    assertThat(ParquetJava.rows(file, IDS)).isEmpty();
    assertThat(duckDb.rows(file, IDS)).isEmpty();
  }

  @Test
  void aFailedStreamIsClosedOnce() throws IOException {
    AtomicInteger closes = new AtomicInteger();
    OutputStream full =
        new OutputStream() {
          @Override
          public void write(int value) throws IOException {
            throw new IOException("Disk full");
          }

          @Override
          public void close() {
            closes.incrementAndGet();
          }
        };
    try (RowBatcher rows = gather(IDS, ids(new Random(1).longs(10_000)));
        ParquetEncoder encoder =
            new ParquetEncoder(ParquetEncoder.outputFile(full), IDS, IDS_SCHEMA, options.build())) {
      encoder.write(rows.batch());
      assertThatThrownBy(encoder::finish).hasMessage("Disk full");
    }

    assertThat(closes).hasValue(1);
  }

  @Test
  void impossibleOptionsAreRefused() {
    assertThatThrownBy(() -> options.codec(CompressionCodecName.LZO))
        .hasMessageContainingAll("LZO", "ZSTD");
    assertThatThrownBy(() -> options.pageRows(0)).hasMessageContaining("page row limit");
    assertThatThrownBy(() -> options.codec(CompressionCodecName.GZIP).level(12).build())
        .hasMessageContaining("gzip level");
  }
}
