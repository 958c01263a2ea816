package io.flusstiering.e2e.values;

import static io.flusstiering.e2e.harness.TestTable.row;
import static org.assertj.core.api.Assertions.assertThat;

import io.flusstiering.e2e.harness.IcebergDirectory;
import io.flusstiering.e2e.harness.PaimonDirectory;
import io.flusstiering.e2e.harness.Rounds;
import io.flusstiering.e2e.harness.TestLake;
import io.flusstiering.e2e.harness.TestTable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.apache.fluss.metadata.Schema;
import org.apache.fluss.row.GenericRow;
import org.apache.fluss.types.DataTypes;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.expressions.Evaluator;
import org.apache.iceberg.expressions.Expression;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.paimon.data.BinaryString;
import org.apache.paimon.predicate.Predicate;
import org.apache.paimon.predicate.PredicateBuilder;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.table.source.ReadBuilder;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** No statistic makes a reader skip a row that its filter would take. */
class FilteredReadTest {
  private static final String LONG = "\u4e2d".repeat(100);
  private static final Map<String, List<Object>> VALUES =
      Map.of(
          "number", List.of(Double.NaN, 1.5, -0.0, -0.0, 0.0, 0.0, Double.NaN, Double.NaN),
          "text", List.of(LONG + "a", LONG + "b", "", "z", "\uffee", "\ud83d\ude00", LONG, LONG),
          "bytes",
              List.of(
                  bytes(0x7F, 1),
                  bytes(0x80, 1),
                  bytes(0xFF, 100),
                  bytes(0xFF, 101),
                  bytes(0, 0),
                  bytes(1, 1),
                  bytes(0x80, 100),
                  bytes(0xFE, 1)));

  @ParameterizedTest
  @EnumSource
  void nanNegativeZeroLongStringsAndHighBytes(TestLake lake) throws IOException {
    Schema schema =
        Schema.newBuilder()
            .column("id", DataTypes.INT())
            .column("number", DataTypes.DOUBLE())
            .column("text", DataTypes.STRING())
            .column("bytes", DataTypes.BYTES())
            .build();
    try (TestTable table = Tables.create(lake, Tables.describe(lake, schema, "").distributedBy(1));
        Rounds rounds = Rounds.service(table)) {
      // Two rows to a file, so that each file has bounds of its own.
      for (int id = 0; id < 8; id += 2) {
        table.write(rowOf(id), rowOf(id + 1));
        rounds.catchUpAndCompare();
      }

      for (Map.Entry<String, List<Object>> column : VALUES.entrySet()) {
        for (Object value : column.getValue().stream().distinct().toList()) {
          if (lake == TestLake.PAIMON) {
            checkPaimon(rounds.directory(), column.getKey(), value);
          } else {
            checkIceberg(rounds.directory(), column.getKey(), value);
          }
        }
      }
    }
  }

  private static void checkPaimon(Path dir, String column, Object value) throws IOException {
    FileStoreTable table = PaimonDirectory.open(dir);
    PredicateBuilder is = new PredicateBuilder(table.rowType());
    int field = is.indexOf(column);
    Object literal = value instanceof String text ? BinaryString.fromString(text) : value;
    for (Predicate filter :
        List.of(
            is.equal(field, literal),
            is.notEqual(field, literal),
            is.lessOrEqual(field, literal),
            is.greaterOrEqual(field, literal))) {
      assertThat(ids(table.newReadBuilder().withFilter(filter), filter))
          .as("%s", filter)
          .containsExactlyInAnyOrderElementsOf(ids(table.newReadBuilder(), filter));
    }
  }

  private static List<Integer> ids(ReadBuilder read, Predicate filter) throws IOException {
    List<Integer> ids = new ArrayList<>();
    read.newRead()
        .createReader(read.newScan().plan())
        .filter(filter::test)
        .forEachRemaining(row -> ids.add(row.getInt(0)));
    return ids;
  }

  private static void checkIceberg(Path dir, String column, Object value) throws IOException {
    Table table = IcebergDirectory.open(dir);
    Object literal = value instanceof byte[] bytes ? ByteBuffer.wrap(bytes) : value;
    // Iceberg orders no NaN, so its rows are asked for by name.
    Expression number =
        value instanceof Double ? Expressions.notNaN(column) : Expressions.alwaysTrue();
    List<Expression> filters =
        value.equals(Double.NaN)
            ? List.of(Expressions.isNaN(column), number)
            : List.of(
                Expressions.equal(column, literal),
                Expressions.notEqual(column, literal),
                Expressions.lessThanOrEqual(column, literal),
                Expressions.and(number, Expressions.greaterThanOrEqual(column, literal)));
    for (Expression filter : filters) {
      Evaluator test = new Evaluator(table.schema().asStruct(), filter);
      assertThat(ids(IcebergGenerics.read(table).where(filter), test))
          .as("%s", filter)
          .containsExactlyInAnyOrderElementsOf(ids(IcebergGenerics.read(table), test));
    }
  }

  private static List<Object> ids(IcebergGenerics.ScanBuilder scan, Evaluator filter)
      throws IOException {
    List<Object> ids = new ArrayList<>();
    try (CloseableIterable<Record> rows = CloseableIterable.filter(scan.build(), filter::eval)) {
      rows.forEach(row -> ids.add(row.get(0)));
    }
    return ids;
  }

  private static GenericRow rowOf(int id) {
    return row(
        id, VALUES.get("number").get(id), VALUES.get("text").get(id), VALUES.get("bytes").get(id));
  }

  private static byte[] bytes(int value, int count) {
    byte[] bytes = new byte[count];
    Arrays.fill(bytes, (byte) value);
    return bytes;
  }
}
