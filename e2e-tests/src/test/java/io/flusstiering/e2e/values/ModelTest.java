package io.flusstiering.e2e.values;

import static io.flusstiering.e2e.harness.Eventually.await;
import static io.flusstiering.e2e.harness.TestTable.assertSameRows;
import static org.assertj.core.api.Assertions.assertThat;

import io.flusstiering.e2e.harness.IcebergDirectory;
import io.flusstiering.e2e.harness.PaimonDirectory;
import io.flusstiering.e2e.harness.Rounds;
import io.flusstiering.e2e.harness.TestLake;
import io.flusstiering.e2e.harness.TestTable;
import io.flusstiering.paimon.PaimonRead;
import io.flusstiering.round.Bucket;
import io.flusstiering.round.Plan;
import io.flusstiering.testing.Pairs;
import io.flusstiering.testing.RandomData;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import org.apache.fluss.row.GenericRow;
import org.apache.fluss.types.DataType;
import org.apache.fluss.types.DataTypes;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileContent;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableUtil;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.table.source.ReadBuilder;
import org.apache.paimon.table.source.StreamTableScan;
import org.apache.paimon.types.RowKind;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Random changes to a keyed table, tiered in rounds that end at random offsets. */
class ModelTest {
  private static final int STEPS = 5;
  private static final int KEYS = 40;
  private static final List<DataType> ADDED_TYPES =
      List.of(DataTypes.DECIMAL(20, 3), DataTypes.ARRAY(DataTypes.STRING()));

  private final Set<Long> present = new HashSet<>();
  private Random random;
  private RandomData data;

  // Fluss 0.9.1 adds no column to a table that it keeps in Iceberg, so there a mirror stands in.
  @ParameterizedTest
  @CsvSource({
    "1, PAIMON,  0, ''",
    "2, PAIMON,  0, table.changelog.image=WAL",
    "3, PAIMON,  0, table.log.format=COMPACTED paimon.file.format=avro",
    "4, PAIMON,  0, table.datalake.enabled=false",
    "5, ICEBERG, 2, ''",
    "6, ICEBERG, 3, table.changelog.image=WAL",
    "7, ICEBERG, 2, table.datalake.enabled=false table.changelog.image=WAL",
    "8, ICEBERG, 3, table.datalake.enabled=false"
  })
  void theLakeEqualsTheModelAfterEveryRound(long seed, TestLake lake, int version, String more)
      throws Exception {
    random = new Random(seed);
    data = new RandomData(seed);
    boolean paimon = lake == TestLake.PAIMON;
    boolean service = !more.contains("enabled=false");
    String option = paimon ? "changelog-producer=input" : "format-version=" + version;
    String properties = service && !paimon ? more + " iceberg." + option : more;
    try (TestTable table = Tables.create(lake, Tables.idAndName(true), properties);
        Rounds rounds = Rounds.of(table, Pairs.parse(service ? "" : "target.option." + option))) {
      for (int step = 0; step < STEPS; step++) {
        change(table);
        if (step % 2 == 1 && (paimon || !service)) {
          table.addColumn("added" + step, ADDED_TYPES.get(step / 2));
          change(table);
        }
        FlussLog log = FlussLog.of(table);
        if (step % 3 == 0) {
          rounds.restart(Map.of("round.max-rows", Integer.toString(15 + random.nextInt(30))));
        }
        for (int left = step == STEPS - 1 ? 100 : 1 + random.nextInt(2); left > 0; left--) {
          Plan plan = rounds.plan();
          if (plan.round() == null) {
            break;
          }
          rounds.run(plan);
          Map<Bucket, Long> offsets = service ? knownToFluss(table) : plan.round().offsets();
          assertSameRows(rounds.read(), log.applyTo(List.of(), change -> change.isBelow(offsets)));
        }
      }

      assertSameRows(rounds.read(), table.expected());
      // A mirror compacts in the background, and those files are in no snapshot until it commits.
      await("no stray files", () -> lake.unreferencedFiles(rounds.directory()).isEmpty());
      if (paimon) {
        assertSameRows(replayChangelog(rounds.directory(), table.columns()), table.expected());
      } else {
        assertDeletesArePositional(rounds.directory(), version);
      }
    }
  }

  private void change(TestTable table) {
    for (int batches = 1 + random.nextInt(3); batches > 0; batches--) {
      boolean delete = random.nextInt(3) == 0;
      List<GenericRow> rows = new ArrayList<>();
      for (GenericRow row : data.rows(table.info().getRowType(), 1 + random.nextInt(20))) {
        long id = random.nextInt(KEYS);
        row.setField(0, id);
        // Deleting an absent key may leave an empty batch, which has a test of its own.
        if (!delete) {
          present.add(id);
          rows.add(row);
        } else if (present.remove(id)) {
          rows.add(row);
        }
      }
      if (delete) {
        table.delete(rows);
      } else {
        table.write(rows);
      }
    }
  }

  private static Map<Bucket, Long> knownToFluss(TestTable table) {
    return FlussLog.offsets(
        table.cluster().connection().getAdmin().getLatestLakeSnapshot(table.path()).join());
  }

  private static List<List<Object>> replayChangelog(Path dir, List<String> columns)
      throws IOException {
    FileStoreTable table =
        PaimonDirectory.open(dir)
            .copyWithoutTimeTravel(Map.of("scan.mode", "from-snapshot", "scan.snapshot-id", "1"));
    ReadBuilder read = table.newReadBuilder().withReadType(table.rowType().project(columns));
    StreamTableScan scan = read.newStreamScan();
    Map<Object, List<Object>> state = new HashMap<>();
    do {
      read.newRead()
          .createReader(scan.plan())
          .forEachRemaining(
              row -> {
                List<Object> values = PaimonRead.values(read.readType(), row);
                if (row.getRowKind() == RowKind.INSERT
                    || row.getRowKind() == RowKind.UPDATE_AFTER) {
                  state.put(values.get(0), values);
                } else {
                  assertThat(state.remove(values.get(0))).as("retracted row").isEqualTo(values);
                }
              });
    } while (scan.checkpoint() <= table.snapshotManager().latestSnapshotId());
    return List.copyOf(state.values());
  }

  private static void assertDeletesArePositional(Path dir, int version) throws IOException {
    Table table = IcebergDirectory.open(dir);
    assertThat(TableUtil.formatVersion(table)).isEqualTo(version);
    // The latest snapshot may be a compaction that has left none.
    List<DeleteFile> deletes = new ArrayList<>();
    for (Snapshot snapshot : table.snapshots()) {
      try (CloseableIterable<FileScanTask> tasks =
          table.newScan().useSnapshot(snapshot.snapshotId()).planFiles()) {
        tasks.forEach(task -> deletes.addAll(task.deletes()));
      }
    }
    assertThat(deletes)
        .isNotEmpty()
        .allMatch(file -> file.content() == FileContent.POSITION_DELETES)
        .allMatch(file -> (file.format() == FileFormat.PUFFIN) == (version == 3));
  }
}
