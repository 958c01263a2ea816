package io.flusstiering.benchmarks;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import org.junit.jupiter.api.Test;

class ReportTest {
  @Test
  void comparesMediansWithTheFirstVariantOfTheSameLake() {
    Report report = new Report(Options.parse());
    for (int seconds : new int[] {10, 90, 20}) {
      report.add("log", "paimon", "stock", run(seconds, 4_000_000));
    }
    report.add("log", "paimon", "ours", run(3, 3_000_000));
    report.add("log", "paimon", "ours", run(6, 3_000_000));
    report.add("log", "iceberg", "ours", run(6, 3_000_000));

    assertThat(report.toMarkdown().lines())
        .endsWith(
            "| log | paimon | stock | 3 | 600 | 20.00 (10.00-90.00) | 30 | 1.00 | 300 | 1.00 | n/a | 4.0 | 1.00 |",
            "| log | paimon | ours | 2 | 600 | 4.50 (3.00-6.00) | 150 | 5.00 | 300 | 1.00 | n/a | 3.0 | 0.75 |",
            "| log | iceberg | ours | 1 | 600 | 6.00 (6.00-6.00) | 100 | 1.00 | 300 | 1.00 | n/a | 3.0 | 1.00 |");
  }

  private static Measurement run(int cpuSeconds, long lakeBytes) {
    return new Measurement(
        600, Duration.ofSeconds(cpuSeconds), Duration.ofSeconds(2), 0, lakeBytes);
  }
}
