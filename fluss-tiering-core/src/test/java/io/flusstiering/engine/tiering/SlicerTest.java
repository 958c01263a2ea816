package io.flusstiering.engine.tiering;

import static io.flusstiering.testing.Rounds.slice;
import static org.assertj.core.api.Assertions.assertThat;

import io.flusstiering.round.Slice;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

class SlicerTest {
  @Test
  void aStepTakesItsShareOfEveryBucketAndStarvesNone() {
    List<Slice> backlog = List.of(slice(0, 100, 3_100), slice(1, 0, 999), slice(2, 7, 8));
    assertThat(Slicer.limit(backlog, 4_000)).isEqualTo(backlog);
    assertThat(Slicer.limit(backlog, 1_000))
        .containsExactly(slice(0, 100, 850), slice(1, 0, 250), slice(2, 7, 8));
  }

  @Test
  void onlyLargeSlicesAreSpread() {
    assertThat(Slicer.spread(List.of(slice(0, 0, 100_000)), 4)).hasSize(1);
    assertThat(Slicer.spread(List.of(slice(0, 0, 4_000_000), slice(1, 0, 5)), 4)).hasSize(5);
  }

  @Test
  void piecesCoverTheSliceInOrder() {
    Random random = new Random(1);
    for (int i = 0; i < 200; i++) {
      long next = random.nextLong(1L << 40);
      Slice whole = slice(0, next, next + random.nextLong(1, 50_000_000));
      for (Slice piece : Slicer.spread(List.of(whole), random.nextInt(1, 64))) {
        assertThat(piece.start()).isEqualTo(next).isLessThan(piece.stop());
        next = piece.stop();
      }
      assertThat(next).isEqualTo(whole.stop());
    }
  }
}
