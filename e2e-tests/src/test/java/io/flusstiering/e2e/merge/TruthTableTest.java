package io.flusstiering.e2e.merge;

import static org.assertj.core.api.Assertions.assertThat;

import io.flusstiering.e2e.harness.TestLake;
import io.flusstiering.e2e.harness.TestTable;
import io.flusstiering.options.PartialUpdateMode;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.fluss.record.ChangeType;
import org.apache.fluss.types.DataType;
import org.apache.fluss.types.DataTypes;
import org.apache.fluss.types.RowType;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/**
 * Each case's records meet in one commit, in one commit each, and with a restart between any two.
 *
 * <p>A record is {@code ts,a,b}. In it {@code -} is null, {@code _} is a column that is not
 * carried, {@code M} is the marker and {@code p/q} is a nested row. {@code D2} deletes at time 2.
 */
@ParameterizedClass
@EnumSource
class TruthTableTest {
  private static final long TOGETHER = 1;
  private static final long APART = 2;
  private static final long RESTARTED = 3;

  @Parameter TestLake lake;

  @ParameterizedTest(name = "{0}")
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          1 null overwrites            | unset            | ts      | 1,x,y 2,-,z       | 2,-,z
          2 late is dropped            | unset            | ts      | 2,-,y 1,x,z       | 2,-,y
          3 null keeps                 | IGNORE_DEFAULTS  | ts      | 1,x,y 2,-,z       | 2,x,z
          4 late fills                 | IGNORE_DEFAULTS  | ts      | 2,-,y 1,x,z       | 2,x,y
          5 a tie goes to the later    | IGNORE_DEFAULTS  | ts      | 2,x,y 2,p,-       | 2,p,y
          6 arrival decides            | IGNORE_DEFAULTS  | arrival | 2,x,y 1,p,-       | 1,p,y
          7 empty and zero are values  | IGNORE_DEFAULTS  | ts      | 1,x,9 2,,0        | 2,,0
          8 the default keeps          | IGNORE_DEFAULTS  | ts a=0  | 1,7,y 2,0,z       | 2,7,z
          9 null is not the default    | IGNORE_DEFAULTS  | ts a=0  | 1,7,y 2,-,z       | 2,-,z
          10 nested is taken whole     | IGNORE_DEFAULTS  | ts      | 1,p/q,y 2,-/r,y   | 2,-/r,y
          11 the first late one fills  | IGNORE_DEFAULTS  | ts      | 5,-,y 1,x,y 3,w,y | 5,x,y
          12 the marker keeps          | FILL_UNAVAILABLE | ts      | 1,x,y 2,M,-       | 2,x,-
          13 late fills the marker     | FILL_UNAVAILABLE | ts      | 2,M,- 1,x,z       | 2,x,-
          14 a first marker stays      | FILL_UNAVAILABLE | ts      | 1,M,y             | 1,M,y
          15 the marker keeps anything | FILL_UNAVAILABLE | ts      | 1,-,M 2,M,M       | 2,-,M
          16 a number is no marker     | FILL_UNAVAILABLE | ts M=-1 | 1,7,y 2,-1,y      | 2,-1,y
          17 the marker by arrival     | FILL_UNAVAILABLE | arrival | 2,x,y 1,M,z       | 1,x,z
          18 absent keeps              | KEEP_VALUES      | ts      | 1,x,y 2,_,-       | 2,x,-
          19 late finds no gap         | KEEP_VALUES      | ts      | 2,x,y 1,p,_       | 2,x,y
          20 late fills the absent     | KEEP_VALUES      | ts      | 2,_,y 1,p,q       | 2,p,y
          21 a delete at the same time | any              | ts      | 2,x,y D2          |
          21 a newer delete            | any              | ts      | 2,x,y D3          |
          22 a late delete             | any              | ts      | 2,x,y D1          | 2,x,y
          23 a delete by arrival       | any              | arrival | 2,x,y D1          |
          24 a delete at zero wins     | any              | ts      | 2,x,y D0          |
          25 a delete fills nothing    | IGNORE_DEFAULTS  | ts      | 1,x,y D2 3,-,z    | 3,-,z
          26 a delete holds            | any              | ts      | D2 1,x,y          |
          a delete at zero yields      | unset            | ts      | D5 D0 1,x,y       | 1,x,y
          a delete at null wins        | unset            | ts      | 2,x,y D-          |
          a null time loses            | IGNORE_DEFAULTS  | ts      | 2,-,y -,p,q       | 2,p,y
          no time at all wins          | unset            | ts      | 2,x,y _,p,_       | 2,p,y
          a written null is no gap     | KEEP_VALUES      | ts      | 2,-,y 1,p,q       | 2,-,y
          absent keeps without a mode  | unset            | arrival | 1,x,y 2,_,z       | 2,x,z
          absent and a mode together   | FILL_UNAVAILABLE | ts      | 1,x,y 2,_,M       | 2,x,y
          late and absent keeps        | FILL_UNAVAILABLE | ts      | 2,M,y 1,_,z       | 2,M,y
          absent starts as the default | KEEP_VALUES      | ts a=0  | 2,_,y 3,_,z       | 3,0,z
          late fills that default      | KEEP_VALUES      | ts a=0  | 2,_,y 1,7,z       | 2,7,y
          """)
  void recordsGive(String name, String modes, String setup, String records, String result)
      throws Exception {
    List<String> all =
        Stream.concat(Stream.of("unset"), Stream.of(PartialUpdateMode.values()).map(Enum::name))
            .toList();
    for (String mode : modes.equals("any") ? all : List.of(modes)) {
      List<List<Object>> expected =
          Stream.of(TOGETHER, APART, RESTARTED)
              .filter(id -> result != null)
              .map(id -> values(id, result, Arrays::asList))
              .toList();
      assertThat(merge(mode, setup, List.of(records.split(" "))))
          .as(mode)
          .containsExactlyInAnyOrderElementsOf(expected);
    }
  }

  private List<List<Object>> merge(String mode, String setup, List<String> records)
      throws Exception {
    boolean hasDefault = setup.endsWith("a=0");
    String properties =
        MergeTarget.rules(mode, setup.startsWith("ts"))
            + (setup.endsWith("M=-1") ? " fluss-tiering.partial-update.unavailable-value=-1" : "")
            + (hasDefault ? " format-version=3" : "");
    RowType columns =
        RowType.builder()
            .field("id", DataTypes.BIGINT())
            .field("ts", DataTypes.INT())
            .field("a", hasDefault ? DataTypes.INT() : typeOf(records.get(0), 1))
            .field("b", typeOf(records.get(0), 2))
            .build();
    try (MergeTarget target = new MergeTarget(lake, columns, properties)) {
      if (hasDefault) {
        target.setDefault("a", 0);
      }
      MergingJob job = target.job("job");
      List<Change> first = new ArrayList<>();
      records.forEach(record -> first.add(change(TOGETHER, record)));
      first.add(change(APART, records.get(0)));
      first.add(change(RESTARTED, records.get(0)));
      job.commit(first);
      List<String> later = records.subList(1, records.size());
      for (String record : later) {
        job.commit(change(APART, record));
      }
      for (String record : later) {
        target.job("job").commit(change(RESTARTED, record));
      }
      return target.read(columns.getFieldNames());
    }
  }

  private static DataType typeOf(String record, int column) {
    String cell = record.startsWith("D") ? "" : record.split(",", -1)[column];
    if (cell.contains("/")) {
      return DataTypes.ROW(
          DataTypes.FIELD("p", DataTypes.STRING()), DataTypes.FIELD("q", DataTypes.STRING()));
    }
    return cell.matches("\\d") ? DataTypes.INT() : DataTypes.STRING();
  }

  private static Change change(long id, String record) {
    return record.startsWith("D")
        ? new Change(ChangeType.DELETE, values(id, record.substring(1) + ",d,d", TestTable::row))
        : new Change(ChangeType.APPEND_ONLY, values(id, record, TestTable::row));
  }

  private static List<Object> values(long id, String record, Function<Object[], Object> nested) {
    return Stream.concat(
            Stream.of(id), Stream.of(record.split(",", -1)).map(cell -> value(cell, nested)))
        .toList();
  }

  private static Object value(String cell, Function<Object[], Object> nested) {
    if (cell.contains("/")) {
      return nested.apply(Stream.of(cell.split("/")).map(part -> value(part, nested)).toArray());
    }
    return switch (cell) {
      case "-" -> null;
      case "_" -> Change.Missing.ABSENT;
      default -> cell.matches("-?\\d") ? (Object) Integer.valueOf(cell) : cell;
    };
  }
}
