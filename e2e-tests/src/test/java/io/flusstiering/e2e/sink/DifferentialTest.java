package io.flusstiering.e2e.sink;

import io.flusstiering.e2e.harness.Seeds;
import io.flusstiering.e2e.harness.TestLake;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * The sink's table equals the batch result of a random query or, if the table has merge rules of
 * its own, what the lake's sink writes. {@code -Ddifferential.seeds=0-299} and {@code
 * -Ddifferential.lakes=ICEBERG} choose the runs.
 */
class DifferentialTest {
  static Stream<Arguments> listRuns() {
    return Stream.of(System.getProperty("differential.lakes", "PAIMON,ICEBERG").split(","))
        .flatMap(
            lake ->
                Seeds.parse(System.getProperty("differential.seeds", "0-6"))
                    .mapToObj(seed -> Arguments.of(TestLake.valueOf(lake), seed)));
  }

  @ParameterizedTest
  @MethodSource("listRuns")
  void tableEqualsReference(TestLake lake, long seed) {
    DifferentialRun run = new DifferentialRun(lake, seed);
    System.out.printf("%s %d: %s%n", lake, seed, run);
    try {
      run.check();
    } catch (Exception | AssertionError e) {
      throw new AssertionError(run.toString(), e);
    }
  }
}
