package io.flusstiering.engine.columns;

import io.flusstiering.arrow.ArrowTypes;
import io.flusstiering.arrow.RecordBatch;
import io.flusstiering.lake.LakeTable;
import io.flusstiering.round.TieringException;
import org.apache.arrow.vector.TimeStampVector;
import org.apache.fluss.row.InternalRow;
import org.apache.fluss.types.DataType;
import org.apache.fluss.types.DataTypeChecks;
import org.apache.fluss.types.DataTypeFamily;
import org.apache.fluss.types.DataTypeRoot;
import org.apache.fluss.types.RowType;

/**
 * Rejects timestamp keys that the lake would round, because distinct keys would become one row.
 * Only nanoseconds can be lost, since {@link TypeFit} requires every digit up to microseconds.
 */
public final class KeyPrecision {
  private static final int NANOS_PER_MICRO = 1_000;

  private final RowType rowType;
  private final int[] roundedColumns;

  /** For rows of {@code rowType}, which has the columns of {@code lake} in the source's types. */
  public KeyPrecision(RowType rowType, LakeTable lake) {
    this.rowType = rowType;
    RowType stored = lake.columns();
    roundedColumns =
        lake.primaryKey().stream()
            .mapToInt(stored::getFieldIndex)
            .filter(column -> isRounded(rowType.getTypeAt(column), stored.getTypeAt(column)))
            .toArray();
  }

  /** Rejects a new table up front. An existing one goes on for as long as its keys are exact. */
  public static void checkTypes(RowType source, LakeTable draft) {
    KeyPrecision keys =
        new KeyPrecision(ColumnMapping.of(source, draft.columns()).rowType(), draft);
    if (keys.roundedColumns.length > 0) {
      throw keys.createFailure(keys.roundedColumns[0]);
    }
  }

  void check(RecordBatch batch) {
    for (int column : roundedColumns) {
      TimeStampVector nanos = (TimeStampVector) batch.columns().get(column);
      for (int row = batch.from(); row < batch.to(); row++) {
        if (!nanos.isNull(row) && nanos.get(row) % NANOS_PER_MICRO != 0) {
          throw createFailure(column);
        }
      }
    }
  }

  void check(InternalRow row) {
    for (int column : roundedColumns) {
      if (!row.isNullAt(column) && getNanoOfMillisecond(row, column) % NANOS_PER_MICRO != 0) {
        throw createFailure(column);
      }
    }
  }

  private int getNanoOfMillisecond(InternalRow row, int column) {
    DataType type = rowType.getTypeAt(column);
    int precision = DataTypeChecks.getPrecision(type);
    return type.is(DataTypeRoot.TIMESTAMP_WITHOUT_TIME_ZONE)
        ? row.getTimestampNtz(column, precision).getNanoOfMillisecond()
        : row.getTimestampLtz(column, precision).getNanoOfMillisecond();
  }

  private TieringException createFailure(int column) {
    return TieringException.permanent(
        "The key column '%s' is %s, but the lake table holds microseconds, so distinct keys would become one row. Cast it to 6 digits in the source, or write to a table that holds nanoseconds."
            .formatted(
                rowType.getFieldNames().get(column), rowType.getTypeAt(column).asSummaryString()));
  }

  private static boolean isRounded(DataType source, DataType lake) {
    return source.is(DataTypeFamily.TIMESTAMP)
        && ArrowTypes.unitsPerSecond(source) > ArrowTypes.unitsPerSecond(lake);
  }
}
