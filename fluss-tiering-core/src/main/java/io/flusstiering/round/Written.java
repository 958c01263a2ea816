package io.flusstiering.round;

import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/**
 * The files of a finished split, not yet committed.
 *
 * @param maxTimestamp when Fluss took the last of the rows, or -1 if that is not known
 * @param maxEventTime the latest value of the watermark's column in milliseconds, if it had one
 * @param files the lake writer's own description
 */
@SuppressWarnings("ArrayRecordComponent") // Only carried, never compared.
public record Written(
    Split split, long rows, long maxTimestamp, @Nullable Long maxEventTime, byte[] files)
    implements Serializable {}
