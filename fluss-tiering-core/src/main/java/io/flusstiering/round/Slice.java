package io.flusstiering.round;

import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/**
 * A stretch of one bucket: a kv snapshot, if there is one, and then the log from {@code start} up
 * to but not including {@code stop}.
 *
 * @param bucketCount of the bucket's partition
 * @param onePartition false for the historical partition, whose rows belong to many
 */
public record Slice(
    Bucket bucket,
    int bucketCount,
    boolean onePartition,
    @Nullable Long kvSnapshotId,
    long start,
    long stop)
    implements Serializable {

  public long offsets() {
    return stop - start;
  }

  public Slice between(long newStart, long newStop) {
    return new Slice(bucket, bucketCount, onePartition, kvSnapshotId, newStart, newStop);
  }
}
