package io.flusstiering.completion;

import io.flusstiering.completion.PendingMarks.LastWrite;
import io.flusstiering.lake.LakeSnapshot;
import io.flusstiering.lake.LakeTable;
import java.util.Collections;
import java.util.Map;
import java.util.Objects;
import java.util.SortedMap;
import java.util.stream.Stream;
import org.apache.flink.util.IterableUtils;
import org.jspecify.annotations.Nullable;

/**
 * How complete a lake table is, as its snapshots tell.
 *
 * @param recorded the properties of the user's last snapshot
 * @param pending the partitions that wait for their mark
 */
record Completion(
    Map<String, String> recorded, @Nullable Long watermark, SortedMap<String, LastWrite> pending) {

  static final Completion NONE = new Completion(Map.of(), null, Collections.emptySortedMap());

  /** The head alone does not do: another engine's snapshot may lack the watermark. */
  static Completion read(LakeTable lake, @Nullable LakeSnapshot last) {
    Map<String, String> recorded = last == null ? Map.of() : last.properties();
    Long head = atHead(lake.history());
    return new Completion(
        recorded, later(head, last == null ? null : last.watermark()), PendingMarks.read(recorded));
  }

  static @Nullable Long atHead(Iterable<LakeSnapshot> history) {
    return IterableUtils.toStream(history).findFirst().map(LakeSnapshot::watermark).orElse(null);
  }

  /** Flink's two extremes are no times, and the upper one would stay for good. */
  static @Nullable Long later(@Nullable Long one, @Nullable Long other) {
    return Stream.of(one, other)
        .filter(Objects::nonNull)
        .filter(time -> time != Long.MIN_VALUE && time != Long.MAX_VALUE)
        .max(Long::compare)
        .orElse(null);
  }
}
