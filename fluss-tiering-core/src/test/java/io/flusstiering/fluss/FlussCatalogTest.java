package io.flusstiering.fluss;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.entry;

import io.flusstiering.fluss.FlussCatalog.Partition;
import io.flusstiering.round.Bucket;
import java.util.List;
import java.util.Map;
import org.apache.fluss.metadata.PartitionInfo;
import org.apache.fluss.metadata.ResolvedPartitionSpec;
import org.apache.fluss.metadata.Schema;
import org.apache.fluss.metadata.TableDescriptor;
import org.apache.fluss.metadata.TableInfo;
import org.apache.fluss.metadata.TablePath;
import org.apache.fluss.types.DataTypes;
import org.junit.jupiter.api.Test;

class FlussCatalogTest {
  private static final TableInfo TABLE =
      TableInfo.of(
          TablePath.of("shop", "orders"),
          1,
          1,
          TableDescriptor.builder()
              .schema(Schema.newBuilder().column("day", DataTypes.STRING()).build())
              .partitionedBy("day")
              .distributedBy(5)
              .build(),
          null,
          0,
          0);

  @Test
  void eachPartitionHasItsOwnBucketCount() {
    assertThat(FlussCatalog.buckets(TABLE, List.of(partition(8, "b", 2), partition(7, "a", 1))))
        .containsExactly(
            entry(new Bucket(7L, 0), new Partition("a", 1)),
            entry(new Bucket(8L, 0), new Partition("b", 2)),
            entry(new Bucket(8L, 1), new Partition("b", 2)));
  }

  @Test
  void knowsTheHistoricalPartition() {
    Map<Bucket, Partition> buckets =
        FlussCatalog.buckets(
            TABLE, List.of(partition(7, "__historical__", 1), partition(8, "a", 1)));

    assertThat(buckets.values()).map(Partition::isHistorical).containsExactly(true, false);
  }

  private static PartitionInfo partition(long id, String day, int buckets) {
    return new PartitionInfo(
        id, new ResolvedPartitionSpec(List.of("day"), List.of(day)), null, buckets);
  }
}
