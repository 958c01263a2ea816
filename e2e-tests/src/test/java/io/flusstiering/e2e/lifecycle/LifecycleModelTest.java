package io.flusstiering.e2e.lifecycle;

import io.flusstiering.e2e.harness.Seeds;
import io.flusstiering.e2e.harness.TestLake;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * After every step of a {@link Lifecycle}, each referenced file exists, and the table is exact or
 * paused. {@code -Dlifecycle.seeds=0-499} and {@code -Dlifecycle.lakes=ICEBERG} choose the runs.
 */
class LifecycleModelTest {
  static Stream<Arguments> listRuns() {
    return Stream.of(System.getProperty("lifecycle.lakes", "PAIMON,ICEBERG").split(","))
        .flatMap(
            lake ->
                Seeds.parse(System.getProperty("lifecycle.seeds", "0-7"))
                    .mapToObj(seed -> Arguments.of(TestLake.valueOf(lake), seed)));
  }

  @ParameterizedTest
  @MethodSource("listRuns")
  void tableIsExactOrPaused(TestLake lake, long seed) {
    try (Lifecycle lifecycle = new Lifecycle(lake, seed)) {
      System.out.printf("%s %d: %s%n", lake, seed, lifecycle.run());
    }
  }
}
