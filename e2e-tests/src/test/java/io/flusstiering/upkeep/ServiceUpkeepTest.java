package io.flusstiering.upkeep;

import static io.flusstiering.e2e.harness.Eventually.await;
import static org.assertj.core.api.Assertions.assertThat;

import io.flusstiering.e2e.harness.IcebergDirectory;
import io.flusstiering.e2e.harness.PaimonDirectory;
import io.flusstiering.e2e.harness.RunningJob;
import io.flusstiering.e2e.harness.TestLake;
import io.flusstiering.e2e.harness.TestTable;
import io.flusstiering.paimon.PaimonRead;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.data.IcebergGenerics;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class ServiceUpkeepTest {
  private static final int ROUNDS = 14;

  @ParameterizedTest
  @EnumSource(TestLake.class)
  void switchedOnTablesStaySmallAndKeepWhatFlussAndTagsPointTo(TestLake lake) throws IOException {
    String format = lake.format();
    Map<String, String> switchedOn =
        Map.of(
            "table.datalake.auto-compaction", "true",
            "table.datalake.auto-expire-snapshot", "true",
            "paimon.snapshot.num-retained.min", "1",
            "paimon.snapshot.num-retained.max", "1",
            "iceberg.history.expire.max-snapshot-age-ms", "0");
    Map<String, String> switchedOff = new HashMap<>(switchedOn);
    switchedOff.keySet().removeIf(key -> !key.startsWith(format));
    try (TestTable on = TestTable.keyed(lake.cluster(), switchedOn);
        TestTable off = TestTable.log(lake.cluster(), switchedOff);
        RunningJob job = RunningJob.service(lake.cluster(), Map.of())) {
      for (int round = 0; round < ROUNDS; round++) {
        // Each round updates keys of the one before, and leaves others of them alone.
        on.write(100L * round, 100L * round + 110, "round " + round);
        off.write(100L * round, 100L * round + 10, "round " + round);
        on.awaitTiered();
        off.awaitTiered();
        if (round == 0) {
          tag(lake, on, snapshotOfFluss(on));
        }
      }
      await("compaction", () -> lake.dataFiles(on.lakeDirectory()).size() <= 2 * 8);
      await("expiry", () -> lake.snapshots(on.lakeDirectory()).size() <= 6);

      on.assertLakeEqualsModel();
      assertThat(rowsAt(lake, on, snapshotOfFluss(on))).isEqualTo(on.expected().size());
      assertThat(rowsOfTag(lake, on)).isBetween(1, 110);
      assertThat(lake.snapshots(off.lakeDirectory()))
          .hasSizeGreaterThanOrEqualTo(ROUNDS)
          .allMatch(properties -> properties.containsKey("fluss-offsets"));
      assertThat(job.log()).noneMatch(line -> line.contains(on.path() + " has failed"));
    }
  }

  private static long snapshotOfFluss(TestTable table) {
    var admin = table.cluster().connection().getAdmin();
    return admin.getLatestLakeSnapshot(table.path()).join().getSnapshotId();
  }

  private static void tag(TestLake lake, TestTable table, long snapshotId) {
    if (lake == TestLake.PAIMON) {
      PaimonDirectory.open(table.lakeDirectory()).createTag("first", snapshotId);
    } else {
      IcebergDirectory.open(table.lakeDirectory())
          .manageSnapshots()
          .createTag("first", snapshotId)
          .commit();
    }
  }

  private static int rowsOfTag(TestLake lake, TestTable table) throws IOException {
    return lake == TestLake.PAIMON
        ? paimonRows(table, "scan.tag-name", "first")
        : rowsAt(
            lake,
            table,
            IcebergDirectory.open(table.lakeDirectory()).snapshot("first").snapshotId());
  }

  private static int rowsAt(TestLake lake, TestTable table, long snapshotId) throws IOException {
    if (lake == TestLake.PAIMON) {
      return paimonRows(table, "scan.snapshot-id", "" + snapshotId);
    }
    var scan = IcebergGenerics.read(IcebergDirectory.open(table.lakeDirectory()));
    return IcebergDirectory.rows(scan.useSnapshot(snapshotId), List.of("id")).size();
  }

  private static int paimonRows(TestTable table, String option, String value) throws IOException {
    var then = PaimonDirectory.open(table.lakeDirectory()).copy(Map.of(option, value));
    return PaimonRead.rows(then.newReadBuilder()).size();
  }
}
