package io.flusstiering.upkeep;

import static org.assertj.core.api.Assertions.assertThat;

import io.flusstiering.e2e.harness.IcebergDirectory;
import io.flusstiering.e2e.harness.PaimonDirectory;
import io.flusstiering.e2e.harness.TestLake;
import io.flusstiering.lake.TableUpkeep.Effort;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.paimon.table.source.ReadBuilder;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Many small rounds, each followed by upkeep. With {@code -Drounds=1000} it is a benchmark too, and
 * prints the figures of docs/performance.md; {@code -Dhistory=true} then keeps all snapshots.
 */
class ManyRoundsTest {
  private static final int ROUNDS = Integer.getInteger("rounds", 30);
  private static final boolean MEASURES = ROUNDS >= 100;
  private static final boolean EXPIRES = !Boolean.getBoolean("history");
  private static final int ROWS_A_ROUND = 1_000;

  @TempDir private Path root;
  private final Set<Path> seen = new HashSet<>();

  @ParameterizedTest
  @CsvSource({"ICEBERG, false", "ICEBERG, true", "PAIMON, false", "PAIMON, true"})
  void filesAndSnapshotsStayFew(TestLake lake, boolean keyed) throws IOException {
    try (LakeRounds table = open(lake, "table", keyed)) {

      long roundBytes = 0;
      long upkeepBytes = 0;
      int mostFiles = 0;
      for (int round = 0; round < ROUNDS; round++) {
        table.round(table.changes(ROWS_A_ROUND));
        roundBytes += newBytes(table);
        mostFiles = Math.max(mostFiles, liveFiles(lake, table.directory));
        assertThat(table.upkeep(null, Effort.ROUTINE, false).lastError()).isEmpty();
        upkeepBytes += newBytes(table);
      }

      table.assertEqualsModel();
      assertThat(mostFiles).isLessThanOrEqualTo(20);
      assertThat(lake.snapshots(table.directory)).hasSizeLessThan(EXPIRES ? 14 : 2 * ROUNDS);
      assertThat(lake.unreferencedFiles(table.directory)).isEmpty();
      assertThat(upkeepBytes).isBetween(1L, 10 * roundBytes);
      if (MEASURES) {
        System.out.printf(
            Locale.ROOT,
            "%s, keyed %s, %d rounds: %d live files, %d at most; %.1f bytes written for each of a"
                + " round's; %s; %s%n",
            lake,
            keyed,
            ROUNDS,
            liveFiles(lake, table.directory),
            mostFiles,
            1 + (double) upkeepBytes / roundBytes,
            compareCommits(lake, keyed, table),
            compareScans(lake, keyed, table));
      }
    }
  }

  private LakeRounds open(TestLake lake, String name, boolean keyed) throws IOException {
    return new LakeRounds(
        lake,
        Files.createDirectory(root.resolve(name)),
        keyed,
        LakeRounds.shortRetention(lake),
        Map.of("lake.tiering.auto-expire-snapshot", "" + EXPIRES));
  }

  /** In turns with a new table's first rounds, so that both have the same warm JVM and machine. */
  private String compareCommits(TestLake lake, boolean keyed, LakeRounds table) throws IOException {
    long[] late = new long[21];
    long[] early = new long[late.length];
    try (LakeRounds young = open(lake, "young", keyed)) {
      for (int i = 0; i < late.length; i++) {
        late[i] = table.round(table.changes(ROWS_A_ROUND));
        table.upkeep(null, Effort.ROUTINE, false);
        early[i] = young.round(young.changes(ROWS_A_ROUND));
        young.upkeep(null, Effort.ROUTINE, false);
      }
    }
    return "commit " + ratio(late, early);
  }

  private String compareScans(TestLake lake, boolean keyed, LakeRounds table) throws IOException {
    try (LakeRounds once = open(lake, "once", keyed)) {
      once.round(table.rows());
      String busy = compareScans(lake, table, once);
      table.upkeep(null, Effort.SETTLE, false);
      table.assertEqualsModel();
      return "scan " + busy + " while busy, " + compareScans(lake, table, once) + " settled";
    }
  }

  private static String compareScans(TestLake lake, LakeRounds table, LakeRounds once)
      throws IOException {
    long[] ours = new long[7];
    long[] baseline = new long[ours.length];
    for (int i = 0; i < ours.length; i++) {
      ours[i] = scanNanos(lake, table);
      baseline[i] = scanNanos(lake, once);
    }
    return ratio(ours, baseline);
  }

  private static String ratio(long[] ours, long[] baseline) {
    return String.format(
        Locale.ROOT,
        "%.0f ms to %.0f ms (%.2fx)",
        medianMillis(ours),
        medianMillis(baseline),
        medianMillis(ours) / medianMillis(baseline));
  }

  /** Loads the table, plans, and reads every value with the lake's own reader. */
  private static long scanNanos(TestLake lake, LakeRounds table) throws IOException {
    long start = System.nanoTime();
    long[] rowsAndSum = new long[2];
    if (lake == TestLake.PAIMON) {
      ReadBuilder read = PaimonDirectory.open(table.directory).newReadBuilder();
      read.newRead()
          .createReader(read.newScan().plan())
          .forEachRemaining(
              row -> {
                rowsAndSum[0]++;
                rowsAndSum[1] += row.getLong(0) + row.getInt(1) + (long) row.getDouble(2);
                rowsAndSum[1] += row.getString(3).toString().length();
              });
    } else {
      try (CloseableIterable<Record> rows =
          IcebergGenerics.read(IcebergDirectory.open(table.directory)).reuseContainers().build()) {
        rows.forEach(row -> rowsAndSum[0]++);
      }
    }
    assertThat(rowsAndSum[0]).isEqualTo(table.rows().size());
    return System.nanoTime() - start;
  }

  /** Delete files count too. */
  private static int liveFiles(TestLake lake, Path directory) throws IOException {
    if (lake == TestLake.PAIMON) {
      return lake.dataFiles(directory).size();
    }
    Set<String> files = new HashSet<>();
    try (CloseableIterable<FileScanTask> tasks =
        IcebergDirectory.open(directory).newScan().planFiles()) {
      for (FileScanTask task : tasks) {
        files.add(task.file().location());
        task.deletes().forEach(deletes -> files.add(deletes.location()));
      }
    }
    return files.size();
  }

  private long newBytes(LakeRounds table) throws IOException {
    List<Path> files = new ArrayList<>();
    for (String data : List.of("data", "bucket-0")) {
      if (Files.exists(table.directory.resolve(data))) {
        try (Stream<Path> listed = Files.list(table.directory.resolve(data))) {
          listed.filter(seen::add).forEach(files::add);
        }
      }
    }
    return files.stream().mapToLong(file -> file.toFile().length()).sum();
  }

  private static double medianMillis(long[] nanos) {
    return Arrays.stream(nanos).sorted().toArray()[nanos.length / 2] / 1e6;
  }
}
