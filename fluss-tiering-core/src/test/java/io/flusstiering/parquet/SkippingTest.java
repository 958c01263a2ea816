package io.flusstiering.parquet;

import static org.apache.parquet.filter2.predicate.FilterApi.binaryColumn;
import static org.apache.parquet.filter2.predicate.FilterApi.doubleColumn;
import static org.apache.parquet.filter2.predicate.FilterApi.eq;
import static org.apache.parquet.filter2.predicate.FilterApi.gt;
import static org.apache.parquet.filter2.predicate.FilterApi.intColumn;
import static org.apache.parquet.filter2.predicate.FilterApi.longColumn;
import static org.apache.parquet.filter2.predicate.FilterApi.ltEq;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.List;
import java.util.OptionalLong;
import java.util.stream.IntStream;
import org.apache.fluss.row.BinaryString;
import org.apache.fluss.row.GenericArray;
import org.apache.fluss.row.GenericRow;
import org.apache.fluss.types.RowType;
import org.apache.parquet.column.values.bloomfilter.BloomFilter;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.filter2.compat.FilterCompat;
import org.apache.parquet.filter2.predicate.FilterPredicate;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.hadoop.metadata.ColumnChunkMetaData;
import org.apache.parquet.hadoop.metadata.ColumnPath;
import org.apache.parquet.io.api.Binary;
import org.apache.parquet.schema.MessageType;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Readers skip by statistics, page indexes and bloom filters, and miss no row. */
class SkippingTest extends EncoderFixture {
  private static final RowType TYPE = rowType("id BIGINT, name STRING, tags ARRAY<INT>, n INT");
  private static final MessageType SCHEMA =
      schema(
          """
          required int64 id; optional binary name (STRING);
          optional group tags (LIST) { repeated group list { optional int32 element; } }
          optional int32 n;
          """);

  /** Even ids only, with a name that repeats ten times and a page of nulls. */
  private static final List<GenericRow> ROWS =
      IntStream.range(0, 5_000)
          .mapToObj(
              i ->
                  GenericRow.of(
                      2L * i,
                      BinaryString.fromString(name(i / 10 * 2)),
                      new GenericArray(IntStream.range(i, i + i % 4).toArray()),
                      i >= 1_000 && i < 1_300 ? null : 2 * i))
          .toList();

  private static String name(int number) {
    return (number < 500 ? "name-%04d" : "\u00e9-%04d").formatted(number);
  }

  @Test
  void pageIndexesNarrowAReadToThePagesThatMatch() throws Exception {
    write(TYPE, SCHEMA, ParquetOptions.builder().pageRows(100), ROWS);

    assertThat(ids(eq(longColumn("id"), 4_202L))).contains(4_202L).hasSizeLessThanOrEqualTo(100);
    assertThat(ids(eq(binaryColumn("name"), Binary.fromString(name(700)))))
        .contains(7_000L, 7_018L)
        .hasSizeLessThanOrEqualTo(200);
    assertThat(ids(eq(intColumn("n"), null)))
        .contains(2_000L, 2_598L)
        .hasSizeLessThanOrEqualTo(400);
    assertThat(ids(gt(longColumn("id"), 9_998L))).isEmpty();
    for (Group row : read(eq(longColumn("id"), 4_202L))) {
      assertThat(row.getGroup("tags", 0).getFieldRepetitionCount("list"))
          .isEqualTo((int) row.getLong("id", 0) / 2 % 4);
    }
    assertThat(duckDb.rows(file, TYPE, "id = 4202"))
        .isEqualTo(values(TYPE, ROWS.subList(2_101, 2_102)));
  }

  @ParameterizedTest
  @ValueSource(ints = {16 << 10, 1 << 20})
  void bloomFiltersHoldEveryValueAndFewOthers(int maxBytes) throws Exception {
    ParquetOptions.Builder options = ParquetOptions.builder().pageRows(500).dictionaryBytes(3_000);
    for (String column : List.of("id", "name", "n")) {
      options.bloomFilter(ColumnPath.get(column), OptionalLong.empty(), 0.01, maxBytes);
    }
    write(TYPE, SCHEMA, options, ROWS);

    try (ParquetFileReader reader = ParquetJava.open(file, FilterCompat.NOOP)) {
      List<ColumnChunkMetaData> chunks = reader.getRowGroups().get(0).getColumns();
      assertThat(chunks.get(1).getEncodingStats().hasDictionaryEncodedPages()).isTrue();
      assertThat(chunks.get(1).getEncodingStats().hasNonDictionaryEncodedPages()).isTrue();
      assertThat(reader.readBloomFilter(chunks.get(2))).isNull();
      for (int column : new int[] {0, 1, 3}) {
        BloomFilter filter = reader.readBloomFilter(chunks.get(column));
        assertThat(filter.getBitsetSize()).isLessThanOrEqualTo(16 << 10);
        assertThat(ROWS.stream().map(row -> row.getField(column)))
            .allMatch(
                value ->
                    value == null
                        || filter.findHash(
                            filter.hash(
                                value instanceof BinaryString text
                                    ? (Object) Binary.fromString(text.toString())
                                    : value)));
      }
      BloomFilter ids = reader.readBloomFilter(chunks.get(0));
      assertThat(IntStream.range(0, 5_000).filter(i -> ids.findHash(ids.hash(2L * i + 1))))
          .hasSizeLessThan(50);
    }
    assertThat(ids(eq(longColumn("id"), 4_201L))).isEmpty();
    assertThat(ids(eq(longColumn("id"), 4_202L))).contains(4_202L);
    assertThat(duckDb.rows(file, TYPE, "name = 'name-0020'")).hasSize(10);
    assertThat(duckDb.rows(file, TYPE, "n = 20")).hasSize(1);
  }

  @Test
  void noFilterLosesANaNOrAZero() throws Exception {
    RowType type = rowType("odd DOUBLE, zero DOUBLE");
    ParquetSummary summary =
        write(
            type,
            schema("optional double odd; optional double zero;"),
            ParquetOptions.builder().pageRows(1),
            List.of(GenericRow.of(1.0, 0.0), GenericRow.of(Double.NaN, 0.0)));

    assertThat(read(gt(doubleColumn("odd"), 5.0))).hasSize(2);
    assertThat(duckDb.rows(file, type, "odd > 5")).hasSize(1);
    assertThat(read(ltEq(doubleColumn("zero"), -0.0))).hasSize(2);
    assertThat(read(gt(doubleColumn("zero"), 5.0))).isEmpty();
    assertThat(summary.floats())
        .containsEntry(ColumnPath.get("odd"), new FloatBounds(1, 1.0, 1.0))
        .containsEntry(ColumnPath.get("zero"), new FloatBounds(0, 0.0, 0.0));
  }

  @Test
  void longStringsKeepTheirBounds() throws Exception {
    String low = "a".repeat(5_000);
    String high = "b".repeat(5_000);
    ParquetSummary summary =
        write(
            rowType("s STRING"),
            schema("optional binary s (STRING);"),
            ParquetOptions.builder(),
            List.of(
                GenericRow.of(BinaryString.fromString(high)),
                GenericRow.of(BinaryString.fromString(low))));

    var statistics = summary.footer().getBlocks().get(0).getColumns().get(0).getStatistics();
    assertThat(statistics.minAsString()).isEqualTo(low);
    assertThat(statistics.maxAsString()).isEqualTo(high);
    assertThat(read(eq(binaryColumn("s"), Binary.fromString(high)))).hasSize(2);
    assertThat(read(eq(binaryColumn("s"), Binary.fromString("c")))).isEmpty();
  }

  @Test
  void statisticsAndDictionariesCanBeTurnedOff() throws Exception {
    ParquetOptions.Builder options =
        ParquetOptions.builder()
            .statistics(column -> column.equals(ColumnPath.get("id")))
            .dictionary(column -> false);
    write(TYPE, SCHEMA, options, ROWS);

    try (ParquetFileReader reader = ParquetJava.open(file, FilterCompat.NOOP)) {
      List<ColumnChunkMetaData> chunks = reader.getRowGroups().get(0).getColumns();
      assertThat(chunks.get(0).getStatistics().hasNonNullValue()).isTrue();
      assertThat(chunks.get(1).getStatistics().isEmpty()).isTrue();
      assertThat(reader.readColumnIndex(chunks.get(1))).isNull();
      assertThat(chunks.get(1).hasDictionaryPage()).isFalse();
    }
    assertThat(ParquetJava.rows(file, TYPE)).isEqualTo(values(TYPE, ROWS));
  }

  private List<Group> read(FilterPredicate filter) throws IOException {
    return ParquetJava.groups(file, FilterCompat.get(filter));
  }

  private List<Long> ids(FilterPredicate filter) throws IOException {
    return read(filter).stream().map(row -> row.getLong("id", 0)).toList();
  }
}
