package io.flusstiering.sql;

import io.flusstiering.isolation.Engines;
import io.flusstiering.options.JobOptions;
import io.flusstiering.round.StatusField;
import io.flusstiering.round.StatusReader;
import io.flusstiering.round.TableStatus;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.apache.flink.api.common.io.GenericInputFormat;
import org.apache.flink.api.common.io.NonParallelInput;
import org.apache.flink.core.io.GenericInputSplit;
import org.apache.flink.table.api.DataTypes;
import org.apache.flink.table.connector.ChangelogMode;
import org.apache.flink.table.connector.source.DynamicTableSource;
import org.apache.flink.table.connector.source.InputFormatProvider;
import org.apache.flink.table.connector.source.ScanTableSource;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.table.types.DataType;
import org.apache.flink.table.types.logical.RowType;
import org.jspecify.annotations.Nullable;

/** A bounded table with a row for each tiered table. Reading it tiers nothing. */
record StatusTableSource(Map<String, String> options, DataType rowType) implements ScanTableSource {
  @Override
  public ScanRuntimeProvider getScanRuntimeProvider(ScanContext context) {
    StatusField[] columns =
        ((RowType) rowType.getLogicalType())
            .getFields().stream().map(StatusTableSource::column).toArray(StatusField[]::new);
    return InputFormatProvider.of(new Rows(JobOptions.ofAnyJob(options), columns));
  }

  private static StatusField column(RowType.RowField declared) {
    return DeclaredColumn.among(
        List.of(StatusField.values()), StatusTableSource::typeOf, "A status", declared);
  }

  private static DataType typeOf(StatusField field) {
    if (field.type() == Instant.class) {
      return DataTypes.TIMESTAMP_LTZ(3);
    }
    return field.type() == Long.class ? DataTypes.BIGINT() : DataTypes.STRING();
  }

  @Override
  public ChangelogMode getChangelogMode() {
    return ChangelogMode.insertOnly();
  }

  @Override
  public DynamicTableSource copy() {
    return this;
  }

  @Override
  public String asSummaryString() {
    return TieringTableFactory.IDENTIFIER + " status";
  }

  /** A record would print the options, which may hold secrets. */
  @Override
  public String toString() {
    return asSummaryString();
  }

  private static final class Rows extends GenericInputFormat<RowData> implements NonParallelInput {
    private static final long serialVersionUID = 1L;

    private final JobOptions options;
    private final StatusField[] columns;
    private transient List<TableStatus> tables = List.of();
    private transient int next;

    Rows(JobOptions options, StatusField[] columns) {
      this.options = options;
      this.columns = columns;
    }

    @Override
    public void open(GenericInputSplit split) {
      try (StatusReader reader = Engines.createStatusReader(options)) {
        tables = reader.status();
      }
    }

    @Override
    public boolean reachedEnd() {
      return next == tables.size();
    }

    @Override
    public RowData nextRecord(RowData unused) {
      TableStatus status = tables.get(next++);
      GenericRowData row = new GenericRowData(columns.length);
      for (int i = 0; i < columns.length; i++) {
        row.setField(i, internal(columns[i].read(status)));
      }
      return row;
    }

    private static @Nullable Object internal(@Nullable Object value) {
      if (value instanceof Instant time) {
        return TimestampData.fromInstant(time);
      }
      return value instanceof String text ? StringData.fromString(text) : value;
    }
  }
}
