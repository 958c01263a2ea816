package io.flusstiering.completion;

import io.flusstiering.fluss.FlussCatalog;
import io.flusstiering.fluss.FlussCatalog.Partition;
import io.flusstiering.fluss.LogOffsets;
import io.flusstiering.round.Bucket;
import io.flusstiering.round.Round;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.fluss.metadata.ResolvedPartitionSpec;
import org.apache.fluss.metadata.TableInfo;
import org.apache.fluss.types.DataTypeRoot;
import org.jspecify.annotations.Nullable;

/** Tells whether Fluss holds rows for a partition of the lake that a round has not tiered. */
public final class Backlog {

  /** The types whose values Fluss and the lakes write alike in the names of partitions. */
  private static final Set<DataTypeRoot> COMPARABLE =
      Set.of(
          DataTypeRoot.STRING,
          DataTypeRoot.TINYINT,
          DataTypeRoot.SMALLINT,
          DataTypeRoot.INTEGER,
          DataTypeRoot.BIGINT,
          DataTypeRoot.DATE);

  private final FlussCatalog catalog;
  private final LogOffsets logs;
  private final TableInfo info;
  private final Round round;

  /** Listed once, since a round may make thousands of partitions due. */
  private @Nullable Map<Bucket, Partition> buckets;

  public Backlog(FlussCatalog catalog, LogOffsets logs, TableInfo info, Round round) {
    this.catalog = catalog;
    this.logs = logs;
    this.info = info;
    this.round = round;
  }

  /**
   * If every row of some buckets belongs to the partition, Fluss is asked about them now. Buckets
   * that feed other partitions too are never empty for long, so there it must do that the round has
   * taken all that they held when it was planned.
   */
  boolean holdsRowsFor(List<String> keys, Map<String, String> values) throws IOException {
    Map<String, String> shared = new HashMap<>();
    for (String key : info.getPartitionKeys()) {
      DataTypeRoot type =
          info.getRowType().getTypeAt(info.getRowType().getFieldIndex(key)).getTypeRoot();
      values.forEach(
          (name, value) -> {
            if (name.equalsIgnoreCase(key) && COMPARABLE.contains(type)) {
              shared.put(key, value);
            }
          });
    }
    if (buckets == null) {
      buckets = catalog.buckets(info);
    }
    Map<Bucket, Partition> feeding = new HashMap<>(buckets);
    feeding.values().removeIf(partition -> !partition.isHistorical() && !agrees(partition, shared));
    if (feeding.keySet().stream().anyMatch(round.outlook().behind()::contains)) {
      return true;
    }
    feeding.values().removeIf(Partition::isHistorical);
    return shared.size() == keys.size()
        && logs.latest(round.table(), feeding.keySet()).entrySet().stream()
            .anyMatch(end -> end.getValue() > round.offsets().getOrDefault(end.getKey(), 0L));
  }

  private boolean agrees(Partition partition, Map<String, String> values) {
    return values.isEmpty()
        || ResolvedPartitionSpec.fromPartitionName(info.getPartitionKeys(), partition.name())
            .toPartitionSpec()
            .getSpecMap()
            .entrySet()
            .containsAll(values.entrySet());
  }
}
