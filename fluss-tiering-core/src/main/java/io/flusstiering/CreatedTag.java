package io.flusstiering;

import java.time.Instant;
import org.apache.flink.annotation.PublicEvolving;

/**
 * A new tag, and the snapshot that it names.
 *
 * @param commitTime when the snapshot was committed
 * @param watermark the snapshot's, in milliseconds
 */
@PublicEvolving
public record CreatedTag(String name, long snapshotId, Instant commitTime, long watermark) {}
