package io.flusstiering.paimon.write;

import io.flusstiering.paimon.types.PaimonTypes;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.paimon.data.BinaryString;
import org.apache.paimon.data.Decimal;
import org.apache.paimon.data.Timestamp;
import org.apache.paimon.format.SimpleColStats;
import org.apache.paimon.statistics.SimpleColStatsCollector;
import org.apache.paimon.types.DataField;
import org.apache.paimon.types.DataType;
import org.apache.paimon.types.RowType;
import org.apache.parquet.column.statistics.Statistics;
import org.apache.parquet.hadoop.metadata.BlockMetaData;
import org.apache.parquet.hadoop.metadata.ColumnChunkMetaData;
import org.apache.parquet.hadoop.metadata.ParquetMetadata;
import org.apache.parquet.io.api.Binary;

/** Paimon's statistics of a file, from those of its row groups. */
final class FooterStats {
  private FooterStats() {}

  /** One entry for each column, cut down to that column's statistics mode. */
  static SimpleColStats[] of(
      ParquetMetadata footer, RowType type, SimpleColStatsCollector.Factory[] modes) {
    Map<String, List<ColumnChunkMetaData>> flatColumns = new HashMap<>();
    for (BlockMetaData group : footer.getBlocks()) {
      for (ColumnChunkMetaData chunk : group.getColumns()) {
        if (chunk.getPath().size() == 1) {
          flatColumns
              .computeIfAbsent(chunk.getPath().toDotString(), k -> new ArrayList<>())
              .add(chunk);
        }
      }
    }
    SimpleColStats[] stats = new SimpleColStats[modes.length];
    for (int i = 0; i < stats.length; i++) {
      DataField field = type.getFields().get(i);
      List<ColumnChunkMetaData> chunks = flatColumns.get(field.name());
      stats[i] =
          chunks == null
              ? SimpleColStats.NONE
              : modes[i].create().convert(merge(chunks, field.type()));
    }
    return stats;
  }

  private static SimpleColStats merge(List<ColumnChunkMetaData> chunks, DataType type) {
    Statistics<?> total = Statistics.createStats(chunks.get(0).getPrimitiveType());
    boolean bounded = true;
    for (ColumnChunkMetaData chunk : chunks) {
      Statistics<?> stats = chunk.getStatistics();
      if (!stats.isNumNullsSet()) {
        return SimpleColStats.NONE;
      }
      // Values without bounds, as beside a NaN, could lie outside those of the other chunks.
      bounded &= stats.hasNonNullValue() || stats.getNumNulls() == chunk.getValueCount();
      total.mergeStatistics(stats);
    }
    return bounded && total.hasNonNullValue()
        ? new SimpleColStats(
            value(total.genericGetMin(), type),
            value(total.genericGetMax(), type),
            total.getNumNulls())
        : new SimpleColStats(null, null, total.getNumNulls());
  }

  private static Object value(Object bound, DataType type) {
    return switch (type.getTypeRoot()) {
      case TINYINT -> ((Number) bound).byteValue();
      case SMALLINT -> ((Number) bound).shortValue();
      case CHAR, VARCHAR -> BinaryString.fromBytes(((Binary) bound).getBytes());
      case BINARY, VARBINARY -> ((Binary) bound).getBytes();
      case DECIMAL -> {
        int precision = PaimonTypes.precision(type);
        int scale = PaimonTypes.scale(type);
        yield bound instanceof Binary bytes
            ? Decimal.fromUnscaledBytes(bytes.getBytes(), precision, scale)
            : Decimal.fromUnscaledLong(((Number) bound).longValue(), precision, scale);
      }
      case TIMESTAMP_WITHOUT_TIME_ZONE, TIMESTAMP_WITH_LOCAL_TIME_ZONE ->
          PaimonTypes.precision(type) <= 3
              ? Timestamp.fromEpochMillis((Long) bound)
              : Timestamp.fromMicros((Long) bound);
      default -> bound;
    };
  }
}
