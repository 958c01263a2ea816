package io.flusstiering.merge;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.flusstiering.lake.LakeException;
import io.flusstiering.options.MergeOptions;
import io.flusstiering.options.PartialUpdateMode;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.flink.configuration.ConfigOption;
import org.apache.fluss.types.DataType;
import org.apache.fluss.types.DataTypeFamily;
import org.apache.fluss.types.DataTypeRoot;
import org.apache.fluss.types.RowType;

/** A table's merge options, checked against its columns and put in terms of cells. */
public final class Rules {
  static final int NONE = -1;

  final RowType columns;
  final int[] key;
  final int ordering;
  final Duration retention;

  /** Whether a value that a write carries can be a gap. */
  final boolean hasMarkers;

  /** For each column, the value that counts as a gap. Where none does, the cell is a gap. */
  final Row markers = new Row();

  final Row defaults;
  final Row zeros = new Row();

  private final MergeProperties properties;
  private final int columnCount;
  private final int deleteColumn;
  private final Row deleteValues = new Row();
  private final int deleteValueCount;

  Rules(MergeProperties properties, RowType columns, List<String> primaryKey, Row defaults) {
    this.properties = properties;
    this.columns = columns;
    this.defaults = defaults;
    columnCount = columns.getFieldCount();
    columns.getChildren().forEach(zeros::putZero);
    key = primaryKey.stream().mapToInt(name -> column(MergeOptions.PRIMARY_KEY, name)).toArray();
    ordering = columnOf(MergeOptions.ORDERING_COLUMN);
    deleteColumn = columnOf(MergeOptions.DELETE_COLUMN);
    retention =
        properties
            .find(MergeOptions.DELETE_RETENTION)
            .orElse(MergeOptions.DELETE_RETENTION.defaultValue());
    requireWith(MergeOptions.DELETE_RETENTION, ordering != NONE, "'ordering-column'");
    requireWith(MergeOptions.DELETE_VALUES, deleteColumn != NONE, "'delete.column'");
    deleteValueCount = deleteColumn == NONE ? 0 : putDeleteValues();
    PartialUpdateMode mode =
        properties.find(MergeOptions.MODE).orElse(PartialUpdateMode.KEEP_VALUES);
    hasMarkers = mode != PartialUpdateMode.KEEP_VALUES;
    putMarkers(mode);
  }

  /** Throws a {@link LakeException} unless such a table can be merged by these properties. */
  @SuppressWarnings("CheckReturnValue") // The constructor does the checking.
  public static void check(MergeProperties properties, RowType columns, List<String> primaryKey) {
    Row nulls = new Row();
    columns.getFields().forEach(column -> nulls.putNull());
    new Rules(properties, columns, primaryKey, nulls);
  }

  /** The column that a user means. Case counts only where it tells columns apart. */
  public static String columnNamed(ConfigOption<?> option, String typed, RowType columns) {
    List<String> names = columns.getFieldNames();
    String name = names.contains(typed) ? typed : typed.replace("`", "");
    List<String> alike =
        names.contains(name)
            ? List.of(name)
            : names.stream().filter(name::equalsIgnoreCase).toList();
    if (alike.size() != 1) {
      throw new LakeException(
          "Option '%s' has '%s', but the table's columns are %s."
              .formatted(option.key(), typed, names));
    }
    return alike.get(0);
  }

  /** Equal for rules under which the same rows and notes have the same meaning. */
  List<Object> identity() {
    return List.of(
        columns,
        IntStream.of(key).boxed().toList(),
        ordering,
        retention,
        ByteBuffer.wrap(markers.bytes(), 0, markers.length()),
        ByteBuffer.wrap(defaults.bytes(), 0, defaults.length()));
  }

  int columnCount() {
    return columnCount;
  }

  boolean isKey(int column) {
    return IntStream.of(key).anyMatch(part -> part == column);
  }

  boolean hadFromTheStart(int column) {
    return properties.hadFromTheStart(columns.getFieldNames().get(column));
  }

  /** Whether a whole row can differ from what is stored after it. */
  boolean needStoredRows() {
    return ordering != NONE || hasMarkers;
  }

  /** Whether the delete column makes {@code change} a delete of the whole row. */
  boolean isMarkedDeleted(Row change) {
    for (int i = 0; i < deleteValueCount && change.kind() != Row.BEFORE; i++) {
      if (change.sameCell(deleteColumn, deleteValues, i)) {
        return true;
      }
    }
    return false;
  }

  /** Whether {@code row} has a value in {@code column} that is neither null nor the default. */
  boolean isSet(Row row, int column) {
    return row.hasValue(column) && !row.sameCell(column, defaults, column);
  }

  private int columnOf(ConfigOption<String> option) {
    int column = properties.find(option).map(name -> column(option, name)).orElse(NONE);
    if (column != NONE && isKey(column)) {
      throw new LakeException(
          "Option '%s' has '%s', which is a part of the primary key. Choose another column."
              .formatted(option.key(), columns.getFieldNames().get(column)));
    }
    return column;
  }

  private int column(ConfigOption<?> option, String typed) {
    String name = columnNamed(option, typed, columns);
    int column = columns.getFieldIndex(name);
    if (columns.getTypeAt(column).isAnyOf(DataTypeRoot.ARRAY, DataTypeRoot.MAP, DataTypeRoot.ROW)) {
      throw new LakeException(
          "Option '%s' has '%s', which is nested. Choose a column of a plain type."
              .formatted(option.key(), name));
    }
    return column;
  }

  private int putDeleteValues() {
    DataType type = columns.getTypeAt(deleteColumn);
    Optional<String> given =
        properties
            .find(MergeOptions.DELETE_VALUES)
            .or(() -> Optional.of("true").filter(unused -> type.is(DataTypeRoot.BOOLEAN)));
    List<String> values =
        given.stream().flatMap(text -> Stream.of(text.split(","))).map(String::strip).toList();
    if (values.isEmpty()) {
      throw new LakeException(
          "Option 'delete.column' has '%s', which is not boolean. Give 'delete.values' too."
              .formatted(columns.getFieldNames().get(deleteColumn)));
    }
    for (String value : values) {
      if (type.is(DataTypeFamily.CHARACTER_STRING)) {
        deleteValues.putBytes(value.getBytes(UTF_8));
      } else if (type.is(DataTypeRoot.BOOLEAN) && value.matches("(?i)true|false")) {
        deleteValues.putLong(Boolean.parseBoolean(value) ? 1 : 0);
      } else if (type.is(DataTypeFamily.INTEGER_NUMERIC) && value.matches("-?\\d{1,18}")) {
        deleteValues.putLong(Long.parseLong(value));
      } else {
        throw new LakeException(
            ("Option 'delete.values' has '%s', but 'delete.column' is %s. Use a text, boolean or"
                    + " integer column, and values of its type.")
                .formatted(value, type.asSummaryString()));
      }
    }
    return values.size();
  }

  private void putMarkers(PartialUpdateMode mode) {
    boolean unavailable = mode == PartialUpdateMode.FILL_UNAVAILABLE;
    requireWith(
        MergeOptions.UNAVAILABLE_VALUE, unavailable, "'partial-update.mode' = FILL_UNAVAILABLE");
    String marker = properties.find(MergeOptions.UNAVAILABLE_VALUE).orElse(null);
    if (unavailable && marker == null) {
      throw new LakeException(
          "FILL_UNAVAILABLE needs option 'partial-update.unavailable-value'. Set it to the marker,"
              + " such as __debezium_unavailable_value.");
    }
    for (int i = 0; i < columnCount(); i++) {
      DataType type = columns.getTypeAt(i);
      if (i == ordering || isKey(i)) {
        markers.putGap();
      } else if (mode == PartialUpdateMode.IGNORE_DEFAULTS) {
        markers.putCell(defaults, i);
      } else if (marker != null
          && type.isAnyOf(DataTypeFamily.CHARACTER_STRING, DataTypeFamily.BINARY_STRING)) {
        markers.putBytes(marker.getBytes(UTF_8));
      } else {
        markers.putGap();
      }
    }
  }

  private void requireWith(ConfigOption<?> option, boolean present, String what) {
    if (!present && properties.find(option).isPresent()) {
      throw new LakeException(
          "Option '%s' has no effect without %s. Set that, or leave it out."
              .formatted(option.key(), what));
    }
  }
}
