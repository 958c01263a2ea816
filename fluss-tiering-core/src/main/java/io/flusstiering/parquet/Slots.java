package io.flusstiering.parquet;

import org.jspecify.annotations.Nullable;

/**
 * The places that some rows have at one depth of a column: one for each value, and one for each
 * null or empty list on the way down.
 *
 * @param from where the values start in the vector, if they follow each other
 * @param positions otherwise each slot's index in the vector, or, if it has no value, the
 *     complement of its definition level
 * @param repetitions each slot's repetition level; null outside lists
 */
@SuppressWarnings("ArrayRecordComponent") // A passing view, never compared.
record Slots(
    int rows, int count, int from, int @Nullable [] positions, byte @Nullable [] repetitions) {

  static Slots ofRows(int from, int count) {
    return new Slots(count, count, from, null, null);
  }

  int position(int slot) {
    return positions == null ? from + slot : positions[slot];
  }

  byte repetition(int slot) {
    return repetitions == null ? 0 : repetitions[slot];
  }
}
