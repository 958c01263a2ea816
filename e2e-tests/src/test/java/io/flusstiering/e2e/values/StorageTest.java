package io.flusstiering.e2e.values;

import static io.flusstiering.e2e.harness.Eventually.await;
import static io.flusstiering.e2e.harness.TestTable.row;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.flusstiering.e2e.harness.LakeValues;
import io.flusstiering.e2e.harness.Rounds;
import io.flusstiering.e2e.harness.TestLake;
import io.flusstiering.e2e.harness.TestTable;
import io.flusstiering.playground.FlussCluster;
import io.flusstiering.round.Plan;
import io.flusstiering.round.ResyncMode;
import io.flusstiering.round.Slice;
import io.flusstiering.round.TieringException;
import io.flusstiering.testing.Pairs;
import io.flusstiering.testing.RandomData;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.fluss.client.admin.OffsetSpec;
import org.apache.fluss.metadata.Schema;
import org.apache.fluss.metadata.TableChange;
import org.apache.fluss.row.GenericRow;
import org.apache.fluss.types.DataTypes;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.AfterParameterizedClassInvocation;
import org.junit.jupiter.params.BeforeParameterizedClassInvocation;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

/** A Fluss that takes kv snapshots, and moves and expires its log, all the time. */
@Tag("slow")
@ParameterizedClass
@EnumSource
class StorageTest {
  private static FlussCluster cluster;

  @Parameter TestLake lake;

  @BeforeParameterizedClassInvocation
  static void start(TestLake lake) {
    cluster =
        lake.newCluster(
            Map.of(
                "kv.snapshot.interval", "500ms",
                "kv.snapshot.num-retained", "1",
                "log.segment.file-size", "4kb",
                "remote.log.task-interval-duration", "300ms"));
  }

  @AfterParameterizedClassInvocation
  static void stop() {
    cluster.close();
  }

  @Test
  void firstLoadWithOneKvSnapshotRetainedASlowReaderAndWritesGoingOn() {
    try (TestTable table = create(Tables.idAndName(true), "");
        Rounds rounds = Rounds.service(table)) {
      table.write(0, 10_000, "a");
      table.delete(1, 2, 3);
      awaitKvSnapshot(table);

      Plan plan = rounds.plan();
      AtomicLong next = new AtomicLong(9_990);
      Runnable moveOn =
          () -> {
            table.write(next.get(), next.addAndGet(20), "b");
            awaitKvSnapshot(table);
          };
      moveOn.run();
      moveOn.run();
      rounds.commit(plan, rounds.write(plan, rows -> moveOn.run()));

      assertThat(plan.slices()).map(Slice::kvSnapshotId).isNotEmpty().doesNotContainNull();
      assertThat(rounds.read()).hasSize(9_997);
      rounds.catchUpAndCompare();
    }
  }

  @Test
  void firstLoadOfEveryTypeWithAColumnAddedAfterTheSnapshot() {
    Schema.Builder schema = Schema.newBuilder().column("id", DataTypes.BIGINT()).primaryKey("id");
    RandomData.everyType().getFields().forEach(c -> schema.column(c.getName(), c.getType()));
    try (TestTable table = create(schema.build(), "table.datalake.enabled=false");
        Rounds rounds = Rounds.of(table, Map.of())) {
      List<GenericRow> rows = new RandomData(2).rows(table.info().getRowType(), 100);
      for (int id = 0; id < rows.size(); id++) {
        rows.get(id).setField(0, (long) id);
      }
      table.write(rows);
      awaitKvSnapshot(table);
      table.addColumn("added", DataTypes.STRING());

      Plan plan = rounds.plan();
      rounds.run(plan);

      assertThat(plan.slices()).map(Slice::kvSnapshotId).isNotEmpty().doesNotContainNull();
      TestTable.assertSameRows(rounds.read(), LakeValues.asHeldBy(lake, table.expected()));
    }
  }

  @Test
  void segmentsOnlyInRemoteStorageAndTheFirstDownloadFails() throws Exception {
    try (TestTable table = create(Tables.idAndName(false), "table.log.tiered.local-segments=1");
        Rounds rounds = Rounds.service(table, Map.of("round.max-rows", "1700"))) {
      fillSegments(table, 0);
      Path tablet =
          Path.of(
              TestTable.DATABASE, table.path().getTableName() + "-" + table.info().getTableId());
      Path local = cluster.dir().resolve("data").resolve(tablet).resolve("log-0");
      assertThat(local).isDirectory();
      await(
          "the first segment to leave the server",
          () -> Files.notExists(local.resolve("0".repeat(20) + ".log")));

      Path remote = cluster.dir().resolve("remote/log").resolve(tablet);
      Path away = cluster.dir().resolve("away");
      List<Path> segments;
      try (var files = Files.walk(remote)) {
        segments = files.filter(file -> file.endsWith("0".repeat(20) + ".log")).toList();
      }
      Files.move(segments.get(0), away);
      assertThatThrownBy(rounds::catchUp)
          .isInstanceOfSatisfying(
              TieringException.class, failure -> assertThat(failure.isPermanent()).isFalse());
      Files.move(away, segments.get(0));

      rounds.catchUpAndCompare();
      assertThat(rounds.read(List.of("id", "__offset")))
          .allMatch(row -> row.get(0).equals(row.get(1)));
      assertThat(lake.unreferencedFiles(rounds.directory())).isEmpty();
    }
  }

  @Test
  void verifyNamesWhatFlussNoLongerHolds() {
    String brief =
        "table.datalake.enabled=false table.log.ttl=3s table.log.tiered.local-segments=1";
    try (TestTable log = create(Tables.idAndName(false), brief);
        TestTable keyed = create(Tables.idAndName(true), brief);
        Rounds ofLog = Rounds.of(log, Map.of());
        Rounds ofKeyed = Rounds.of(keyed, Map.of())) {
      for (long id = 0; id < 1_000; id += 100) {
        log.write(id, id + 100, "a");
        keyed.write(id, id + 100, "a");
        ofLog.catchUp();
        ofKeyed.catchUp();
      }
      await("the logs' start to expire", () -> earliest(log) > 0 && earliest(keyed) > 0);
      keyed.write(0, 10, "newer than the lake");
      awaitKvSnapshot(keyed);

      assertThat(ofLog.assertVerified()).isLessThan(1_000);
      assertThat(ofLog.verify().uncompared()).singleElement().asString().contains("expired");
      assertThat(ofKeyed.assertVerified()).isEqualTo(990);
      assertThat(ofKeyed.verify().uncompared()).singleElement().asString().startsWith("10 rows");
    }
  }

  @Test
  void theLogNoLongerHoldsTheOffsetWhereTheLakeEnds() {
    try (TestTable table =
            create(Tables.idAndName(false), "table.log.ttl=1s table.log.tiered.local-segments=1");
        Rounds service = Rounds.service(table);
        Rounds mirror = Rounds.mirror(table, lake, Map.of())) {
      table.write(row(0L, "a"));
      service.catchUp();
      mirror.catchUp();
      // While the lake is enabled, Fluss keeps what the service has yet to read.
      table.alter(TableChange.set("table.datalake.enabled", "false"));
      fillSegments(table, 1);
      await("the log's start to expire", () -> earliest(table) > 1);

      for (Rounds rounds : List.of(service, mirror)) {
        assertThatThrownBy(rounds::catchUp)
            .hasMessageContainingAll("gap in bucket 0", "needs offset 1 ")
            .isInstanceOfSatisfying(
                TieringException.class, failure -> assertThat(failure.isPermanent()).isTrue());
        assertThat(rounds.read()).containsExactly(List.of(0L, "a"));
      }
      assertThatThrownBy(() -> mirror.resync(ResyncMode.REBUILD)).hasMessageContaining("--confirm");
      // More of the log may expire during the command, which then has to be run again.
      await(
          "the gap to be accepted",
          () -> mirror.resync(ResyncMode.ACCEPT_GAP).contains("instead of 1."));
      assertThat(mirror.read())
          .contains(List.of(0L, "a"))
          .hasSizeGreaterThan(1)
          .doesNotHaveDuplicates();
      assertThat(mirror.catchUp()).isEmpty();
    }
  }

  private static TestTable create(Schema schema, String properties) {
    return TestTable.create(
        cluster,
        TestTable.describe(cluster, schema, Pairs.parse(properties)).distributedBy(1).build());
  }

  private static void fillSegments(TestTable table, long firstId) {
    for (long id = firstId; id < 5_000; id += 100) {
      table.write(id, id + 100, "a");
    }
  }

  private static long earliest(TestTable table) {
    return cluster
        .connection()
        .getAdmin()
        .listOffsets(table.path(), List.of(0), new OffsetSpec.EarliestSpec())
        .bucketResult(0)
        .join();
  }

  private static void awaitKvSnapshot(TestTable table) {
    long end = table.endOffsets();
    var admin = cluster.connection().getAdmin();
    await(
        "a kv snapshot",
        () -> admin.getLatestKvSnapshots(table.path()).join().getLogOffset(0).orElse(0) >= end);
  }
}
