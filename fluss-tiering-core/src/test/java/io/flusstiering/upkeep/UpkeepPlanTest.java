package io.flusstiering.upkeep;

import static org.assertj.core.api.Assertions.assertThat;

import io.flusstiering.lake.TableUpkeep.Effort;
import io.flusstiering.round.Target;
import io.flusstiering.round.UpkeepCounts;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;

class UpkeepPlanTest {
  private static final UpkeepCounts COMPACTED = new UpkeepCounts(1, 0, 0, 0, "");
  private static final UpkeepCounts FAILED = new UpkeepCounts(0, 0, 0, 1, "no space");

  private final UpkeepPlan plan = new UpkeepPlan(notice(1, 0), Duration.ofSeconds(1000));

  @Test
  void theFirstCommitIsFollowedByACleanupAndLaterOnesByOneInEachInterval() {
    plan.committed("u", notice(1, 0));
    assertThat(pass(0, UpkeepCounts.NONE).cleans()).isTrue();
    assertThat(plan.start(at(1))).isEmpty();

    plan.committed("u", notice(2, 10));
    assertThat(pass(10, UpkeepCounts.NONE).cleans()).isFalse();
    assertThat(pass(1000, UpkeepCounts.NONE).cleans()).isTrue();
    assertThat(plan.start(at(9000))).isEmpty();
  }

  @Test
  void compactionGoesOnUntilNothingIsLeftAndFailuresBackOff() {
    plan.committed("u", notice(1, 0));
    pass(0, COMPACTED);
    pass(1, FAILED);
    assertThat(plan.start(at(10))).isEmpty();
    pass(11, FAILED);
    assertThat(plan.start(at(30))).isEmpty();
    pass(31, UpkeepCounts.NONE);

    assertThat(plan.start(at(500))).isEmpty();
    assertThat(plan.counts()).isEqualTo(new UpkeepCounts(1, 0, 0, 2, "no space"));
  }

  @Test
  void aTableSettlesOnceAfterASilenceThatIsLongForIt() {
    for (int i = 0; i < 10; i++) {
      plan.committed("u", notice(i + 1, 60 * i));
      assertThat(pass(60 * i + 59, UpkeepCounts.NONE).effort()).isEqualTo(Effort.ROUTINE);
    }

    assertThat(plan.start(at(540 + 299))).isEmpty();
    assertThat(pass(540 + 300, UpkeepCounts.NONE).effort()).isEqualTo(Effort.SETTLE);
    assertThat(plan.start(at(1000))).isEmpty();
  }

  @Test
  void theSnapshotsOfEveryRecentUserAreKept() {
    plan.committed("slow", notice(5, 0));
    plan.committed("busy", notice(8, 10));
    assertThat(pass(10, UpkeepCounts.NONE).kept()).containsExactlyInAnyOrder(4L, 5L, 7L, 8L);

    plan.committed("busy", notice(20, 4000));
    assertThat(pass(4000, UpkeepCounts.NONE).kept()).containsExactlyInAnyOrder(19L, 20L);
  }

  private Chores.Order pass(long second, UpkeepCounts done) {
    Chores.Order order = plan.start(at(second)).orElseThrow();
    assertThat(plan.start(at(second))).isEmpty();
    plan.finished(order, done, at(second));
    return order;
  }

  private static UpkeepPlan.Notice notice(long snapshotId, long second) {
    Target target = new Target("db", "t", "id", snapshotId - 1, 0, null);
    return new UpkeepPlan.Notice(target, null, snapshotId, List.of(), at(second));
  }

  private static Instant at(long second) {
    return Instant.ofEpochSecond(1_000_000 + second);
  }
}
