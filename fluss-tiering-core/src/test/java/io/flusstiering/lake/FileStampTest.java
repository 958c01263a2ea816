package io.flusstiering.lake;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class FileStampTest {

  @Test
  void aStoredNameStillReads() {
    assertThat(FileStamp.find("t", "/a/data-ft1-d7316b65649e-ad4f4f21d34c-ff-0.parquet"))
        .contains(FileStamp.of("t", "u", 255L));
  }

  @Test
  void onlyTheNameOfAFileOfThisTableCounts() {
    for (Long head : new Long[] {null, 0L, -1L, Long.MAX_VALUE}) {
      FileStamp stamp = FileStamp.of("t", "u", head);
      assertThat(FileStamp.find("t", "/a/0-" + stamp.text() + "x")).contains(stamp);
      assertThat(FileStamp.find("other", "/a/0-" + stamp.text() + "x")).isEmpty();
      assertThat(FileStamp.find("t", "/" + stamp.text() + "/x")).isEmpty();
    }
  }

  @Test
  void aStampIsSpentOnceItsUserHasCommitted() {
    List<LakeSnapshot> history = history(1, "a", "b", "a", "c");

    assertThat(spent("a", history)).containsExactly(null, 1L, 2L);
    assertThat(spent("b", history)).containsExactly(null, 1L);
    assertThat(spent("never", history)).isEmpty();
    assertThat(spent("a", List.of())).isEmpty();
  }

  @Test
  void aStampIsSpentOnceTheHistorySinceHasExpired() {
    assertThat(spent("never", history(3, "a", "b"))).containsExactly(null, 1L);
  }

  @Test
  void theFenceRefusesExactlyWhatIsSpent() {
    for (List<LakeSnapshot> history :
        List.of(history(1, "a", "b", "a", "c"), history(3, "a", "b"))) {
      for (String user : List.of("a", "b", "c")) {
        assertThat(
                heads()
                    .filter(
                        head ->
                            catchThrowable(
                                    () -> FileStamp.of("t", user, head).fence().check(history))
                                instanceof CommitRefusedException))
            .containsExactlyElementsOf(spent(user, history));
      }
    }
  }

  private static List<Long> spent(String user, List<LakeSnapshot> history) {
    return heads()
        .filter(head -> FileStamp.spentIn(history).test(FileStamp.of("t", user, head)))
        .toList();
  }

  private static Stream<Long> heads() {
    return Stream.of(null, 1L, 2L, 3L, 4L);
  }

  /** Snapshots by these users in turn, as a lake gives them: the newest first. */
  private static List<LakeSnapshot> history(long firstId, String... users) {
    List<LakeSnapshot> history = new ArrayList<>();
    for (String user : users) {
      long id = firstId + history.size();
      history.add(0, new LakeSnapshot(id, id == 1 ? null : id - 1, user, true, Map.of()));
    }
    return history;
  }
}
