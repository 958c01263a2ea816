package io.flusstiering.e2e.completeness;

import static io.flusstiering.e2e.harness.Eventually.await;

import io.flusstiering.e2e.harness.TestLake;
import io.flusstiering.e2e.harness.TestTable;
import io.flusstiering.playground.FlussCluster;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;
import org.apache.fluss.bucketing.BucketingFunction;
import org.apache.fluss.metadata.DataLakeFormat;
import org.apache.fluss.metadata.PartitionSpec;
import org.apache.fluss.metadata.Schema;
import org.apache.fluss.metadata.TableDescriptor;
import org.apache.fluss.row.GenericRow;
import org.apache.fluss.row.TimestampLtz;
import org.apache.fluss.row.encode.KeyEncoder;
import org.apache.fluss.types.DataTypes;

/** Tables of {@code id BIGINT, ts TIMESTAMP_LTZ(3), dt STRING}, in buckets by id. */
final class Events {
  private Events() {}

  static TestTable table(TestLake lake, int buckets, Map<String, String> properties) {
    return TestTable.create(lake.cluster(), describe(lake.cluster(), buckets, properties).build());
  }

  static TestTable partitioned(
      TestLake lake, int buckets, Map<String, String> properties, String... days) {
    FlussCluster fluss = lake.cluster();
    TestTable table =
        TestTable.create(fluss, describe(fluss, buckets, properties).partitionedBy("dt").build());
    for (String day : days) {
      fluss
          .connection()
          .getAdmin()
          .createPartition(table.path(), new PartitionSpec(Map.of("dt", day)), false)
          .join();
    }
    await("the partitions' leaders", () -> table.endOffsets() == 0);
    return table;
  }

  static GenericRow row(long id, Long millis, String dt) {
    return TestTable.row(id, millis == null ? null : TimestampLtz.fromEpochMillis(millis), dt);
  }

  static GenericRow row(String instant, String dt) {
    return row(0, Stamps.millis(instant), dt);
  }

  /** An id whose rows go to this bucket. */
  static long idIn(TestTable table, int bucket) {
    DataLakeFormat format = table.info().getTableConfig().getDataLakeFormat().orElseThrow();
    KeyEncoder keys =
        KeyEncoder.ofBucketKeyEncoder(table.info().getRowType(), List.of("id"), format);
    return LongStream.range(0, 1000)
        .filter(
            id ->
                BucketingFunction.of(format)
                        .bucketing(keys.encodeKey(row(id, 0L, "")), table.info().getNumBuckets())
                    == bucket)
        .findFirst()
        .orElseThrow();
  }

  private static TableDescriptor.Builder describe(
      FlussCluster fluss, int buckets, Map<String, String> properties) {
    Schema schema =
        Schema.newBuilder()
            .column("id", DataTypes.BIGINT())
            .column("ts", DataTypes.TIMESTAMP_LTZ(3))
            .column("dt", DataTypes.STRING())
            .build();
    return TestTable.describe(fluss, schema, properties).distributedBy(buckets, "id");
  }
}
