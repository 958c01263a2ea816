package io.flusstiering.round;

import java.io.Serializable;

/**
 * What one writer of a sink has written for a checkpoint or a run, not yet committed.
 *
 * @param tableId of the lake table that they were written for
 * @param files the lake writer's own description
 */
@SuppressWarnings("ArrayRecordComponent") // Only carried, never compared.
public record SinkFiles(String tableId, long rows, byte[] files, SinkFileScope scope)
    implements Serializable {}
