package io.flusstiering.engine.tiering;

import static io.flusstiering.testing.HistoryOnly.snapshot;
import static io.flusstiering.testing.HistoryOnly.table;
import static io.flusstiering.testing.HistoryOnly.tableThatKept;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.flusstiering.engine.snapshot.Marks;
import io.flusstiering.lake.LakeSnapshot;
import io.flusstiering.lake.LakeTable;
import io.flusstiering.round.SourceTable;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class ReconciliationTest {
  private static final LakeSnapshot STOCK_2 = snapshot(2, ServiceRole.USER, Map.of());
  private static final LakeSnapshot OURS_3 =
      snapshot(3, ServiceRole.USER, Map.of(Marks.SOURCE, "source", Marks.FOLLOWS, "2"));
  private static final LakeSnapshot OUTSIDE_9 = snapshot(9, "compactor", Map.of());

  @Test
  void theLakeIsAheadOfWhatItsNewestSnapshotDescendsFrom() throws IOException {
    assertThat(isLakeAhead(table(OURS_3, STOCK_2), OURS_3, 3L, "source")).isFalse();
    assertThat(isLakeAhead(table(OURS_3, STOCK_2), OURS_3, null, "source")).isTrue();
    assertThat(isLakeAhead(table(OURS_3, STOCK_2), OURS_3, 1L, "source")).isTrue();
    assertThat(isLakeAhead(table(STOCK_2), STOCK_2, 1L, "source")).isTrue();
  }

  @Test
  void anExpiredSnapshotIsAheadOnlyOfTheOneThatItFollows() throws IOException {
    assertThat(isLakeAhead(tableThatKept(OURS_3, OUTSIDE_9), OURS_3, 2L, "source")).isTrue();
    assertThatThrownBy(() -> isLakeAhead(tableThatKept(OURS_3, OUTSIDE_9), OURS_3, 5L, "source"))
        .hasMessageContaining("Fluss counts on lake snapshot 5");
  }

  @Test
  void pausesATableThatWasRolledBack() throws IOException {
    assertThatThrownBy(() -> isLakeAhead(table(OURS_3, STOCK_2), OURS_3, 4L, "source"))
        .hasMessageContaining("Fluss counts on lake snapshot 4");
  }

  @Test
  void pausesATableThatHoldsAnEarlierTablesRows() throws IOException {
    assertThatThrownBy(() -> isLakeAhead(table(OURS_3), OURS_3, null, "recreated"))
        .hasMessageContaining("an earlier Fluss table");
  }

  @Test
  void pausesWithoutEvidenceOfTheSnapshotThatFlussKnows() throws IOException {
    for (LakeTable lake : List.of(table(), table(OUTSIDE_9))) {
      assertThatThrownBy(() -> isLakeAhead(lake, null, 3L, "source"))
          .hasMessageContaining("resync --tables db.t");
      assertThatThrownBy(() -> isLakeAhead(lake, OURS_3, 3L, "source"))
          .hasMessageContaining("resync --tables db.t");
      assertThat(isLakeAhead(lake, null, null, "source")).isFalse();
    }
  }

  @Test
  void pausesOnTheStockJobsSnapshotOfAnotherTable() {
    LakeSnapshot other =
        snapshot(
            3,
            ServiceRole.USER,
            Map.of(Marks.OFFSETS_FILE, "/remote/lake/db/t-7/metadata/a.offsets"));
    assertThatThrownBy(() -> isLakeAhead(table(other), other, 3L, "source"))
        .hasMessageContaining("or of another one");
  }

  private static boolean isLakeAhead(
      LakeTable lake, LakeSnapshot newest, Long known, String sourceId) throws IOException {
    return Reconciliation.isLakeAhead(lake, newest, known, new SourceTable(1, "db", "t"), sourceId);
  }
}
