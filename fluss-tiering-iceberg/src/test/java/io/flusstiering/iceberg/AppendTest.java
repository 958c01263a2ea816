package io.flusstiering.iceberg;

import static org.assertj.core.api.Assertions.assertThat;

import io.flusstiering.lake.LakeTable;
import io.flusstiering.lake.LakeWriter;
import io.flusstiering.testing.RandomData;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import org.apache.fluss.record.ChangeType;
import org.apache.fluss.row.BinaryString;
import org.apache.fluss.row.GenericRow;
import org.apache.fluss.row.TimestampNtz;
import org.apache.fluss.types.DataField;
import org.apache.fluss.types.DataTypes;
import org.apache.fluss.types.RowType;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.Table;
import org.apache.iceberg.expressions.Expression;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class AppendTest {
  private static final RowType EVENTS =
      RowType.builder()
          .field("id", DataTypes.BIGINT())
          .field("name", DataTypes.STRING())
          .field("score", DataTypes.DOUBLE())
          .field("ts", DataTypes.TIMESTAMP(6))
          .build();

  private Tiering tiering;

  @BeforeEach
  void open(@TempDir Path directory) throws IOException {
    tiering = new Tiering(directory);
  }

  @AfterEach
  void close() throws IOException {
    tiering.close();
  }

  @ParameterizedTest
  @CsvSource({
    "write.parquet.compression-codec, zstd, true",
    "write.parquet.compression-codec, gzip, true",
    "write.parquet.page-version, v2, false",
    "write.format.default, avro, false",
    "write.format.default, orc, false"
  })
  void everyTypeReadsBack(String property, String value, boolean takesColumns) throws IOException {
    RowType all = RandomData.everyType();
    // Iceberg's ORC code misplaces timestamps far from, or just before, 1970.
    RowType type =
        new RowType(
            all.getFields().stream()
                .filter(f -> !value.equals("orc") || !f.getType().toString().contains("TIMESTAMP"))
                .toList());
    List<GenericRow> rows = new RandomData(1).rows(type, 300);
    LakeTable table = tiering.create(type, List.of(), List.of(), Map.of(property, value));
    Tiering.commit(table, tiering.insert(table, type, rows));

    assertThat(new IcebergTieringFactory().supportsRecordBatchWrite(table)).isEqualTo(takesColumns);
    assertThat(Outside.rows(tiering.outside())).isEqualTo(Outside.plain(type, rows));
  }

  @Test
  void metricsEqualThoseOfIcebergsWriter() throws IOException {
    RowType type = RandomData.everyType();
    LakeTable table =
        tiering.create(
            type, List.of(), List.of(), Map.of("write.metadata.metrics.column.c_int", "counts"));
    Tiering.commit(table, tiering.insert(table, type, new RandomData(2).rows(type, 500)));

    Table outside = tiering.outside();
    DataFile ours = Outside.tasks(outside).get(0).file();
    DataFile theirs = Outside.dataFile(outside, Outside.records(outside, Expressions.alwaysTrue()));
    assertThat(ours.lowerBounds()).containsExactlyInAnyOrderEntriesOf(theirs.lowerBounds());
    assertThat(ours.upperBounds()).containsExactlyInAnyOrderEntriesOf(theirs.upperBounds());
    assertThat(ours.nanValueCounts()).containsExactlyInAnyOrderEntriesOf(theirs.nanValueCounts());
    for (Types.NestedField column : outside.schema().columns()) {
      int id = column.fieldId();
      assertThat(ours.nullValueCounts().get(id)).isEqualTo(theirs.nullValueCounts().get(id));
    }
  }

  @Test
  void filteredReadsMissNothing() throws IOException {
    String longText = "é".repeat(40);
    LakeTable table = tiering.create(EVENTS, List.of(), List.of(), Map.of());
    Tiering.commit(
        table,
        tiering.insert(table, EVENTS, List.of(event(1, longText + "z", Double.NaN))),
        tiering.insert(table, EVENTS, List.of(event(2, "a", -0.0), event(3, null, Double.NaN))),
        tiering.insert(table, EVENTS, List.of(event(4, longText, 0.0), event(5, "b", null))));

    assertThat(ids(Expressions.isNaN("score"))).containsExactlyInAnyOrder(1L, 3L);
    assertThat(ids(Expressions.equal("score", -0.0))).containsExactly(2L);
    assertThat(ids(Expressions.isNull("score"))).containsExactly(5L);
    assertThat(ids(Expressions.greaterThan("name", longText))).containsExactly(1L);
    assertThat(ids(Expressions.isNull("name"))).containsExactly(3L);
  }

  @Test
  void mixedRowsGoToOneFileForEachPartition() throws IOException {
    List<GenericRow> rows =
        LongStream.range(0, 3000).mapToObj(id -> event(id, "../x" + id, 1.0)).toList();
    LakeTable table =
        tiering.create(
            EVENTS,
            List.of(),
            List.of(" DAY( ts )", "Bucket(40,ID)", "truncate(3, name)"),
            Map.of());
    Tiering.commit(table, tiering.insert(table, EVENTS, rows));

    Table outside = tiering.outside();
    Map<String, Long> expected =
        Outside.records(outside, Expressions.alwaysTrue()).stream()
            .collect(
                Collectors.groupingBy(
                    r -> Outside.partition(outside, r).toPath(), Collectors.counting()));
    Map<String, Long> written =
        Outside.tasks(outside).stream()
            .map(FileScanTask::file)
            .collect(
                Collectors.toMap(
                    f -> outside.spec().partitionToPath(f.partition()), DataFile::recordCount));
    assertThat(written).hasSize(80).isEqualTo(expected);
    assertThat(written.values().stream().mapToLong(Long::longValue).sum()).isEqualTo(3000);
    assertThat(ids(Expressions.equal("id", 2999L))).containsExactly(2999L);
    assertThat(tiering.dataFiles())
        .allMatch(file -> file.startsWith(tiering.directory.resolve("db/t/data")));
  }

  @Test
  void oddPartitionValuesAreKept() throws IOException {
    List<GenericRow> rows =
        List.of(
            event(1, "長".repeat(200), Double.NaN), event(2, null, null), event(3, "a b/'c'", -0.0));
    LakeTable table = tiering.create(EVENTS, List.of(), List.of("name", "score"), Map.of());
    Tiering.commit(table, tiering.insert(table, EVENTS, rows));

    assertThat(Outside.rows(tiering.outside()))
        .containsExactlyInAnyOrderElementsOf(Outside.plain(EVENTS, rows));
  }

  @Test
  void filesRollInOrderAtTheTargetSize() throws IOException {
    List<GenericRow> rows =
        LongStream.range(0, 2000).mapToObj(id -> event(id, "n" + id, 1.0)).toList();
    LakeTable table =
        tiering.create(
            EVENTS,
            List.of(),
            List.of(),
            Map.of(
                "write.target-file-size-bytes",
                "8000",
                "write.parquet.bloom-filter-enabled.column.name",
                "true",
                "write.parquet.bloom-filter-ndv.column.name",
                "500"));
    Tiering.commit(table, tiering.insert(table, EVENTS, rows));

    assertThat(tiering.dataFiles()).hasSizeGreaterThan(1);
    assertThat(Outside.rows(tiering.outside())).isEqualTo(Outside.plain(EVENTS, rows));
    assertThat(ids(Expressions.equal("name", "n1234"))).containsExactly(1234L);
  }

  @Test
  void uncommittedFilesGo() throws IOException {
    LakeTable table = tiering.create(EVENTS, List.of(), List.of(), Map.of());
    try (LakeWriter writer = tiering.writer(table, EVENTS, 0)) {
      for (int id = 0; id < 2000; id++) {
        writer.write(ChangeType.APPEND_ONLY, event(id, "a", 1.0));
      }
      assertThat(tiering.dataFiles()).hasSize(1);
    }
    table.discard(List.of(tiering.insert(table, EVENTS, List.of(event(1, "a", 1.0)))));

    assertThat(tiering.dataFiles()).isEmpty();
  }

  @Test
  void addedColumnsAreNullInOldRows() throws IOException {
    RowType narrow = RowType.builder().field("id", DataTypes.INT()).build();
    LakeTable table = tiering.create(narrow, List.of(), List.of(), Map.of());
    byte[] before = tiering.insert(table, narrow, List.of(GenericRow.of(1)));
    table.addColumns(List.of(new DataField("a.b c", DataTypes.FLOAT())));
    Tiering.commit(table, before);
    table = tiering.load();
    Tiering.commit(table, tiering.insert(table, table.columns(), List.of(GenericRow.of(2, 1.5f))));

    assertThat(table.columns().getFieldNames()).containsExactly("id", "a.b c");
    assertThat(Outside.rows(tiering.outside()))
        .containsExactlyInAnyOrder(Arrays.asList(1, null), List.of(2, 1.5f));
  }

  private List<Object> ids(Expression filter) throws IOException {
    return Outside.records(tiering.outside(), filter).stream()
        .map(record -> record.get(0))
        .toList();
  }

  private static GenericRow event(long id, String name, Double score) {
    return GenericRow.of(
        id, BinaryString.fromString(name), score, TimestampNtz.fromMillis(id % 2 - 1));
  }
}
