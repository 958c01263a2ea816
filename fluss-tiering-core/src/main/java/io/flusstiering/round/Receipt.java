package io.flusstiering.round;

import java.io.Serializable;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a round has put into the lake.
 *
 * @param snapshotId null for an export, which commits only after its job has ended, and for a round
 *     without rows that had nothing to record
 * @param bytes of the new files, or 0 if that is not known
 * @param watermark the table's, if it has one
 * @param marked the partitions that have been marked done since the last receipt
 * @param markFailure why a partition could not be marked or a tag made, or empty. Tiering goes on.
 * @param warning what went wrong after the rows were safe, or empty
 */
public record Receipt(
    String roundId,
    SourceTable table,
    String target,
    @Nullable Long snapshotId,
    long rows,
    WritePath writePath,
    long timeMillis,
    String warning,
    long bytes,
    @Nullable Long watermark,
    List<String> marked,
    String markFailure)
    implements Serializable {

  public static Receipt of(
      Round round, List<Written> written, @Nullable Long snapshotId, String warning) {
    return new Receipt(
        round.id(),
        round.table(),
        round.target().title(),
        snapshotId,
        written.stream().mapToLong(Written::rows).sum(),
        round.writePath(),
        System.currentTimeMillis(),
        warning,
        0,
        null,
        List.of(),
        "");
  }

  /** With what only the commit can tell. */
  public Receipt with(
      long newBytes, @Nullable Long newWatermark, List<String> newMarks, String failure) {
    return new Receipt(
        roundId,
        table,
        target,
        snapshotId,
        rows,
        writePath,
        timeMillis,
        warning,
        newBytes,
        newWatermark,
        List.copyOf(newMarks),
        failure);
  }
}
