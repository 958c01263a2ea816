package io.flusstiering.engine.columns;

import io.flusstiering.lake.LakeTable;
import io.flusstiering.options.JobOptions;
import io.flusstiering.options.Options;
import io.flusstiering.round.TieringException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.fluss.types.DataField;
import org.apache.fluss.types.DataType;
import org.apache.fluss.types.DataTypes;
import org.apache.fluss.types.RowType;

/**
 * Where each column of a lake table gets its values: from the source column of its name, from the
 * log's metadata, or nowhere. It is worked out once for a schema, so a batch needs no check.
 */
public final class ColumnMapping {
  /** The columns that Fluss before 1.0 adds to its lake tables. It reserves their names. */
  static final RowType SYSTEM_COLUMNS =
      RowType.builder()
          .field("__bucket", DataTypes.INT().copy(false))
          .field("__offset", DataTypes.BIGINT().copy(false))
          .field("__timestamp", DataTypes.TIMESTAMP_LTZ(3).copy(false))
          .build();

  static final int NOWHERE = -1;

  private final RowType rowType;

  /** For each lake column, the name of its source column, or an empty one. */
  private final List<String> origins;

  private ColumnMapping(RowType rowType, List<String> origins) {
    this.rowType = rowType;
    this.origins = origins;
  }

  /** Fails, naming the column, unless the lake table can hold all of the source's columns. */
  public static ColumnMapping of(RowType source, RowType lake) {
    for (DataField column : missing(source, lake)) {
      throw TieringException.permanent(
          "The lake table has no column '%s'. Add it there as %s."
              .formatted(column.getName(), column.getType().copy(true).asSummaryString()));
    }
    RowType offered = withSystemColumns(source);
    List<DataField> fields = new ArrayList<>();
    List<String> origins = new ArrayList<>();
    for (DataField column : lake.getFields()) {
      int index = counterpart(column.getName(), lake, offered);
      DataType type = index == NOWHERE ? column.getType() : offered.getTypeAt(index);
      if (index == NOWHERE && !type.isNullable()) {
        throw TieringException.permanent(
            "Column '%s' is %s in the lake table, but the source has none. Make it nullable."
                .formatted(column.getName(), type.asSummaryString()));
      }
      if (!TypeFit.fits(type, column.getType())) {
        throw TieringException.permanent(
            ("Column '%s' is %s in the source, which does not fit %s in the lake table. Change it there,"
                    + " or write to another table. For a wider number, set 'schema-evolution' to widen.")
                .formatted(
                    column.getName(), type.asSummaryString(), column.getType().asSummaryString()));
      }
      fields.add(new DataField(column.getName(), type));
      origins.add(index == NOWHERE ? "" : offered.getFieldNames().get(index));
    }
    return new ColumnMapping(new RowType(fields), origins);
  }

  /** The lake's columns, with the types that their values come in. */
  public RowType rowType() {
    return rowType;
  }

  /** The lake's columns that get no values. */
  public List<String> absentColumns() {
    return IntStream.range(0, origins.size())
        .filter(column -> origins.get(column).isEmpty())
        .mapToObj(rowType.getFieldNames()::get)
        .toList();
  }

  /**
   * For each lake column, its place among the columns of a stored schema followed by the system
   * columns, or {@link #NOWHERE}.
   */
  int[] positionsIn(RowType stored) {
    RowType offered = withSystemColumns(stored);
    return origins.stream().mapToInt(offered::getFieldIndex).toArray();
  }

  /** The lake's names for those of the source's columns that it has. */
  public List<String> lakeNames(List<String> sourceNames) {
    return sourceNames.stream()
        .filter(origins::contains)
        .map(name -> rowType.getFieldNames().get(origins.indexOf(name)))
        .toList();
  }

  /** The columns that the user chose, in the user's order. */
  public static RowType selected(RowType source, JobOptions options) {
    List<String> names = options.findList(Options.COLUMNS).orElse(source.getFieldNames());
    return source.project(
        names.stream().mapToInt(name -> chosen(name, source)).distinct().toArray());
  }

  public static List<DataField> missing(RowType source, RowType lake) {
    return source.getFields().stream()
        .filter(column -> counterpart(column.getName(), source, lake) == NOWHERE)
        .toList();
  }

  public static RowType without(RowType source, List<DataField> columns) {
    return new RowType(source.getFields().stream().filter(f -> !columns.contains(f)).toList());
  }

  /** Whether some of the lake's columns would get no values. */
  public static boolean lacksSome(RowType source, RowType lake) {
    return !missing(lake, withSystemColumns(source)).isEmpty();
  }

  public static boolean includes(List<String> names, List<String> others) {
    return folded(names).containsAll(folded(others));
  }

  /**
   * Fails unless the lake's key columns are exactly those that get the values of {@code source}.
   */
  public static void checkSameKey(List<String> source, RowType sourceColumns, LakeTable table) {
    List<String> lake = table.primaryKey();
    RowType lakeColumns = table.columns();
    Set<Integer> mapped =
        source.stream()
            .map(name -> counterpart(name, sourceColumns, lakeColumns))
            .collect(Collectors.toSet());
    if (!mapped.equals(lake.stream().map(lakeColumns::getFieldIndex).collect(Collectors.toSet()))) {
      throw TieringException.permanent(
          ("The primary key is %s in the source, but %s in the lake table. Write to another table"
                  + " or, for a source without a key, set 'primary-key'.")
              .formatted(source.isEmpty() ? "none" : source, lake.isEmpty() ? "none" : lake));
    }
  }

  private static int chosen(String name, RowType source) {
    int index = indexOf(name, source);
    if (index == NOWHERE) {
      throw TieringException.permanent(
          "Option 'columns' has '%s', but the table's columns are %s."
              .formatted(name, source.getFieldNames()));
    }
    return index;
  }

  /** The column on the other side that goes with this one, and with no other. */
  static int counterpart(String name, RowType here, RowType there) {
    int index = indexOf(name, there);
    return index != NOWHERE
            && indexOf(there.getFields().get(index).getName(), here) == here.getFieldIndex(name)
        ? index
        : NOWHERE;
  }

  /** Some catalogs fold names to lower case, so case counts only where it tells columns apart. */
  private static int indexOf(String name, RowType columns) {
    int exact = columns.getFieldIndex(name);
    if (exact != NOWHERE) {
      return exact;
    }
    int[] alike =
        IntStream.range(0, columns.getFieldCount())
            .filter(i -> columns.getFields().get(i).getName().equalsIgnoreCase(name))
            .toArray();
    return alike.length == 1 ? alike[0] : NOWHERE;
  }

  private static Set<String> folded(List<String> names) {
    return names.stream()
        .map(name -> name.toLowerCase(Locale.ROOT))
        .collect(Collectors.toCollection(HashSet::new));
  }

  private static RowType withSystemColumns(RowType columns) {
    List<DataField> fields = new ArrayList<>(columns.getFields());
    fields.addAll(SYSTEM_COLUMNS.getFields());
    return new RowType(fields);
  }
}
