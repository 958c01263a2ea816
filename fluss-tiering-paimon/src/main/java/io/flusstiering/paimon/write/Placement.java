package io.flusstiering.paimon.write;

import io.flusstiering.arrow.RecordBatch;
import io.flusstiering.lake.Bucketing;
import io.flusstiering.lake.LakeException;
import io.flusstiering.lake.WriteContext;
import io.flusstiering.paimon.store.Tables;
import io.flusstiering.paimon.types.PaimonTypes;
import io.flusstiering.write.FanOut;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import org.apache.paimon.CoreOptions;
import org.apache.paimon.bucket.BucketFunction;
import org.apache.paimon.data.BinaryRow;
import org.apache.paimon.schema.TableSchema;
import org.apache.paimon.table.BucketMode;
import org.apache.paimon.table.FileStoreTable;
import org.jspecify.annotations.Nullable;

/** Finds the partition and bucket of each row of one writer. */
public final class Placement implements FanOut.Router<Destination> {
  private final boolean onePartition;
  private final int bucketCount;
  private final OptionalInt onlyBucket;
  private final KeyReader partitionKey;
  private final KeyReader bucketKey;
  private final @Nullable BucketFunction hash;
  private final Map<BinaryRow, Destination[]> destinations = new HashMap<>();
  private Destination @Nullable [] lastPartition;

  public Placement(FileStoreTable table, WriteContext context) {
    TableSchema schema = table.schema();
    onePartition = context.constantColumns().containsAll(schema.partitionKeys());
    partitionKey = new KeyReader(context.rowType(), table.rowType(), schema.partitionKeys());
    if (schema.numBuckets() < 0) {
      bucketCount = schema.numBuckets();
      onlyBucket = OptionalInt.of(BucketMode.UNAWARE_BUCKET);
    } else if (sharesBuckets(table, context)) {
      bucketCount = context.bucketing().count();
      onlyBucket = OptionalInt.of(context.bucket());
    } else {
      bucketCount = schema.numBuckets();
      onlyBucket = bucketCount == 1 ? OptionalInt.of(0) : OptionalInt.empty();
    }
    List<String> hashed = onlyBucket.isPresent() ? List.of() : schema.bucketKeys();
    bucketKey = new KeyReader(context.rowType(), table.rowType(), hashed);
    hash =
        onlyBucket.isPresent()
            ? null
            : BucketFunction.create(table.coreOptions(), schema.logicalBucketKeyType());
  }

  /** Paimon's other modes need one assigner that sees every key, or a job of their own. */
  public static void requireKnownBuckets(Object name, TableSchema schema) {
    if (!schema.primaryKeys().isEmpty() && schema.numBuckets() < 1) {
      throw new LakeException(
          "The Paimon table %s has a primary key and 'bucket' = '%d'. Tiering needs a fixed number"
                  .formatted(name, schema.numBuckets())
              + " of buckets: create the table with a positive 'bucket'.");
    }
    if (schema.crossPartitionUpdate()) {
      throw new LakeException(
          "The Paimon table %s is partitioned by %s, so its primary key must hold these columns."
                  .formatted(name, schema.partitionKeys())
              + " Otherwise a row that moves would stay in its old partition too.");
    }
  }

  public static boolean hashesLikePaimon(Bucketing source) {
    return source.hashedLike().equalsIgnoreCase("paimon");
  }

  private static boolean sharesBuckets(FileStoreTable table, WriteContext context) {
    Bucketing source = context.bucketing();
    TableSchema schema = table.schema();
    if (!hashesLikePaimon(source) || !source.keys().equals(schema.bucketKeys())) {
      return false;
    }
    // Fluss reads its own tables bucket by bucket, and may give each partition another count.
    if (Tables.isMadeByFluss(table)) {
      return true;
    }
    return source.count() == schema.numBuckets()
        && table.coreOptions().bucketFunctionType() == CoreOptions.BucketFunctionType.DEFAULT
        && source.keys().stream()
            .allMatch(
                key ->
                    PaimonTypes.toPaimon(context.rowType().getField(key).getType())
                        .equalsIgnoreNullable(table.rowType().getField(key).type()));
  }

  /** Whether all rows go where the first goes. */
  boolean isConstant() {
    return onePartition && onlyBucket.isPresent();
  }

  /** The bucket of all rows, if they share one. */
  OptionalInt onlyBucket() {
    return onlyBucket;
  }

  int bucketCount() {
    return bucketCount;
  }

  @Override
  public Destination route(RecordBatch batch, int row) {
    Destination[] buckets = lastPartition;
    if (buckets == null || !onePartition) {
      BinaryRow partition = partitionKey.read(batch.columns(), row);
      buckets = destinations.get(partition);
      if (buckets == null) {
        buckets = bucketsOf(partition.copy());
        destinations.put(buckets[0].partition(), buckets);
      }
      lastPartition = buckets;
    }
    return buckets[
        hash == null ? 0 : hash.bucket(bucketKey.read(batch.columns(), row), bucketCount)];
  }

  private Destination[] bucketsOf(BinaryRow partition) {
    Destination[] buckets = new Destination[onlyBucket.isPresent() ? 1 : bucketCount];
    for (int i = 0; i < buckets.length; i++) {
      buckets[i] = new Destination(partition, onlyBucket.orElse(i), bucketCount);
    }
    return buckets;
  }
}
