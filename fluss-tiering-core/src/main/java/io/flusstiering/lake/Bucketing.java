package io.flusstiering.lake;

import java.util.List;
import org.apache.flink.annotation.PublicEvolving;

/**
 * How Fluss spreads the rows of one partition over buckets.
 *
 * @param keys the bucket key, or empty if rows are spread without one
 * @param hashedLike the lake format whose hash function Fluss applies to the key, or empty for
 *     Fluss's own. If format, keys and count match a lake table's, the Fluss bucket is its bucket.
 */
@PublicEvolving
public record Bucketing(List<String> keys, int count, String hashedLike) {}
