package io.flusstiering.e2e.values;

import static io.flusstiering.e2e.harness.TestTable.row;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.flusstiering.e2e.harness.LakeValues;
import io.flusstiering.e2e.harness.Rounds;
import io.flusstiering.e2e.harness.TestLake;
import io.flusstiering.e2e.harness.TestTable;
import io.flusstiering.round.Receipt;
import io.flusstiering.testing.Pairs;
import io.flusstiering.testing.RandomData;
import io.flusstiering.testing.Values;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.apache.fluss.metadata.Schema;
import org.apache.fluss.row.GenericRow;
import org.apache.fluss.row.TimestampLtz;
import org.apache.fluss.row.TimestampNtz;
import org.apache.fluss.types.DataTypes;
import org.apache.fluss.types.RowType;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** Values keep their meaning from any kind of log to any kind of file. */
@ParameterizedClass
@EnumSource
class ValuesTest {
  @Parameter TestLake lake;

  @ParameterizedTest
  @CsvSource({
    "false, batch, table.log.arrow.compression.type=ZSTD",
    "false, batch, table.log.arrow.compression.type=LZ4_FRAME",
    "false, batch, table.log.arrow.compression.type=NONE",
    "false, row,   table.log.format=INDEXED",
    "false, row,   table.log.format=COMPACTED",
    "true,  batch, table.log.format=ARROW",
    "true,  row,   table.log.format=COMPACTED"
  })
  void everyFlussType(boolean keyed, String path, String properties) throws Exception {
    List<Receipt> rounds = tierRandomRows(RandomData.everyType(), keyed, properties);

    assertThat(rounds).allMatch(round -> round.writePath().name().equals(path));
  }

  @ParameterizedTest
  @CsvSource({"false, orc", "false, avro", "true, orc", "true, avro"})
  void everyFlussTypeInOtherFileFormats(boolean keyed, String format) throws Exception {
    RowType all = RandomData.everyType();
    // Paimon refuses to make an Avro table with timestamps finer than microseconds.
    RowType columns =
        new RowType(
            all.getFields().stream().filter(c -> !c.getName().matches(".*[tp][7-9]")).toList());

    tierRandomRows(
        format.equals("avro") ? columns : all,
        keyed,
        "paimon.file.format=%s iceberg.write.format.default=%s".formatted(format, format));
  }

  @ParameterizedTest
  @CsvSource({"false, ARROW", "false, INDEXED", "true, ARROW", "true, COMPACTED"})
  void timestampsOfEveryPrecisionBefore1970OutsideUtc(boolean keyed, String format) {
    assertThat(ZoneId.systemDefault().normalized()).isNotEqualTo(ZoneOffset.UTC);
    Schema.Builder schema =
        Schema.newBuilder().column("id", DataTypes.BIGINT()).column("time", DataTypes.TIME(3));
    for (int precision = 0; precision <= 9; precision++) {
      schema.column("local" + precision, DataTypes.TIMESTAMP(precision));
      schema.column("zoned" + precision, DataTypes.TIMESTAMP_LTZ(precision));
    }
    // Around 1970, long before it, and in an hour that Los Angeles skipped.
    long[] nanos = {-1, 0, 1, -999_999, -1_234_567_891_234_567_891L, 1_615_689_000_123_456_789L};
    try (TestTable table =
            Tables.create(
                lake,
                (keyed ? schema.primaryKey("id") : schema).build(),
                "table.log.format=" + format);
        Rounds rounds = Rounds.service(table)) {
      for (long instant : nanos) {
        List<Object> values = new ArrayList<>(List.of(instant, 86_399_999));
        for (long unit = 1_000_000_000; unit > 0; unit /= 10) {
          long cut = instant - Math.floorMod(instant, unit);
          long millis = Math.floorDiv(cut, 1_000_000);
          values.add(TimestampNtz.fromMillis(millis, Math.floorMod(cut, 1_000_000)));
          values.add(TimestampLtz.fromEpochMillis(millis, Math.floorMod(cut, 1_000_000)));
        }
        table.write(row(values.toArray()));
      }
      rounds.catchUp();

      assertSameCells(table, rounds.read());
    }
  }

  @Test
  void columnNamesThatAreNoIdentifiers() throws Exception {
    RowType.Builder columns = RowType.builder();
    for (String name : List.of("a b", "a-b", "1st", "Upper", "\u4e2d", "a.b")) {
      columns.field(name, DataTypes.STRING());
    }

    assertThat(tierRandomRows(columns.build(), true, "")).hasSize(2);
  }

  private List<Receipt> tierRandomRows(RowType columns, boolean keyed, String properties)
      throws Exception {
    Schema.Builder schema = Schema.newBuilder().column("id", DataTypes.BIGINT());
    columns.getFields().forEach(column -> schema.column(column.getName(), column.getType()));
    try (TestTable table =
            Tables.create(lake, (keyed ? schema.primaryKey("id") : schema).build(), properties);
        Rounds rounds = Rounds.service(table)) {
      RandomData data = new RandomData(1);
      List<Receipt> receipts = new ArrayList<>();
      for (long round = 0; round < 2; round++) {
        List<GenericRow> rows = data.rows(table.info().getRowType(), 150);
        for (int i = 0; i < rows.size(); i++) {
          rows.get(i).setField(0, (keyed ? 100 : 150) * round + i);
        }
        if (properties.contains("=orc")) {
          rows.forEach(row -> removeValuesBeyondOrc(table, row));
        }
        table.write(rows);
        receipts.addAll(rounds.catchUp());
      }

      assertSameCells(table, rounds.read());
      if (lake == TestLake.PAIMON) {
        assertSameCells(table, OldPaimon.read(rounds.directory(), table.columns()));
      }
      String format = Pairs.parse(properties).getOrDefault("paimon.file.format", "parquet");
      assertThat(rounds.assertVerified()).isEqualTo(table.expected().size());
      assertThat(lake.dataFiles(rounds.directory()))
          .allMatch(file -> file.toString().endsWith("." + format));
      return receipts;
    }
  }

  /** The rows are wide, so a failure shows one difference for each column. */
  private void assertSameCells(TestTable table, List<List<Object>> actual) {
    Map<Object, List<Object>> expected = new HashMap<>();
    LakeValues.asHeldBy(lake, table.expected()).forEach(row -> expected.put(row.get(0), row));
    assertThat(actual)
        .map(row -> row.get(0))
        .containsExactlyInAnyOrderElementsOf(expected.keySet());
    Map<String, String> differences = new TreeMap<>();

    for (List<Object> row : actual) {
      for (int i = 0; i < row.size(); i++) {
        Object wanted = expected.get(row.get(0)).get(i);
        if (!Objects.equals(row.get(i), wanted)) {
          differences.put(table.columns().get(i), row.get(i) + " for " + wanted);
        }
      }
    }
    assertThat(differences).isEmpty();
  }

  @Test
  void timestampThatOrcWouldShiftIsRejected() {
    Schema schema = Schema.newBuilder().column("at", DataTypes.TIMESTAMP(3)).build();
    String properties = "paimon.file.format=orc iceberg.write.format.default=orc";
    try (TestTable table = Tables.create(lake, schema, properties);
        Rounds rounds = Rounds.service(table)) {
      String time = lake == TestLake.PAIMON ? "1500-01-01T00:00:00" : "1969-12-31T23:59:59.5";
      table.write(GenericRow.of(TimestampNtz.fromLocalDateTime(LocalDateTime.parse(time))));
      assertThatThrownBy(rounds::catchUp).hasMessageContainingAll("Column 'at'", "parquet or avro");
      assertThat(rounds.read()).isEmpty();
    }
  }

  private void removeValuesBeyondOrc(TestTable table, GenericRow row) {
    List<Object> values = Values.of(table.info().getRowType(), row);
    IntStream.range(0, values.size())
        .filter(i -> isBeyondOrc(values.get(i)))
        .forEach(i -> row.setField(i, null));
  }

  /** Each lake's own ORC writer would shift some timestamps. */
  private boolean isBeyondOrc(Object value) {
    Object utc = value instanceof LocalDateTime local ? local.toInstant(ZoneOffset.UTC) : value;
    return utc instanceof Instant time
        && (lake == TestLake.PAIMON
            ? time.isBefore(Instant.parse("1582-10-15T00:00:00Z"))
            : time.getEpochSecond() == -1);
  }
}
