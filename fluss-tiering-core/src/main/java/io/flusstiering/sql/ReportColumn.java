package io.flusstiering.sql;

import io.flusstiering.CommitReport;
import java.util.List;
import java.util.Locale;
import org.apache.flink.table.api.DataTypes;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.table.types.DataType;
import org.apache.flink.table.types.logical.RowType;
import org.jspecify.annotations.Nullable;

/** The columns that a table of commit reports may declare. */
enum ReportColumn {
  SOURCE_TABLE(DataTypes.STRING()),
  TARGET_TABLE(DataTypes.STRING()),
  SNAPSHOT_ID(DataTypes.BIGINT()),
  ROW_COUNT(DataTypes.BIGINT()),
  WRITE_PATH(DataTypes.STRING()),
  FALLBACK_REASON(DataTypes.STRING()),
  COMMIT_TIME(DataTypes.TIMESTAMP_LTZ(3)),
  ROUND_ID(DataTypes.STRING()),
  WATERMARK(DataTypes.BIGINT()),
  MARKED_PARTITIONS(DataTypes.STRING()),
  MARK_FAILURE(DataTypes.STRING());

  @SuppressWarnings("ImmutableEnumChecker") // Flink's types are immutable.
  private final DataType type;

  ReportColumn(DataType type) {
    this.type = type;
  }

  static ReportColumn of(RowType.RowField field) {
    return DeclaredColumn.among(List.of(values()), c -> c.type, "A commit report", field);
  }

  @Nullable Object read(CommitReport report) {
    return switch (this) {
      case SOURCE_TABLE -> StringData.fromString(report.sourceTable());
      case TARGET_TABLE -> StringData.fromString(report.targetTable());
      case SNAPSHOT_ID -> report.snapshotId();
      case ROW_COUNT -> report.rowCount();
      case WRITE_PATH -> StringData.fromString(report.writePath());
      case FALLBACK_REASON -> StringData.fromString(report.fallbackReason());
      case COMMIT_TIME -> TimestampData.fromInstant(report.commitTime());
      case ROUND_ID -> StringData.fromString(report.roundId());
      case WATERMARK -> report.watermark();
      case MARKED_PARTITIONS -> StringData.fromString(report.markedPartitions());
      case MARK_FAILURE -> StringData.fromString(report.markFailure());
    };
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT) + " " + type;
  }
}
