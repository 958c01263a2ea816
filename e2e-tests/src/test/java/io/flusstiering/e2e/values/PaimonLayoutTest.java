package io.flusstiering.e2e.values;

import static io.flusstiering.e2e.harness.TestLake.PAIMON;
import static io.flusstiering.e2e.harness.TestTable.assertSameRows;
import static io.flusstiering.e2e.harness.TestTable.row;
import static org.assertj.core.api.Assertions.assertThat;

import io.flusstiering.e2e.harness.PaimonDirectory;
import io.flusstiering.e2e.harness.Rounds;
import io.flusstiering.e2e.harness.TestTable;
import io.flusstiering.paimon.PaimonRead;
import io.flusstiering.round.Bucket;
import io.flusstiering.round.Plan;
import io.flusstiering.round.Round;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.fluss.client.metadata.LakeSnapshot;
import org.apache.fluss.metadata.PartitionInfo;
import org.apache.fluss.metadata.Schema;
import org.apache.fluss.row.TimestampNtz;
import org.apache.fluss.types.DataTypes;
import org.apache.paimon.Snapshot;
import org.apache.paimon.table.FileStoreTable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Layouts that only Paimon has. */
class PaimonLayoutTest {
  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void partitionedByNonStringColumns(boolean keyed) throws Exception {
    List<String> keys = List.of("number", "day", "flag", "time");
    Schema.Builder schema =
        Schema.newBuilder()
            .column("id", DataTypes.BIGINT())
            .column("number", DataTypes.INT())
            .column("day", DataTypes.DATE())
            .column("flag", DataTypes.BOOLEAN())
            .column("time", DataTypes.TIMESTAMP(3));
    if (keyed) {
      schema.primaryKey("id", "number", "day", "flag", "time");
    }
    try (TestTable table =
            Tables.create(PAIMON, Tables.describe(PAIMON, schema.build(), "").partitionedBy(keys));
        Rounds rounds = Rounds.service(table)) {
      for (long id = 0; id < 4; id++) {
        table.write(
            row(id, -7, -1, true, TimestampNtz.fromMillis(-1)),
            row(id, 12, 20_000, false, TimestampNtz.fromMillis(1_700_000_000_123L)));
      }
      rounds.catchUpAndCompare();

      FileStoreTable lake = PaimonDirectory.open(rounds.directory());
      assertSameRows(
          lake.newSnapshotReader().partitions().stream()
              .map(each -> PaimonRead.values(lake.schema().logicalPartitionType(), each))
              .toList(),
          table.expected().stream().map(row -> row.subList(1, 5)).distinct().toList());
      assertSameRows(OldPaimon.read(rounds.directory(), table.columns()), table.expected());

      // Union read pairs lake and log by partition name. That of 0.9.1 takes only strings.
      var places = FlussOnePlugin.read(table, readable(table).getSnapshotId());
      assertSameRows(places.values().stream().flatMap(List::stream).toList(), table.expected());
      assertThat(places.keySet())
          .map(FlussOnePlugin.Place::partition)
          .hasSameElementsAs(
              PAIMON
                  .cluster()
                  .connection()
                  .getAdmin()
                  .listPartitionInfos(table.path())
                  .join()
                  .stream()
                  .map(PartitionInfo::getPartitionName)
                  .toList());
    }
  }

  @Test
  void aDeletionVectorTableThatAsksForSeveralSortedRunsKeepsItsOlderFiles() {
    String properties =
        "paimon.deletion-vectors.enabled=true paimon.num-sorted-run.compaction-trigger=5";
    try (TestTable table = Tables.create(PAIMON, Tables.idAndName(true), properties);
        Rounds rounds = Rounds.service(table)) {
      table.write(0, 2_000, "a");
      rounds.catchUp();
      var older = PAIMON.dataFiles(rounds.directory());
      table.write(row(1L, "b"));
      table.delete(2);

      rounds.catchUpAndCompare();
      assertThat(PAIMON.dataFiles(rounds.directory())).containsAll(older);
    }
  }

  @Test
  void deletionVectorsWithARarelyWrittenBucketAndACrashAfterACompaction() throws Exception {
    try (TestTable table =
            Tables.create(PAIMON, Tables.idAndName(true), "paimon.deletion-vectors.enabled=true");
        Rounds rounds = Rounds.service(table)) {
      table.write(0, 20, "first");
      rounds.catchUp();
      for (int round = 0; round < 4; round++) {
        table.write(row(1L, "round " + round));
        assertUnionEqualsFluss(table);
        if (round % 2 == 0) {
          rounds.run(rounds.plan());
        } else {
          commitWithoutTellingFluss(table, rounds);
          assertUnionEqualsFluss(table);
          rounds.restart(Map.of());
          assertThat(rounds.catchUp()).isEmpty();
        }
        assertUnionEqualsFluss(table);
        assertThat(FlussLog.offsets(readable(table)).values().stream().mapToLong(n -> n).sum())
            .isEqualTo(table.endOffsets());
      }
    }
  }

  /** Leaves what a crash between the two commits would, as an overtaken round stays unreported. */
  static void commitWithoutTellingFluss(TestTable table, Rounds rounds) {
    long known = PAIMON.cluster().tieredOffsets(table.path());
    Plan plan = rounds.plan();
    Round round = plan.round();
    Round overtaken =
        new Round(
            round.id(),
            round.table(),
            round.schemaId(),
            round.target(),
            round.writePath(),
            round.splitCount(),
            round.offsets(),
            null,
            round.properties());
    rounds.engine().commit(overtaken, rounds.write(plan, rows -> {}));

    assertThat(PAIMON.cluster().tieredOffsets(table.path())).isEqualTo(known);
    assertThat(PaimonDirectory.open(rounds.directory()).latestSnapshot())
        .map(Snapshot::commitKind)
        .contains(Snapshot.CommitKind.COMPACT);
  }

  /** Does what a union read does: the readable snapshot, and then the log from its offsets. */
  private static void assertUnionEqualsFluss(TestTable table) throws Exception {
    LakeSnapshot readable = readable(table);
    List<List<Object>> inLake = new ArrayList<>();
    for (List<List<Object>> bucket :
        FlussOnePlugin.read(table, readable.getSnapshotId()).values()) {
      assertThat(bucket).as("a batch read merges by key").map(row -> (Long) row.get(0)).isSorted();
      inLake.addAll(bucket);
    }
    Map<Bucket, Long> offsets = FlussLog.offsets(readable);
    FlussLog log = FlussLog.of(table);

    assertSameRows(inLake, log.applyTo(List.of(), change -> change.isBelow(offsets)));
    assertSameRows(log.applyTo(inLake, change -> !change.isBelow(offsets)), table.expected());
  }

  private static LakeSnapshot readable(TestTable table) {
    return PAIMON.cluster().connection().getAdmin().getReadableLakeSnapshot(table.path()).join();
  }
}
