package io.flusstiering.lake;

import org.apache.flink.annotation.PublicEvolving;
import org.jspecify.annotations.Nullable;

/**
 * Bounds on a key column, both inclusive. A bound is a {@code Long} for an integer or date column,
 * a {@code String} for text, or null for none.
 */
@PublicEvolving
public record KeyRange(String column, @Nullable Object low, @Nullable Object high) {}
