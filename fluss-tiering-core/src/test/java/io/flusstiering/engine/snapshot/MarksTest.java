package io.flusstiering.engine.snapshot;

import static io.flusstiering.testing.HistoryOnly.snapshot;
import static io.flusstiering.testing.HistoryOnly.table;
import static io.flusstiering.testing.HistoryOnly.tableThatKept;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.flusstiering.engine.snapshot.Marks.Fate;
import io.flusstiering.lake.Commit;
import io.flusstiering.lake.CommitRefusedException;
import io.flusstiering.lake.LakeSnapshot;
import io.flusstiering.round.Bucket;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class MarksTest {
  private static final String US = "__fluss_lake_tiering";

  /** As the first release wrote them. Never change these. */
  private static final Map<String, String> VERSION_1 =
      Map.of(
          "fluss-tiering.version", "1",
          "fluss-tiering.source", "7-1798900000000",
          "fluss-tiering.round", "r1",
          "fluss-tiering.follows", "1",
          "fluss-tiering.lease", "0:3",
          "fluss-tiering.offsets", "0=5,12/1=9007199254740993",
          "fluss-offsets", "file:/remote/a.offsets");

  private static final LakeSnapshot HEAD = snapshot(1, US, Map.of());

  @Test
  void readsVersion1() throws IOException {
    LakeSnapshot stored = snapshot(2, US, VERSION_1);
    assertThat(Marks.newest(table(snapshot(3, "compactor", Map.of()), stored), US))
        .contains(stored);
    assertThat(Marks.isOf(stored, "r1")).isTrue();
    assertThat(VERSION_1)
        .containsEntry(Marks.SOURCE, "7-1798900000000")
        .containsEntry(Marks.FOLLOWS, "1")
        .containsEntry(Marks.LEASE, "0:3")
        .containsKey(Marks.OFFSETS_FILE);
    Map<Bucket, Long> offsets =
        Map.of(new Bucket(null, 0), 5L, new Bucket(12L, 1), 9007199254740993L);
    assertThat(Bucket.parse(VERSION_1.getOrDefault(Marks.OFFSETS, ""))).isEqualTo(offsets);
    assertThat(VERSION_1).containsEntry(Marks.OFFSETS, Bucket.format(offsets));
    assertThat(Bucket.parse(Bucket.format(Map.of()))).isEmpty();
  }

  @Test
  void refusesALaterVersion() {
    LakeSnapshot later = snapshot(1, US, Map.of("fluss-tiering.version", "3"));
    assertThatThrownBy(() -> Marks.newest(table(later), US)).hasMessageContaining("Upgrade");
  }

  @Test
  void findsProgressThatHasExpired() throws IOException {
    LakeSnapshot expired = snapshot(2, US, VERSION_1);
    LakeSnapshot other = snapshot(9, "compactor", Map.of());
    assertThat(Marks.newest(tableThatKept(expired, other), US)).contains(expired);
    assertThat(Marks.newest(table(other), US)).isEmpty();
  }

  @Test
  void theFenceLetsOtherUsersThroughButNotOurs() {
    Commit.Fence fence = Marks.fence(1L, US, false);
    LakeSnapshot outside = snapshot(2, "compactor", Map.of());
    assertThatCode(() -> fence.check(List.of(HEAD))).doesNotThrowAnyException();
    assertThatCode(() -> fence.check(List.of(outside))).doesNotThrowAnyException();
    assertRefused(fence, "Another round", snapshot(3, US + "_uuid", Map.of()), outside, HEAD);
    assertRefused(fence, "expired or rolled back", snapshot(3, "compactor", Map.of()));
    assertRefused(fence, "expired or rolled back");
    assertRefused(Marks.fence(1L, US, true), "Somebody else", outside, HEAD);
    assertRefused(Marks.fence(null, US, false), "Another round", HEAD);
  }

  @Test
  void tellsTheFateOfARound() {
    assertThat(Marks.fate("r1", 1L, US, table(HEAD))).isEqualTo(Fate.ABSENT);
    assertThat(Marks.fate("r1", 1L, US, table(snapshot(2, "other", Map.of()))))
        .isEqualTo(Fate.ABSENT);
    assertThat(Marks.fate("r1", 1L, US, table(snapshot(2, US, VERSION_1)))).isEqualTo(Fate.LANDED);
    assertThat(Marks.fate("r1", 1L, US, table(snapshot(2, US, Map.of())))).isEqualTo(Fate.BEATEN);
    assertThat(Marks.fate("r1", 1L, US, table(snapshot(3, US, Map.of())))).isEqualTo(Fate.UNKNOWN);
  }

  private static void assertRefused(Commit.Fence fence, String reason, LakeSnapshot... history) {
    assertThatThrownBy(() -> fence.check(List.of(history)))
        .isInstanceOf(CommitRefusedException.class)
        .hasMessageContaining(reason);
  }
}
