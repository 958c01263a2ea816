package io.flusstiering.paimon.write;

import org.apache.paimon.data.BinaryRow;

/**
 * One bucket of one partition.
 *
 * @param bucketCount how many buckets the partition has, or -1 if it is not bucketed
 */
public record Destination(BinaryRow partition, int bucket, int bucketCount) {}
