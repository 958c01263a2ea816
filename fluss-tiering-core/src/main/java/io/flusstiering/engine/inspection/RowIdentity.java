package io.flusstiering.engine.inspection;

import io.flusstiering.engine.columns.ColumnMapping;
import io.flusstiering.verify.Fingerprint;
import io.flusstiering.verify.RowDigest;
import java.io.IOException;
import java.time.LocalDate;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.apache.fluss.metadata.TableInfo;
import org.apache.fluss.row.InternalRow;
import org.apache.fluss.types.DataType;
import org.apache.fluss.types.DataTypeRoot;
import org.apache.fluss.types.RowType;

/** Tells rows apart for a comparison. They come from either side, in the lake table's columns. */
final class RowIdentity {
  private static final int SHOWN_COLUMNS = 4;
  private static final int SHOWN_CHARACTERS = 40;

  private final RowType type;
  private final int bucketColumn;
  private final int offsetColumn;
  private final int[] keyColumns;
  private final boolean unique;
  private final RowDigest key;
  private final RowDigest values;
  private final RowDigest partition;

  /**
   * Chooses the columns.
   *
   * @param type the type of this side's rows
   * @param other the type of the other side's
   */
  RowIdentity(TableInfo info, ColumnMapping mapping, RowType type, RowType other) {
    this.type = type;
    bucketColumn = type.getFieldIndex("__bucket");
    offsetColumn = info.hasPrimaryKey() ? -1 : type.getFieldIndex("__offset");
    int[] valueColumns = columns(mapping, info.getRowType().getFieldNames());
    int[] partitionColumns = columns(mapping, info.getPartitionKeys());
    unique = info.hasPrimaryKey() || hasPlace();
    if (info.hasPrimaryKey()) {
      keyColumns = columns(mapping, info.getPrimaryKeys());
    } else if (hasPlace()) {
      keyColumns =
          IntStream.concat(
                  Arrays.stream(partitionColumns), IntStream.of(bucketColumn, offsetColumn))
              .toArray();
    } else {
      keyColumns = valueColumns;
    }
    key = new RowDigest(type, other, keyColumns);
    values = new RowDigest(type, other, valueColumns);
    partition = new RowDigest(type, other, partitionColumns);
  }

  private int[] columns(ColumnMapping mapping, List<String> sourceNames) {
    return mapping.lakeNames(sourceNames).stream().mapToInt(type::getFieldIndex).toArray();
  }

  /** Whether the rows of a log table say where in the log they were. */
  boolean hasPlace() {
    return bucketColumn >= 0 && offsetColumn >= 0;
  }

  /** The row's Fluss bucket, or -1 if the lake does not keep it. */
  int bucket(InternalRow row) {
    return bucketColumn < 0 || row.isNullAt(bucketColumn) ? -1 : row.getInt(bucketColumn);
  }

  /** The row's log offset, or the largest if somebody else has written it without one. */
  long offset(InternalRow row) {
    return row.isNullAt(offsetColumn) ? Long.MAX_VALUE : row.getLong(offsetColumn);
  }

  Fingerprint key(InternalRow row) throws IOException {
    return key.of(row);
  }

  long values(InternalRow row) throws IOException {
    return values.of(row).low();
  }

  Fingerprint partition(InternalRow row) throws IOException {
    return partition.of(row);
  }

  /** The key in words, or the first values of a row that has none. */
  String describe(InternalRow row) {
    int shown = unique ? keyColumns.length : Math.min(SHOWN_COLUMNS, keyColumns.length);
    return Stream.concat(
            Arrays.stream(keyColumns, 0, shown).mapToObj(column -> describe(row, column)),
            shown < keyColumns.length ? Stream.of("...") : Stream.empty())
        .collect(Collectors.joining(", "));
  }

  private String describe(InternalRow row, int column) {
    DataType columnType = type.getTypeAt(column);
    Object value = InternalRow.createFieldGetter(columnType.copy(true), column).getFieldOrNull(row);
    if (value instanceof byte[] bytes) {
      value = HexFormat.of().formatHex(bytes);
    } else if (value instanceof Integer days && columnType.is(DataTypeRoot.DATE)) {
      value = LocalDate.ofEpochDay(days);
    } else if (value != null && !columnType.getChildren().isEmpty()) {
      value = "...";
    }
    return type.getFieldNames().get(column)
        + "="
        + StringUtils.abbreviate(String.valueOf(value), SHOWN_CHARACTERS);
  }
}
