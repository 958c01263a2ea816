package io.flusstiering.e2e.merge;

import static io.flusstiering.e2e.merge.Change.Missing.ABSENT;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.fluss.record.ChangeType;

/** The rules of docs/merging.md in memory, for columns without defaults: a key, a time and more. */
final class Reference {
  private static final int TIME = 1;

  private final String mode;
  private final boolean ordered;
  private final Map<Object, Change> byKey = new HashMap<>();

  Reference(String mode, boolean ordered) {
    this.mode = mode;
    this.ordered = ordered;
  }

  void apply(Change change) {
    if (change.type() != ChangeType.UPDATE_BEFORE) {
      byKey.merge(change.values().get(0), change, this::merge);
    }
  }

  List<List<Object>> rows(int columns) {
    return byKey.values().stream()
        .filter(row -> row.type() != ChangeType.DELETE)
        .map(
            row ->
                IntStream.range(0, columns)
                    .mapToObj(i -> row.carries(i) ? row.values().get(i) : null)
                    .toList())
        .toList();
  }

  private Change merge(Change old, Change next) {
    boolean deletes = next.type() == ChangeType.DELETE;
    boolean wins = !ordered || time(next) >= time(old) || (deletes && time(next) == 0);
    if (deletes || old.type() == ChangeType.DELETE) {
      return wins ? next : old;
    }
    return Change.upsert(
        IntStream.range(0, Math.max(old.values().size(), next.values().size()))
            .mapToObj(i -> cell(i, old, next, wins))
            .toArray());
  }

  private Object cell(int column, Change old, Change next, boolean wins) {
    Object before = old.carries(column) ? old.values().get(column) : ABSENT;
    if (!next.carries(column)) {
      return before;
    }
    Object after = next.values().get(column);
    if (wins) {
      return isGap(after) ? before : after;
    }
    return isGap(before) ? after : before;
  }

  private boolean isGap(Object value) {
    return value == ABSENT
        || (mode.equals("IGNORE_DEFAULTS") && value == null)
        || (mode.equals("FILL_UNAVAILABLE") && MergeTarget.MARKER.equals(value));
  }

  private static int time(Change change) {
    return (Integer) change.values().get(TIME);
  }
}
