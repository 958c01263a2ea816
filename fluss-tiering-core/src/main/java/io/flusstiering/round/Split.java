package io.flusstiering.round;

import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/** A reader's part of a round. The splits of one bucket are numbered in log order. */
public record Split(
    String roundId,
    int index,
    SourceTable table,
    int schemaId,
    Target target,
    boolean batches,
    @Nullable String timeColumn,
    Slice slice)
    implements Serializable {}
