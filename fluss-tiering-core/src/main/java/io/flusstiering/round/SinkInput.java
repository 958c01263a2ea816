package io.flusstiering.round;

import java.io.Serializable;
import java.util.List;
import org.apache.flink.table.types.logical.RowType;

/**
 * The rows that come to a sink.
 *
 * @param carried the columns that hold values; the others are only there to be created
 * @param key the primary key, or empty
 * @param hasColumnList whether the user has listed {@code carried}, so that a retraction removes
 *     only those values
 */
public record SinkInput(
    RowType type,
    List<String> carried,
    List<String> key,
    boolean hasColumnList,
    SinkStatement statement)
    implements Serializable {}
