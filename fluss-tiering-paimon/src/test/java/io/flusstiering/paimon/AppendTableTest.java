package io.flusstiering.paimon;

import static org.assertj.core.api.Assertions.assertThat;

import io.flusstiering.lake.Bucketing;
import io.flusstiering.lake.LakeWriter;
import io.flusstiering.paimon.types.PaimonValues;
import io.flusstiering.paimon.write.ParquetSchema;
import io.flusstiering.paimon.write.Results;
import io.flusstiering.testing.RandomData;
import io.flusstiering.testing.Values;
import java.io.IOException;
import java.math.BigDecimal;
import java.time.LocalDateTime;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.fluss.record.ChangeType;
import org.apache.fluss.row.Decimal;
import org.apache.fluss.row.GenericRow;
import org.apache.fluss.row.TimestampNtz;
import org.apache.fluss.types.DataTypes;
import org.apache.fluss.types.RowType;
import org.apache.paimon.data.BinaryString;
import org.apache.paimon.format.parquet.ParquetSchemaConverter;
import org.apache.paimon.io.DataFileMeta;
import org.apache.paimon.manifest.ManifestEntry;
import org.apache.paimon.predicate.Predicate;
import org.apache.paimon.predicate.PredicateBuilder;
import org.apache.paimon.schema.SchemaChange;
import org.apache.paimon.table.sink.TableWriteImpl;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.hadoop.metadata.BlockMetaData;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.apache.parquet.io.LocalInputFile;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class AppendTableTest extends PaimonFixture {
  private static final String PAIMONS_WRITER = "parquet.writer.version=v1";

  @ParameterizedTest
  @CsvSource({
    "'', true",
    "file.compression=snappy file.block-size=4kb, true",
    "file.compression=none metadata.stats-mode=none, true",
    "row-tracking.enabled=true, true",
    "file.format=bundles, true",
    PAIMONS_WRITER + ", false"
  })
  void keepsEveryType(String options, boolean takesBatches) throws IOException {
    type = RandomData.everyType();
    createLog(options);
    assertThat(load().columns()).isEqualTo(type);
    assertThat(FACTORY.supportsRecordBatchWrite(load())).isEqualTo(takesBatches);
    assertRoundTrip(new RandomData(1).rows(type, 300));
  }

  @ParameterizedTest
  @ValueSource(longs = {1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12})
  void keepsRandomSchemas(long seed) throws IOException {
    RandomData data = new RandomData(seed);
    type = data.rowType();
    createLog("");
    assertRoundTrip(data.rows(type, 200));
    assertThat(ParquetSchema.of(paimon().rowType()).toString())
        .isEqualTo(
            ParquetSchemaConverter.convertToParquetMessageType(paimon().rowType())
                .toString()
                .replace(" (MAP_KEY_VALUE)", ""));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"file.format=orc", "file.format=avro", "file-index.bloom-filter.columns=v"})
  void leavesOtherFormatsAndIndexesToPaimon(String options) throws IOException {
    createLog(options);
    assertThat(FACTORY.supportsRecordBatchWrite(load())).isFalse();
    assertRoundTrip(pairs(0, 100));
  }

  @Test
  void leavesColumnDefaultsToPaimon() throws Exception {
    createLog("");
    paimon()
        .schemaManager()
        .commitChanges(SchemaChange.updateColumnDefaultValue(new String[] {"v"}, "x"));
    append(row(1, null));
    assertThat(read()).containsExactly(List.of(1, "x"));
  }

  @Test
  void handsBundlesToAFormatThatTakesThem() throws IOException {
    createLog("file.format=bundles");
    long before = BundleFormat.BUNDLED_ROWS.get();
    assertRoundTrip(pairs(0, 30));
    assertThat(BundleFormat.BUNDLED_ROWS.get() - before).isEqualTo(30);
  }

  @ParameterizedTest
  @ValueSource(strings = {"", PAIMONS_WRITER})
  void widensAndRoundsToTheTablesTypes(String options) throws IOException {
    type =
        RowType.of(
            DataTypes.BIGINT(),
            DataTypes.DOUBLE(),
            DataTypes.DECIMAL(20, 2),
            DataTypes.TIMESTAMP(3));
    create(List.of(), List.of("f0", "f3"), options);
    type =
        RowType.of(
            DataTypes.INT(), DataTypes.FLOAT(), DataTypes.DECIMAL(5, 2), DataTypes.TIMESTAMP(9));
    append(
        row(-7, 1.5f, Decimal.fromUnscaledLong(125, 5, 2), TimestampNtz.fromMillis(-1, 999_999)));
    assertThat(read())
        .containsExactly(
            List.of(
                -7L, 1.5, new BigDecimal("1.25"), LocalDateTime.parse("1969-12-31T23:59:59.999")));
  }

  @ParameterizedTest
  @ValueSource(strings = {"truncate(16)", "full", "counts"})
  void recordsTheStatisticsThatPaimonWould(String mode) throws Exception {
    RowType all = RandomData.everyType();
    // Floats are left out, as the two writers differ in what they make of NaN.
    type =
        new RowType(
            all.getFields().stream()
                .filter(field -> !field.getType().toString().matches("FLOAT|DOUBLE"))
                .toList());
    createLog("metadata.stats-mode=" + mode + " file.block-size=8kb");
    List<GenericRow> rows = new RandomData(5).rows(type, 200);
    append(rows.toArray(GenericRow[]::new));
    try (TableWriteImpl<?> write = paimon().newWrite("other")) {
      var convert = PaimonValues.rows(type, paimon().rowType());
      for (GenericRow row : rows) {
        write.write(convert.apply(row));
      }
      commit(Results.write(write.prepareCommit()));
    }
    DataFileMeta ours = files().get(0);
    DataFileMeta theirs = files().get(1);
    assertThat(ours.valueStatsCols()).isEqualTo(theirs.valueStatsCols());
    assertThat(ours.valueStats().nullCounts()).isEqualTo(theirs.valueStats().nullCounts());
    var columns = paimon().rowType().project(ours.valueStatsCols());
    assertThat(PaimonRead.values(columns, ours.valueStats().minValues()))
        .isEqualTo(PaimonRead.values(columns, theirs.valueStats().minValues()));
    assertThat(PaimonRead.values(columns, ours.valueStats().maxValues()))
        .isEqualTo(PaimonRead.values(columns, theirs.valueStats().maxValues()));
  }

  @Test
  void filtersFindNanZerosAndLongStrings() throws IOException {
    type = RowType.of(DataTypes.INT(), DataTypes.DOUBLE(), DataTypes.STRING());
    createLog("");
    String longText = "\uFFFF".repeat(2000);
    append(row(1, Double.NaN, "a"), row(2, 1.0, longText + "z"));
    append(row(3, -0.0, longText));
    append(row(4, 0.0, null));
    PredicateBuilder where = new PredicateBuilder(paimon().rowType());
    assertThat(ids(where.equal(1, Double.NaN))).containsExactly(1);
    assertThat(ids(where.greaterThan(1, 5.0))).containsExactly(1);
    assertThat(ids(where.equal(1, 1.0))).containsExactly(2);
    assertThat(ids(where.equal(1, -0.0))).contains(3);
    assertThat(ids(where.equal(1, 0.0))).contains(4);
    assertThat(ids(where.equal(2, BinaryString.fromString(longText + "z")))).containsExactly(2);
    assertThat(ids(where.isNull(2))).containsExactly(4);
    assertThat(paimon().newSnapshotReader().withFilter(where.equal(0, 3)).read().dataSplits())
        .flatMap(split -> split.dataFiles())
        .hasSize(1);
  }

  @ParameterizedTest
  @ValueSource(strings = {"", PAIMONS_WRITER, "file.format=bundles"})
  void putsEachRowInItsTypedPartition(String options) throws IOException {
    type = RowType.of(DataTypes.INT(), DataTypes.DATE(), DataTypes.STRING());
    create(List.of(), List.of("f1", "f2"), options);
    List<String> names = Arrays.asList("../../../../up", "a b/'\"表", "", null);
    List<GenericRow> rows =
        IntStream.range(0, 60).mapToObj(i -> row(i, i % 3, names.get(i % 4))).toList();
    append(rows.toArray(GenericRow[]::new));
    assertThat(read()).containsExactlyInAnyOrderElementsOf(values(rows));
    assertThat(entries()).extracting(ManifestEntry::partition).doesNotHaveDuplicates().hasSize(12);
    assertThat(ids(new PredicateBuilder(paimon().rowType()).equal(1, 2))).hasSize(20);
    assertThat(warehouse.resolve("db.db/t/f1=1970-01-03")).isDirectory();
    assertThat(filesOnDisk("data-")).hasSize(12);
    assertThat(warehouse.toFile().list()).containsExactly("db.db");
  }

  @ParameterizedTest
  @ValueSource(strings = {"", PAIMONS_WRITER})
  void keepsTheOrderOfABucketThatComesAsSeveralResults(String options) throws IOException {
    bucketing = new Bucketing(List.of("id"), 3, "paimon");
    createLog(options);
    for (int round = 0; round < 2; round++) {
      byte[] later = write(load(), 2, inserts(pairs(100 * round + 90, 100 * round + 100)));
      commit(write(load(), 2, inserts(pairs(100 * round, 100 * round + 90))), later);
    }
    assertThat(read()).isEqualTo(values(pairs(0, 200)));
    assertThat(entries()).extracting(ManifestEntry::bucket).containsOnly(2);
    assertThat(files())
        .extracting(DataFileMeta::minSequenceNumber)
        .containsExactly(0L, 90L, 100L, 190L);
  }

  @Test
  void putsUnbucketedRowsInBucketZero() throws IOException {
    bucketing = new Bucketing(List.of(), 3, "paimon");
    createLog("");
    commit(write(load(), 2, inserts(pairs(0, 5))));
    assertThat(entries()).extracting(ManifestEntry::bucket).containsExactly(0);
    assertThat(read()).hasSize(5);
  }

  @ParameterizedTest
  @ValueSource(strings = {"", PAIMONS_WRITER})
  void followsABucketCountThatFlussSetsForAPartition(String options) throws IOException {
    bucketing = new Bucketing(List.of("id"), 2, "paimon");
    constantColumns = List.of("v");
    create(List.of(), List.of("v"), ("fluss.table.datalake.enabled=true " + options).strip());
    commit(write(load(), 1, inserts(List.of(row(1, "old")))));
    bucketing = new Bucketing(List.of("id"), 8, "paimon");
    commit(write(load(), 7, inserts(List.of(row(1, "new")))));
    assertThat(entries())
        .map(file -> file.bucket() + "/" + file.totalBuckets())
        .containsOnly("1/2", "7/8");
    assertThat(read()).hasSize(2);
  }

  @Test
  void honoursFileOptions() throws IOException {
    createLog(
        "file.compression=gzip file.block-size=8kb target-file-size=32kb"
            + " parquet.bloom.filter.expected.ndv#v=500 parquet.enable.dictionary=false");
    assertRoundTrip(pairs(0, 20_000));
    assertThat(files()).hasSizeGreaterThan(1).allMatch(file -> file.fileSize() < 48 << 10);
    var first = warehouse.resolve("db.db/t/bucket-0").resolve(files().get(0).fileName());
    try (ParquetFileReader reader = ParquetFileReader.open(new LocalInputFile(first))) {
      assertThat(reader.getRowGroups()).hasSizeGreaterThan(1);
      BlockMetaData group = reader.getRowGroups().get(0);
      assertThat(group.getColumns().get(0).getCodec()).isEqualTo(CompressionCodecName.GZIP);
      assertThat(reader.readBloomFilter(group.getColumns().get(0))).isNull();
      assertThat(reader.readBloomFilter(group.getColumns().get(1))).isNotNull();
    }
  }

  @Test
  void writesToAnExternalPath() throws IOException {
    createLog(
        "data-file.external-paths.strategy=round-robin data-file.external-paths=" + temp.toUri());
    assertRoundTrip(pairs(0, 5));
    assertThat(filesOnDisk("data-")).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(strings = {"", PAIMONS_WRITER})
  void leavesNoFilesOfAnAbandonedRound(String options) throws IOException {
    createLog(options);
    try (LakeWriter writer = writer(load(), 0)) {
      for (GenericRow row : pairs(0, 3000)) {
        writer.write(ChangeType.APPEND_ONLY, row);
      }
      assertThat(filesOnDisk("data-")).isNotEmpty();
    }
    assertThat(filesOnDisk("data-")).isEmpty();
    load().discard(List.of(write(load(), 0, inserts(pairs(0, 5)))));
    assertThat(filesOnDisk("data-")).isEmpty();
  }

  private static List<GenericRow> pairs(int from, int to) {
    return IntStream.range(from, to).mapToObj(i -> row(i, "v" + i)).toList();
  }

  private List<List<Object>> values(List<GenericRow> rows) {
    return rows.stream().map(row -> Values.of(type, row)).toList();
  }

  private void assertRoundTrip(List<GenericRow> rows) throws IOException {
    commit(write(load(), 0, inserts(rows)));
    List<List<Object>> found = read();
    assertThat(found).hasSameSizeAs(rows);
    for (int i = 0; i < rows.size(); i++) {
      assertThat(found.get(i)).isEqualTo(Values.of(type, rows.get(i)));
    }
  }

  private List<Object> ids(Predicate filter) throws IOException {
    return PaimonRead.rows(paimon().newReadBuilder().withFilter(filter)).stream()
        .map(row -> row.get(0))
        .toList();
  }
}
