package io.flusstiering.benchmarks;

import io.flusstiering.playground.ClassPath;
import io.flusstiering.playground.Digest;
import io.flusstiering.playground.SourceTable;
import io.flusstiering.playground.TieringJob;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import org.apache.fluss.metadata.Schema;
import org.apache.fluss.metadata.TableDescriptor;
import org.apache.fluss.types.DataTypes;

/**
 * Shows what the cost of a merge grows with. One job mirrors two logs into merged tables, of which
 * one has ten times the rows of the other. Each change needs its stored row, and one in ten is
 * late.
 */
final class Merges {
  private static final int SMALL_TABLE = 500_000;
  private static final int FEW_CHANGES = 10_000;
  private static final int WARM_UP_ROUNDS = 15;

  /** A run has several, so that it also has its share of compaction. */
  private static final int ROUNDS_IN_A_RUN = 4;

  private static final String MARKER = "unavailable";
  private static final String MIRROR =
      "mirror --tables bench.* --freshness 100ms --primary-key id --ordering-column version"
          + " --partial-update.mode FILL_UNAVAILABLE --partial-update.unavailable-value "
          + MARKER;
  private static final TableDescriptor LOG =
      TableDescriptor.builder()
          .schema(
              Schema.newBuilder()
                  .column("id", DataTypes.BIGINT())
                  .column("version", DataTypes.INT())
                  .column("name", DataTypes.STRING())
                  .build())
          .distributedBy(2)
          .build();

  private final SourceTable log;
  private final int[] versions;
  private final Random random = new Random(1);

  private Merges(Bench bench, int rows) {
    log = bench.create("changes", LOG);
    versions = new int[Math.max(1, (int) (rows * bench.options().scale()))];
    for (int id = 0; id < versions.length; id++) {
      log.insert(merged(id));
    }
    log.flush();
  }

  static void run(Bench bench) {
    Merges small = new Merges(bench, SMALL_TABLE);
    Merges large = new Merges(bench, 10 * SMALL_TABLE);
    try (RunningJob job = start(bench)) {
      job.awaitCommit(small.log);
      job.awaitCommit(large.log);
      job.freeze();
      for (int round = 0; round < WARM_UP_ROUNDS; round++) {
        small.rounds(job, 1, FEW_CHANGES);
        large.rounds(job, 1, FEW_CHANGES);
      }
      for (int changes : List.of(FEW_CHANGES, 10 * FEW_CHANGES)) {
        for (int run = 0; run < bench.options().runs(); run++) {
          for (Merges table : List.of(small, large)) {
            bench.add(table.describe(changes), table.rounds(job, ROUNDS_IN_A_RUN, changes));
          }
        }
      }
    }
    try (RunningJob job = start(bench)) {
      job.freeze();
      small.rounds(job, 1, FEW_CHANGES);
      bench.add(
          large.describe(FEW_CHANGES) + ", the first after a restart",
          large.rounds(job, 1, FEW_CHANGES));
    }
    small.check(bench);
    large.check(bench);
  }

  private static RunningJob start(Bench bench) {
    String[] args = (MIRROR + " " + Job.PATIENT_HEARTBEAT).split(" ");
    return bench.start(
        Job.OURS,
        TieringJob.oursBuilder(bench.cluster(), ClassPath.FLINK_2, args),
        bench.warehouse());
  }

  /** Leaves the job frozen, as it must find it. */
  private Measurement rounds(RunningJob job, int rounds, int changes) {
    Measurement all = new Measurement(0, Duration.ZERO, Duration.ZERO, 0, 0);
    for (int round = 0; round < rounds; round++) {
      for (int i = 0; i < changes; i++) {
        int id = random.nextInt(versions.length);
        log.insert(List.of((long) id, i % 10 == 0 ? -1 : ++versions[id], MARKER));
      }
      log.flush();
      Measurement one = job.commitAndFreeze(log, log.digest().rows());
      all =
          new Measurement(
              all.rows() + changes,
              all.cpu().plus(one.cpu()),
              all.wall().plus(one.wall()),
              one.peakBytes(),
              one.lakeBytes());
    }
    return all;
  }

  private void check(Bench bench) {
    Digest expected = Digest.EMPTY;
    for (int id = 0; id < versions.length; id++) {
      expected = expected.plus(merged(id));
    }
    Bench.check(log, bench.warehouse(), expected);
  }

  private List<?> merged(int id) {
    return List.of((long) id, versions[id], "name " + id);
  }

  private String describe(int changes) {
    return String.format(
        Locale.ROOT, "rounds of %,d changes on %,d rows", changes, versions.length);
  }
}
