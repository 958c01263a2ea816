package io.flusstiering.round;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a sink has received between one checkpoint's barrier and the one before.
 *
 * @param position names all rows up to this checkpoint, and is recorded with their commit. A
 *     checkpoint without files has the position of the one before it.
 * @param watermark as of the barrier
 * @param last whether the input has ended
 */
public record SinkCheckpoint(
    long id, String position, @Nullable Long watermark, boolean last, List<SinkFiles> files) {}
