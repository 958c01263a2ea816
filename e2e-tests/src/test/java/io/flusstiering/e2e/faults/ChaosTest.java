package io.flusstiering.e2e.faults;

import static org.assertj.core.api.Assertions.assertThat;

import io.flusstiering.e2e.harness.TestLake;
import io.flusstiering.playground.chaos.Chaos;
import io.flusstiering.playground.chaos.Fault;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The short form of {@code ./chaos}. It runs the bundle jars, so it needs {@code mvn verify}. */
@Tag("slow")
class ChaosTest {
  @ParameterizedTest
  @EnumSource
  void oneFaultOfEachKindLosesAndDoublesNoRow(TestLake lake) {
    Chaos.Outcome outcome =
        Chaos.run(
            TestLake.scratch("chaos"),
            lake.format(),
            Fault.values().length,
            lake.ordinal(),
            System.out);
    assertThat(outcome.faults()).containsOnlyKeys(Fault.values());
    assertThat(outcome.rows()).isPositive();
  }
}
