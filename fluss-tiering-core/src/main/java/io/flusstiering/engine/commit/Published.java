package io.flusstiering.engine.commit;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What has come of a delivery.
 *
 * @param snapshotId null if an idle delivery had nothing to record
 * @param bytes of the new files, or 0 if the lake does not tell
 * @param watermark the table's, from now on
 * @param marked the partitions that have been marked done since the last delivery
 * @param markFailure why a partition could not be marked or a tag made, or empty
 * @param warning what the commit has thrown although it is in, or empty
 */
public record Published(
    @Nullable Long snapshotId,
    long bytes,
    @Nullable Long watermark,
    List<String> marked,
    String markFailure,
    String warning) {}
