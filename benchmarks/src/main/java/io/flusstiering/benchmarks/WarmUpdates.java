package io.flusstiering.benchmarks;

import io.flusstiering.playground.SourceTable;
import java.util.List;
import java.util.Locale;
import org.apache.fluss.metadata.Schema;
import org.apache.fluss.metadata.TableDescriptor;
import org.apache.fluss.types.DataTypes;

/** Shows whether a small round of updates costs more as the table grows. */
final class WarmUpdates {
  private static final long UPDATES = 10_000;
  private static final int WARM_UP_ROUNDS = 10;

  private static final TableDescriptor NARROW =
      TableDescriptor.builder()
          .schema(
              Schema.newBuilder()
                  .column("id", DataTypes.BIGINT())
                  .column("version", DataTypes.INT())
                  .primaryKey("id")
                  .build())
          .distributedBy(2)
          .property(RunningJob.FRESHNESS, "1s")
          .build();

  private WarmUpdates() {}

  static void run(Bench bench) {
    for (long rows : List.of(2_000_000L, 20_000_000L)) {
      run(bench, Math.max(UPDATES, (long) (rows * bench.options().scale())));
    }
  }

  private static void run(Bench bench, long rows) {
    SourceTable table = bench.create("narrow", NARROW);
    for (long id = 0; id < rows; id++) {
      table.insert(List.of(id, 0));
    }
    table.flush();
    try (RunningJob running = bench.start(Job.OURS)) {
      running.tierWrites(table, rows, () -> table.set(RunningJob.ENABLED, "true"));
      for (int round = 0; round < WARM_UP_ROUNDS + bench.options().runs(); round++) {
        int number = round;
        Measurement measurement =
            running.tierWrites(table, UPDATES, () -> update(table, rows / UPDATES, number));
        if (round >= WARM_UP_ROUNDS) {
          bench.add(String.format(Locale.ROOT, "ours, on %,d rows", rows), measurement);
        }
      }
    }
    Bench.check(table, bench.warehouse());
    table.drop();
  }

  /** Updates keys from all over the table, and other ones than the round before. */
  private static void update(SourceTable table, long stride, int round) {
    int version = (int) (round / stride);
    for (long i = 0; i < UPDATES; i++) {
      long id = i * stride + round % stride;
      table.update(List.of(id, version), List.of(id, version + 1));
    }
    table.flush();
  }
}
