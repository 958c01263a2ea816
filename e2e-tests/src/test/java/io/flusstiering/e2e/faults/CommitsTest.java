package io.flusstiering.e2e.faults;

import static io.flusstiering.e2e.faults.Jobs.assertTiered;
import static io.flusstiering.e2e.faults.Jobs.strayFiles;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.flusstiering.e2e.faults.SteppedJob.Staged;
import io.flusstiering.e2e.faults.Trap.Point;
import io.flusstiering.e2e.harness.TestLake;
import io.flusstiering.e2e.harness.TestTable;
import io.flusstiering.fluss.FlussClient;
import io.flusstiering.fluss.LakeRegistry;
import io.flusstiering.lake.Commit;
import io.flusstiering.lake.Lake;
import io.flusstiering.lake.LakeTieringFactory.Addressing;
import io.flusstiering.lake.TableAddress;
import io.flusstiering.paimon.PaimonTieringFactory;
import io.flusstiering.playground.Await;
import io.flusstiering.playground.Directories;
import io.flusstiering.playground.FlussCluster;
import io.flusstiering.round.Plan;
import io.flusstiering.round.Receipt;
import io.flusstiering.round.Written;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import org.apache.paimon.Snapshot;
import org.apache.paimon.manifest.ManifestCommittable;
import org.apache.paimon.table.sink.CommitCallback;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Commits that fail, race or go unheard, step by step. */
class CommitsTest {
  @ParameterizedTest
  @EnumSource
  void theCommitLandsThenItsCallThrows(TestLake lake) {
    try (TestTable table = TestTable.log(lake.cluster(), Map.of());
        SteppedJob job = new SteppedJob(lake.cluster())) {
      table.write(0, 100, "a");
      Trap.fail(table, Point.AFTER_COMMIT);
      assertThat(job.tier(table).warning()).contains("The commit is in", "Slow down");
      assertThat(job.plan(table).round()).isNull();
      assertTiered(table);
    }
  }

  @Test
  void theCompactionCommitLandsThenItsCallThrows() {
    FlussCluster cluster = TestLake.PAIMON.cluster();
    Map<String, String> properties =
        Map.of(
            "paimon.deletion-vectors.enabled",
            "true",
            "paimon.commit.callbacks",
            FailsAfterOneCompaction.class.getName());
    try (TestTable table = TestTable.keyed(cluster, properties);
        SteppedJob job = new SteppedJob(cluster)) {
      table.write(0, 100, "a");
      assertThat(job.tier(table).warning()).contains("The commit is in", "metastore is down");
      assertTiered(table);
      table.write(50, 150, "b");
      assertThat(job.tier(table).warning()).isEmpty();
      assertTiered(table);
    }
  }

  @Test
  void paimonsIcebergCallbackThrowsAfterTheSnapshotIsOut() {
    FlussCluster cluster = TestLake.PAIMON.cluster();
    Map<String, String> properties = Map.of("paimon.metadata.iceberg.storage", "table-location");
    try (TestTable table = TestTable.log(cluster, properties);
        SteppedJob job = new SteppedJob(cluster)) {
      table.write(0, 100, "a");
      job.tier(table);
      Path metadata = table.lakeDirectory().resolve("metadata");
      Directories.delete(metadata);
      Directories.write(metadata, "not a directory");
      table.write(100, 200, "b");
      assertThat(job.tier(table).warning()).contains("The commit is in", "callbacks failed");
      assertTiered(table);
    }
  }

  @ParameterizedTest
  @EnumSource
  void theCommitFailsWithoutTellingWhetherItLanded(TestLake lake) {
    try (TestTable table = TestTable.log(lake.cluster(), Map.of());
        SteppedJob job = new SteppedJob(lake.cluster())) {
      table.write(0, 100, "a");
      Trap.fail(table, Point.BEFORE_COMMIT);
      assertThatThrownBy(() -> job.tier(table)).hasMessageContaining("Slow down");
      assertThat(strayFiles(table)).as("kept while the commit may yet land").isNotEmpty();
      job.tier(table);
      assertThat(strayFiles(table)).isEmpty();
      assertTiered(table);
    }
  }

  /** The frozen coordinator gets both the report that was given up on and its repetition. */
  @ParameterizedTest
  @EnumSource
  void theFlussCommitsReplyIsLost(TestLake lake) throws Exception {
    FlussCluster cluster = lake.cluster();
    try (TestTable table = TestTable.log(cluster, Map.of());
        SteppedJob job = new SteppedJob(cluster)) {
      table.write(0, 100, "a");
      job.tier(table);
      table.write(100, 200, "b");
      Step<Plan> retry;
      try (Trap landed = Trap.hang(table, Point.AFTER_COMMIT)) {
        Step<Receipt> commit = Step.start(() -> job.tier(table));
        landed.awaitSprung();
        cluster.coordinator().freeze();
        landed.open();
        commit.awaitReportToFluss();
        commit.thread().interrupt();
        assertThat(commit.task().get().warning()).contains("what follows it failed");
        retry = Step.start(() -> job.plan(table));
        retry.awaitReportToFluss();
      } finally {
        cluster.coordinator().thaw();
      }
      assertThat(retry.task().get().round()).isNull();
      List<Map<String, String>> snapshots = lake.snapshots(table.lakeDirectory());
      assertThat(snapshots).hasSize(2);
      assertThat(Path.of(snapshots.get(1).get("fluss-offsets").replaceFirst("^file:", "")))
          .exists();
      assertTiered(table);
      table.write(200, 300, "c");
      job.tier(table);
      assertTiered(table);
    }
  }

  @ParameterizedTest
  @EnumSource
  void aRoundThatAnotherJobHasCommittedIsRefusedAndItsFilesGo(TestLake lake) {
    try (TestTable log = TestTable.log(lake.cluster(), Map.of());
        TestTable keyed = TestTable.keyed(lake.cluster(), Map.of());
        SteppedJob late = new SteppedJob(lake.cluster());
        SteppedJob early = new SteppedJob(lake.cluster())) {
      for (TestTable table : List.of(log, keyed, log, keyed)) {
        table.write(0, 100, "old");
        Staged stale = late.stage(table);
        table.write(50, 150, "new");
        early.tier(table);
        assertThatThrownBy(() -> late.commit(stale)).hasMessageContaining("Another round");
        assertThat(strayFiles(table)).isEmpty();
        assertTiered(table);
      }
    }
  }

  @ParameterizedTest
  @EnumSource
  void aReportThatHasBeenOvertakenDoesNotTurnFlussBack(TestLake lake) throws Exception {
    try (TestTable table = TestTable.log(lake.cluster(), Map.of());
        SteppedJob late = new SteppedJob(lake.cluster());
        SteppedJob early = new SteppedJob(lake.cluster());
        Trap landed = Trap.hang(table, Point.AFTER_COMMIT)) {
      table.write(0, 100, "a");
      Step<Receipt> commit = Step.start(() -> late.tier(table));
      landed.awaitSprung();
      table.write(100, 200, "b");
      assertThat(early.tier(table).rows()).isEqualTo(100);
      landed.open();
      assertThat(commit.task().get().rows()).isEqualTo(100);
      assertTiered(table);
    }
  }

  @ParameterizedTest
  @EnumSource
  void tableDroppedAndRecreatedUnderItsNameDuringARound(TestLake lake) {
    FlussCluster cluster = lake.cluster();
    TestTable old = TestTable.log(cluster, Map.of());
    old.write(0, 100, "old");
    try (SteppedJob job = new SteppedJob(cluster);
        Trap committing = Trap.hang(old, Point.BEFORE_COMMIT)) {
      Step<Receipt> commit = Step.start(() -> job.tier(old));
      committing.awaitSprung();
      old.close();
      // Fluss takes over an empty Paimon table, but no Iceberg table.
      if (lake == TestLake.ICEBERG) {
        Directories.delete(old.lakeDirectory());
      }
      var descriptor = TestTable.describe(cluster, TestTable.idAndName().build(), Map.of());
      try (TestTable table = TestTable.create(cluster, old.path(), descriptor.build())) {
        table.write(0, 10, "new");
        committing.open();
        assertThatThrownBy(commit.task()::get).message().containsAnyOf("dropped", "replaced");
        job.tier(table);
        assertTiered(table);
        assertThat(strayFiles(table)).isEmpty();
      }
    }
  }

  @Test
  void historyUnderAPaimonCommitUserWithAUuidSuffix() throws IOException {
    FlussCluster cluster = TestLake.PAIMON.cluster();
    try (TestTable table = TestTable.log(cluster, Map.of());
        SteppedJob job = new SteppedJob(cluster)) {
      table.write(0, 100, "stock");
      Staged stale = job.stage(table);
      commitAsTheStockJobWithoutReport(cluster, job.stage(table));
      assertThatThrownBy(() -> job.commit(stale)).hasMessageContaining("Another round");
      table.write(100, 130, "ours");
      assertThat(job.tier(table).rows()).isEqualTo(30);
      assertTiered(table);
    }
  }

  @ParameterizedTest
  @EnumSource
  void aBacklogInOneBucketIsSpreadOverReadersAndKeepsItsOrder(TestLake lake) {
    var descriptor = TestTable.describe(lake.cluster(), TestTable.idAndName().build(), Map.of());
    try (TestTable table = TestTable.create(lake.cluster(), descriptor.distributedBy(1).build());
        SteppedJob job = new SteppedJob(lake.cluster())) {
      table.write(0, 700_000, "a");
      Staged staged = job.stage(table);
      assertThat(staged.written()).hasSize(3);
      job.commit(staged);
      assertThat(lake.read(table.lakeDirectory(), table.columns()).equals(table.expected()))
          .as("the lake gives the rows in the order of the log")
          .isTrue();
    }
  }

  private static void commitAsTheStockJobWithoutReport(FlussCluster cluster, Staged staged)
      throws IOException {
    var source = staged.round().table();
    try (Lake lake = new PaimonTieringFactory().open(cluster.lakeOptions(), Addressing.CATALOG);
        FlussClient fluss =
            new FlussClient(
                Map.of("bootstrap.servers", cluster.bootstrapServers()), cluster.dir())) {
      String offsets = new LakeRegistry(fluss).prepare(source, staged.round().offsets());
      lake.load(new TableAddress.InCatalog(source.database(), source.name()))
          .orElseThrow()
          .commit(
              new Commit(
                  "__fluss_lake_tiering_" + UUID.randomUUID(),
                  Map.of("fluss-offsets", offsets),
                  staged.written().stream().map(Written::files).toList(),
                  false,
                  unfenced -> {}));
    }
  }

  /** A call that goes on while the test does something else. */
  private record Step<T>(FutureTask<T> task, Thread thread) {
    static <T> Step<T> start(Callable<T> call) {
      FutureTask<T> task = new FutureTask<>(call);
      Thread thread = new Thread(task);
      thread.start();
      return new Step<>(task, thread);
    }

    void awaitReportToFluss() {
      Await.until(
          () ->
              Stream.of(thread.getStackTrace())
                      .anyMatch(frame -> frame.toString().contains("LakeRegistry.register"))
                  && thread.getState() == Thread.State.TIMED_WAITING,
          TestTable.PATIENCE,
          () -> "a report to Fluss");
    }
  }

  /** Named in a table option. */
  public static final class FailsAfterOneCompaction implements CommitCallback {
    private static final AtomicBoolean FAILED = new AtomicBoolean();

    @Override
    public void call(Context context) {
      if (context.snapshot.commitKind() == Snapshot.CommitKind.COMPACT && !FAILED.getAndSet(true)) {
        throw new IllegalStateException("metastore is down");
      }
    }

    @Override
    public void retry(ManifestCommittable committable) {}

    @Override
    public void close() {}
  }
}
