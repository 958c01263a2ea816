package io.flusstiering.e2e.sink;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import org.apache.flink.types.Row;
import org.apache.flink.types.RowKind;

/**
 * The change data capture of a table {@code (id, reference, amount, code, ts)}, and its last state.
 * {@code code} is a second key that updates change.
 */
record RandomChangelog(List<Row> changes, List<Row> finalRows) {
  static RandomChangelog generate(Random random, int keyCount, int changeCount) {
    Map<Integer, Row> rows = new TreeMap<>();
    List<Row> changes = new ArrayList<>();
    for (int time = 1; time <= changeCount || rows.isEmpty(); time++) {
      int id = random.nextInt(keyCount);
      Row before = rows.remove(id);
      boolean isDelete = before != null && random.nextInt(4) == 0;
      if (before != null) {
        changes.add(copy(before, isDelete ? RowKind.DELETE : RowKind.UPDATE_BEFORE));
      }
      if (!isDelete) {
        int code =
            random
                .ints(0, keyCount + 2)
                .filter(
                    candidate ->
                        rows.values().stream().noneMatch(row -> row.getField(3).equals(candidate)))
                .findFirst()
                .orElseThrow();
        rows.put(id, Row.of(id, random.nextInt(5), random.nextInt(10), code, time));
        changes.add(copy(rows.get(id), before == null ? RowKind.INSERT : RowKind.UPDATE_AFTER));
      }
    }
    return new RandomChangelog(changes, List.copyOf(rows.values()));
  }

  void declareIn(SqlSession session, SqlSession.Mode mode, String name) {
    session.declareChangelog(
        name,
        mode == SqlSession.Mode.BATCH ? finalRows : changes,
        "id",
        "reference",
        "amount",
        "code",
        "ts");
  }

  private static Row copy(Row row, RowKind kind) {
    Row copy = Row.copy(row);
    copy.setKind(kind);
    return copy;
  }
}
