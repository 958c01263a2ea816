package io.flusstiering;

import io.flusstiering.round.Receipt;
import java.io.Serializable;
import java.time.Instant;
import org.apache.flink.annotation.PublicEvolving;
import org.jspecify.annotations.Nullable;

/**
 * One commit to a lake table.
 *
 * <p>An export commits only after the whole job has succeeded, the consumer of its reports
 * included. So its reports tell what is about to be committed, and have no snapshot id, watermark
 * or marks. A round that only tries a mark again or makes a tag has no snapshot id either.
 *
 * @param sourceTable the Fluss table, as {@code database.table}
 * @param targetTable the lake table's name or path
 * @param rowCount the log records and snapshot rows that were read
 * @param writePath {@code batch} or {@code row}
 * @param fallbackReason why the row path was taken, or null
 * @param watermark the table's with this commit, in milliseconds, or null
 * @param markedPartitions those that have been marked done since the last report, as {@code
 *     dt=2026-03-29/hr=02}, joined by commas
 * @param markFailure why a partition could not be marked or a tag made, or null
 */
@PublicEvolving
public record CommitReport(
    String sourceTable,
    String targetTable,
    @Nullable Long snapshotId,
    long rowCount,
    String writePath,
    @Nullable String fallbackReason,
    Instant commitTime,
    String roundId,
    @Nullable Long watermark,
    String markedPartitions,
    @Nullable String markFailure)
    implements Serializable {

  static CommitReport of(Receipt receipt) {
    return new CommitReport(
        receipt.table().toString(),
        receipt.target(),
        receipt.snapshotId(),
        receipt.rows(),
        receipt.writePath().name(),
        receipt.writePath().batches() ? null : receipt.writePath().reason(),
        Instant.ofEpochMilli(receipt.timeMillis()),
        receipt.roundId(),
        receipt.watermark(),
        String.join(",", receipt.marked()),
        receipt.markFailure().isEmpty() ? null : receipt.markFailure());
  }
}
