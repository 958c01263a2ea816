package io.flusstiering.benchmarks;

import java.time.Duration;

/** One timed round. The peak is 0 where the operating system does not tell. */
record Measurement(long rows, Duration cpu, Duration wall, long peakBytes, long lakeBytes) {
  double cpuSeconds() {
    return cpu.toNanos() / 1e9;
  }

  double rowsPerCpuSecond() {
    return rows / cpuSeconds();
  }

  double rowsPerSecond() {
    return rows / (wall.toNanos() / 1e9);
  }
}
