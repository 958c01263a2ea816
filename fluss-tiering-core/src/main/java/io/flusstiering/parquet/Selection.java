package io.flusstiering.parquet;

import org.jspecify.annotations.Nullable;

/**
 * Some values of a vector, at least one and none of them null.
 *
 * @param positions their ascending indexes; null if they are all from {@code from} to {@code to}
 */
@SuppressWarnings("ArrayRecordComponent") // A passing view, never compared.
record Selection(int from, int to, int count, int @Nullable [] positions) {

  static Selection range(int from, int count) {
    return new Selection(from, from + count, count, null);
  }

  static Selection of(int[] positions, int count) {
    int from = positions[0];
    int to = positions[count - 1] + 1;
    return new Selection(from, to, count, to - from == count ? null : positions);
  }

  int span() {
    return to - from;
  }

  int position(int i) {
    return positions == null ? from + i : positions[i];
  }
}
