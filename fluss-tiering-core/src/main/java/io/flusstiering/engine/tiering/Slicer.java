package io.flusstiering.engine.tiering;

import io.flusstiering.round.Bucket;
import io.flusstiering.round.Slice;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/** Cuts a table's backlog to the size of a round, and into work for several readers. */
public final class Slicer {
  private Slicer() {}

  /** Less than this is written sooner by one reader, and makes files too small to be worth it. */
  static final long LEAST_TO_SHARE = 250_000;

  /** Shortens every slice alike, so that together they have about so many offsets at most. */
  static List<Slice> limit(List<Slice> backlog, long maxOffsets) {
    double share = (double) maxOffsets / offsets(backlog);
    if (share >= 1) {
      return backlog;
    }
    return backlog.stream()
        .map(s -> s.between(s.start(), s.start() + (long) Math.ceil(s.offsets() * share)))
        .toList();
  }

  /** The same, but the slices of {@code urgent} buckets come first and take their offsets first. */
  static List<Slice> limit(List<Slice> backlog, long maxOffsets, Set<Bucket> urgent) {
    List<Slice> step =
        new ArrayList<>(
            limit(
                backlog.stream().filter(slice -> urgent.contains(slice.bucket())).toList(),
                maxOffsets));
    long remaining = maxOffsets - offsets(step);
    if (remaining > 0) {
      step.addAll(
          limit(
              backlog.stream().filter(slice -> !urgent.contains(slice.bucket())).toList(),
              remaining));
    }
    return step;
  }

  /** Cuts slices that are larger than a reader's share into pieces, which stay in log order. */
  static List<Slice> spread(List<Slice> slices, int readers) {
    long share = Math.max(LEAST_TO_SHARE, offsets(slices) / readers);
    List<Slice> pieces = new ArrayList<>();
    for (Slice slice : slices) {
      long count = Math.max(1, Math.round((double) slice.offsets() / share));
      for (long i = 0; i < count; i++) {
        pieces.add(
            slice.between(
                slice.start() + slice.offsets() * i / count,
                slice.start() + slice.offsets() * (i + 1) / count));
      }
    }
    return pieces;
  }

  public static long offsets(List<Slice> slices) {
    return slices.stream().mapToLong(Slice::offsets).sum();
  }
}
