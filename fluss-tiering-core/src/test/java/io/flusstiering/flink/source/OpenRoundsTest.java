package io.flusstiering.flink.source;

import static io.flusstiering.testing.Rounds.round;
import static io.flusstiering.testing.Rounds.slice;
import static org.assertj.core.api.Assertions.assertThat;

import io.flusstiering.round.Round;
import io.flusstiering.round.Written;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class OpenRoundsTest {
  private final Round round = round("r", 2, null);
  private final Written first = written(0);
  private final Written second = written(1);
  private final List<List<Written>> committed = new ArrayList<>();
  private final List<Written> discarded = new ArrayList<>();
  private final OpenRounds rounds =
      new OpenRounds((whole, splits) -> committed.add(splits), discarded::addAll);

  @Test
  void aRoundIsCommittedOnceWholeInWhateverOrderItComes() {
    rounds.add(second);
    rounds.expect(round);
    assertThat(committed).isEmpty();
    rounds.add(first);
    assertThat(committed).containsExactly(List.of(second, first));
  }

  @Test
  void aRoundWithoutSplitsIsCommittedAtOnce() {
    rounds.expect(round("empty", 0, null));
    assertThat(committed).containsExactly(List.of());
  }

  @Test
  void anAbandonedRoundLosesItsFilesAlsoThoseThatComeLate() {
    rounds.add(first);
    rounds.abandon("r");
    rounds.expect(round);
    rounds.add(second);
    assertThat(committed).isEmpty();
    assertThat(discarded).containsExactly(first, second);
  }

  @Test
  void theFilesOfAWholeRoundAreNeverDiscarded() {
    rounds.expect(round);
    rounds.add(first);
    rounds.add(second);
    rounds.abandon("r");
    rounds.abandonAll();
    assertThat(discarded).isEmpty();
  }

  private Written written(int index) {
    return new Written(round.split(index, slice(index, 0, 1)), 1, -1, null, new byte[0]);
  }
}
