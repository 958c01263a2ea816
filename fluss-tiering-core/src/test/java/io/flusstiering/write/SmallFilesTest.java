package io.flusstiering.write;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SmallFilesTest {
  private final SmallFiles<Long> small = new SmallFiles<>(size -> size, size -> size, 100);

  @Test
  void aFileWaitsUntilAsManyNewerRowsHaveCome() {
    assertThat(small.pick(List.of(9L, 1L, 1L, 1L), 3)).containsExactly(List.of(1L, 1L, 1L));
    assertThat(small.pick(List.of(3L, 1L, 1L, 1L), 3)).containsExactly(List.of(3L, 1L, 1L, 1L));
    assertThat(small.pick(List.of(9L, 1L, 1L), 3)).isEmpty();
  }

  @Test
  void groupsNeitherSpanALargeFileNorOutgrowTheTarget() {
    assertThat(small.pick(List.of(1L, 1L, 50L, 40L, 40L, 40L, 45L, 45L), 2))
        .containsExactly(List.of(1L, 1L), List.of(40L, 40L), List.of(40L, 45L));
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 1000})
  void filesAndRewritesStayFewOverManyRounds(int largestRound) {
    SmallFiles<Long> unbounded = new SmallFiles<>(size -> size, size -> size, Long.MAX_VALUE);
    Random random = new Random(1);
    List<Long> files = new ArrayList<>();
    long written = 0;
    long rewritten = 0;
    for (int round = 0; round < 10_000; round++) {
      files.add(1L + random.nextInt(largestRound));
      written += files.get(files.size() - 1);
      for (List<Long> group : unbounded.pick(files, SmallFiles.USUAL_RUN)) {
        long merged = group.stream().mapToLong(Long::longValue).sum();
        files.subList(files.size() - group.size(), files.size()).clear();
        files.add(merged);
        rewritten += merged;
      }
      assertThat(files).hasSizeLessThanOrEqualTo(16);
    }
    assertThat(rewritten).isLessThan(8 * written);
  }
}
