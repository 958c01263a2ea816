package io.flusstiering.engine.tiering;

import io.flusstiering.fluss.FlussCatalog;
import io.flusstiering.round.Bucket;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.fluss.metadata.ResolvedPartitionSpec;
import org.apache.fluss.metadata.TableInfo;
import org.apache.fluss.utils.AutoPartitionStrategy;
import org.apache.fluss.utils.PartitionUtils;

/** Fluss's automatic partition retention, which does not wait for tiering. */
final class PartitionRetention {
  private PartitionRetention() {}

  /**
   * The buckets whose partition Fluss drops at the end of the current period, or has yet to drop.
   */
  static Set<Bucket> findExpiring(
      TableInfo info, Map<Bucket, FlussCatalog.Partition> buckets, Instant now) {
    AutoPartitionStrategy strategy = info.getTableConfig().getAutoPartitionStrategy();
    if (!info.isAutoPartitioned() || strategy.numToRetain() < 0) {
      return Set.of();
    }
    String oldestRetained =
        PartitionUtils.generateAutoPartitionTime(
            now.atZone(strategy.timeZone().toZoneId()),
            -strategy.numToRetain(),
            strategy.timeUnit(),
            strategy);
    List<String> keys = info.getPartitionKeys();
    int timeIndex = keys.size() == 1 ? 0 : keys.indexOf(strategy.key());
    return buckets.entrySet().stream()
        .filter(entry -> !entry.getValue().isHistorical())
        .filter(
            entry ->
                ResolvedPartitionSpec.fromPartitionName(keys, entry.getValue().name())
                        .getPartitionValues()
                        .get(timeIndex)
                        .compareTo(oldestRetained)
                    <= 0)
        .map(Map.Entry::getKey)
        .collect(Collectors.toSet());
  }
}
