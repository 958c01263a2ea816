package io.flusstiering.completion;

import io.flusstiering.lake.LakeSnapshot;
import io.flusstiering.lake.LakeTable;
import io.flusstiering.lake.LakeTags;
import io.flusstiering.round.TieringException;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.Deque;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.flink.util.IterableUtils;

/** Finds the snapshot that a watermark stands for, by the rule of Paimon's own procedure. */
public final class WatermarkTags {
  private WatermarkTags() {}

  public static LakeTags of(LakeTable lake) {
    return lake.tags()
        .orElseThrow(
            () ->
                TieringException.permanent("This lake has no tags. Leave out the 'tag' options."));
  }

  /**
   * The first snapshot that reaches the target. A tagged one, which may have expired, wins if it is
   * nearer to the target.
   */
  public static Optional<LakeSnapshot> firstReaching(
      long target, LakeTable lake, List<LakeTags.Tag> tags) throws IOException {
    Optional<LakeSnapshot> live = firstInHistory(target, lake);
    return tags.stream()
        .filter(tag -> reaches(tag.snapshot(), target))
        .min(Comparator.comparingLong(LakeTags.Tag::position))
        .map(LakeTags.Tag::snapshot)
        .filter(tagged -> live.isEmpty() || !reaches(tagged, watermark(live.get())))
        .or(() -> live);
  }

  public static Optional<Long> latest(LakeTable lake, List<LakeTags.Tag> tags) {
    return Stream.concat(
            IterableUtils.toStream(lake.history())
                .filter(snapshot -> snapshot.watermark() != null)
                .limit(1),
            tags.stream().map(LakeTags.Tag::snapshot))
        .map(LakeSnapshot::watermark)
        .filter(Objects::nonNull)
        .max(Long::compare);
  }

  public static long watermark(LakeSnapshot snapshot) {
    return Objects.requireNonNull(snapshot.watermark());
  }

  /** A snapshot that hides rows until the next one compacts them is not complete to a reader. */
  private static Optional<LakeSnapshot> firstInHistory(long target, LakeTable lake)
      throws IOException {
    Deque<LakeSnapshot> oldestFirst = new ArrayDeque<>();
    for (LakeSnapshot snapshot : lake.history()) {
      if (reaches(snapshot, target)) {
        oldestFirst.addFirst(snapshot);
      } else if (snapshot.watermark() != null) {
        break;
      }
    }
    for (LakeSnapshot snapshot : oldestFirst) {
      if (lake.showsAllRows(snapshot)) {
        return Optional.of(snapshot);
      }
    }
    return Optional.empty();
  }

  private static boolean reaches(LakeSnapshot snapshot, long target) {
    return snapshot.watermark() != null && snapshot.watermark() >= target;
  }
}
