package io.flusstiering.completion;

import io.flusstiering.arrow.ArrowTypes;
import io.flusstiering.arrow.RecordBatch;
import io.flusstiering.fluss.ChangeHandler;
import io.flusstiering.round.TieringException;
import java.io.IOException;
import java.time.Duration;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.vector.FieldVector;
import org.apache.fluss.record.ChangeType;
import org.apache.fluss.row.InternalRow;
import org.apache.fluss.types.DataField;
import org.apache.fluss.types.DataType;
import org.apache.fluss.types.DataTypeChecks;
import org.apache.fluss.types.DataTypeRoot;
import org.apache.fluss.types.RowType;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the maximum of a split's event-time column. The files' own statistics would not do: a table
 * can switch them off, and Paimon keeps none for timestamps finer than microseconds.
 */
public final class EventTimes {
  private static final long DAY = Duration.ofDays(1).toMillis();

  private final @Nullable String name;

  /** A watermark never goes back, so one wrong clock must not carry it years ahead. */
  private final long horizon;

  private @Nullable DataType type;
  private int index;
  private long latest = Long.MIN_VALUE;
  private boolean sawFuture;

  /** Does nothing if no column is named. */
  public EventTimes(@Nullable String name, long nowMillis) {
    this.name = name;
    horizon = nowMillis + DAY;
  }

  /** The column that the option names, in any letter case. */
  static DataField column(String name, RowType columns) {
    DataField column =
        columns.getFields().stream()
            .filter(field -> field.getName().equals(name))
            .findFirst()
            .or(
                () ->
                    columns.getFields().stream()
                        .filter(f -> f.getName().equalsIgnoreCase(name))
                        .findFirst())
            .orElseThrow(
                () ->
                    TieringException.permanent(
                        "Option 'watermark.column' is '%s', but the table's columns are %s. Name one of them."
                            .formatted(name, columns.getFieldNames())));
    return switch (column.getType().getTypeRoot()) {
      case BIGINT, DATE, TIMESTAMP_WITHOUT_TIME_ZONE, TIMESTAMP_WITH_LOCAL_TIME_ZONE -> column;
      default ->
          throw TieringException.permanent(
              "Option 'watermark.column' is '%s', of type %s. Name a timestamp, a date or a BIGINT of milliseconds."
                  .formatted(name, column.getType().asSummaryString()));
    };
  }

  /** Sees the changes on their way to the handler. */
  public ChangeHandler watching(ChangeHandler next) {
    if (name == null) {
      return next;
    }
    return new ChangeHandler() {
      @Override
      public void schema(RowType columns) {
        find(columns);
        next.schema(columns);
      }

      @Override
      public void batch(RecordBatch batch, long baseOffset, long timestamp) throws IOException {
        add(batch);
        next.batch(batch, baseOffset, timestamp);
      }

      @Override
      public void row(ChangeType change, InternalRow row, long offset, long timestamp)
          throws IOException {
        add(row);
        next.row(change, row, offset, timestamp);
      }

      @Override
      public void alive() {
        next.alive();
      }
    };
  }

  /** An old schema may lack the column. */
  private void find(RowType columns) {
    index = name == null ? -1 : columns.getFieldIndex(name);
    type = index < 0 ? null : columns.getTypeAt(index);
  }

  private void add(RecordBatch batch) {
    if (type == null) {
      return;
    }
    FieldVector vector = batch.columns().get(index);
    ArrowBuf values = vector.getDataBuffer();
    boolean days = type.is(DataTypeRoot.DATE);
    long max = Long.MIN_VALUE;
    // Times mostly rise, so from the end nearly every value fails the first test.
    for (int i = batch.to() - 1; i >= batch.from(); i--) {
      long value = days ? values.getInt(4L * i) : values.getLong(8L * i);
      if (value > max && !vector.isNull(i) && take(toMillis(value, type))) {
        max = value;
      }
    }
  }

  private void add(InternalRow row) {
    if (type != null && !row.isNullAt(index)) {
      take(
          switch (type.getTypeRoot()) {
            case BIGINT -> row.getLong(index);
            case DATE -> row.getInt(index) * DAY;
            case TIMESTAMP_WITHOUT_TIME_ZONE ->
                row.getTimestampNtz(index, DataTypeChecks.getPrecision(type)).getMillisecond();
            default ->
                row.getTimestampLtz(index, DataTypeChecks.getPrecision(type)).getEpochMillisecond();
          });
    }
  }

  /** In milliseconds, or null if no row had a time. */
  public @Nullable Long latest() {
    return latest == Long.MIN_VALUE ? null : latest;
  }

  /** Whether a time was passed over because it is more than a day ahead. */
  public boolean sawFuture() {
    return sawFuture;
  }

  private boolean take(long millis) {
    if (millis > horizon) {
      sawFuture = true;
      return false;
    }
    latest = Math.max(latest, millis);
    return true;
  }

  private static long toMillis(long value, DataType type) {
    return switch (type.getTypeRoot()) {
      case BIGINT -> value;
      case DATE -> value * DAY;
      default -> {
        long perSecond = ArrowTypes.unitsPerSecond(type);
        yield perSecond == 1 ? value * 1000 : Math.floorDiv(value, perSecond / 1000);
      }
    };
  }
}
