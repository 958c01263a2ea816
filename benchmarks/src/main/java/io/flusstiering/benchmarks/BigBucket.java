package io.flusstiering.benchmarks;

import io.flusstiering.playground.SourceTable;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.SplittableRandom;
import org.apache.fluss.metadata.Schema;
import org.apache.fluss.metadata.TableDescriptor;
import org.apache.fluss.types.DataTypes;

/** Tiers one primary-key bucket whose values, at scale 1, are ten times the job's heap. */
final class BigBucket {
  private static final long HEAP_BYTES = 256L << 20;
  private static final int PAYLOAD_BYTES = 512;

  private static final TableDescriptor WIDE =
      TableDescriptor.builder()
          .schema(
              Schema.newBuilder()
                  .column("id", DataTypes.BIGINT())
                  .column("payload", DataTypes.STRING())
                  .primaryKey("id")
                  .build())
          .distributedBy(1)
          .build();

  private BigBucket() {}

  static void run(Bench bench) {
    double heaps = 10 * bench.options().scale();
    long rows = (long) Math.ceil(heaps * HEAP_BYTES / PAYLOAD_BYTES);
    SourceTable table = bench.create("wide", WIDE);
    SplittableRandom random = new SplittableRandom(1);
    byte[] payload = new byte[PAYLOAD_BYTES / 2];
    for (long id = 0; id < rows; id++) {
      random.nextBytes(payload);
      table.insert(List.of(id, HexFormat.of().formatHex(payload)));
    }
    table.flush();
    try (RunningJob running =
        bench.start(Job.OURS, "-Xmx" + HEAP_BYTES, "-XX:+ExitOnOutOfMemoryError")) {
      bench.add(
          String.format(
              Locale.ROOT, "ours, cold, %.1f times a %d MiB heap", heaps, HEAP_BYTES >> 20),
          running.tier(table, rows));
    }
    Bench.check(table, bench.warehouse());
  }
}
