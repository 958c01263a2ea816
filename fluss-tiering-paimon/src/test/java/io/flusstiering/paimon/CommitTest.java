package io.flusstiering.paimon;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.flusstiering.lake.Ancestry;
import io.flusstiering.lake.Commit;
import io.flusstiering.lake.CommitRefusedException;
import io.flusstiering.lake.LakeSnapshot;
import io.flusstiering.lake.LakeTable;
import io.flusstiering.paimon.store.LinkingFileIo;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.IntStream;
import org.apache.paimon.manifest.ManifestCommittable;
import org.apache.paimon.options.ExpireConfig;
import org.apache.paimon.schema.SchemaChange;
import org.apache.paimon.table.sink.CommitCallback;
import org.apache.paimon.table.sink.TableCommitImpl;
import org.apache.paimon.utils.FileIOUtils;
import org.junit.jupiter.api.Test;

class CommitTest extends PaimonFixture {

  @Test
  void makesASnapshotWithoutFilesAndNeverExpires() throws IOException {
    createLog("snapshot.num-retained.min=1 snapshot.num-retained.max=1");
    LakeTable before = load();
    assertThat(commit()).isEqualTo(2);
    assertThat(load().history())
        .usingRecursiveFieldByFieldElementComparatorIgnoringFields("timeMillis")
        .containsExactly(
            new LakeSnapshot(2, 1L, USER, true, Map.of("p", "1")),
            new LakeSnapshot(1, null, "creator", true, Map.of()));
    assertThat(before.history()).hasSize(1);
  }

  @Test
  void doesNotTakeARivalsCommitForItsOwn() throws IOException {
    createLog("");
    byte[] result = write(load(), 0, inserts(List.of(row(1, "ours"))));
    List<Long> parents = new ArrayList<>();
    Commit.Fence fence =
        history -> {
          parents.add(history.iterator().next().id());
          if (parents.size() > 1) {
            throw new CommitRefusedException("overtaken");
          }
          rivalAppends();
        };
    assertThatThrownBy(
            () -> load().commit(new Commit(USER, Map.of(), List.of(result), false, fence)))
        .isInstanceOf(CommitRefusedException.class)
        .hasMessage("overtaken");
    assertThat(parents).containsExactly(1L, 2L);
    assertThat(read()).containsExactly(List.of(2, "rival"));
    assertThat(filesOnDisk("data-")).hasSize(2);
    assertThat(filesOnDisk("manifest-list-")).hasSize(4);
    assertThat(filesOnDisk("consumer-")).isEmpty();
  }

  @Test
  void landsOnTopOfARivalIfTheFenceAllows() throws IOException {
    createLog("");
    byte[] result = write(load(), 0, inserts(List.of(row(1, "ours"))));
    Commit.Fence fence =
        history -> {
          if (history.iterator().next().id() == 1) {
            rivalAppends();
          }
        };
    assertThat(load().commit(new Commit(USER, Map.of(), List.of(result), false, fence)))
        .isEqualTo(3);
    assertThat(read()).hasSize(2);
  }

  @Test
  void letsOneOfManyRacersCommitEachStep() throws Exception {
    createLog("commit.min-retry-wait=1ms");
    Callable<Integer> racer =
        () -> (int) IntStream.range(1, 11).filter(this::commitsOnTopOf).count();
    ExecutorService threads = Executors.newFixedThreadPool(3);
    int won = 0;
    try {
      for (Future<Integer> wins : threads.invokeAll(List.of(racer, racer, racer))) {
        won += wins.get();
      }
    } finally {
      threads.shutdown();
    }
    assertThat(won).isEqualTo(10);
    assertThat(read())
        .map(row -> row.get(0))
        .containsExactlyInAnyOrder(1, 2, 3, 4, 5, 6, 7, 8, 9, 10);
    assertThat(filesOnDisk("consumer-")).isEmpty();
  }

  @Test
  void neverReplacesAPublishedFile() throws IOException {
    var path = new org.apache.paimon.fs.Path(temp.resolve("snapshot-1").toString());
    try (LinkingFileIo io = new LinkingFileIo()) {
      assertThat(io.tryToWriteAtomic(path, "first")).isTrue();
      assertThat(io.tryToWriteAtomic(path, "second")).isFalse();
    }
    assertThat(temp.resolve("snapshot-1")).hasContent("first");
    assertThat(temp.toFile().list()).hasSize(1);
  }

  @Test
  void neverCommitsItsCompactionOnTopOfALaterRound() throws Exception {
    create(List.of("id"), List.of(), "deletion-vectors.enabled=true");
    paimon()
        .schemaManager()
        .commitChanges(SchemaChange.setOption("commit.callbacks", LaterRound.class.getName()));
    LaterRound.NEXT.set(this::rivalAppends);
    byte[] result = write(load(), 0, inserts(List.of(row(1, "ours"))));
    assertThat(load().commit(new Commit(USER, Map.of("p", "0"), List.of(result), false, OPEN)))
        .isEqualTo(2);
    assertThat(load().history())
        .usingRecursiveFieldByFieldElementComparatorIgnoringFields("timeMillis")
        .startsWith(new LakeSnapshot(4, 3L, USER, false, Map.of("p", "1")));
    assertThat(read()).hasSize(2);
  }

  @Test
  void keepsItsFilesIfACallbackFails() throws Exception {
    createLog("");
    paimon()
        .schemaManager()
        .commitChanges(SchemaChange.setOption("commit.callbacks", FailingCallback.class.getName()));
    assertThatThrownBy(() -> append(row(1, "a")))
        .isInstanceOf(IOException.class)
        .hasMessageContainingAll("Snapshot 2 of db.t is committed", "metastore is down");
    assertThat(read()).containsExactly(List.of(1, "a"));
    assertThat(load().lastCommitOf(USER)).map(LakeSnapshot::id).contains(2L);
  }

  @Test
  void runsTheCallbackThatWritesIcebergMetadata() throws IOException {
    createLog("metadata.iceberg.storage=table-location");
    append(row(1, "a"));
    assertThat(warehouse.resolve("db.db/t/metadata/v2.metadata.json")).exists();
    assertThat(read()).hasSize(1);
  }

  @Test
  void overwritesEveryPartition() throws IOException {
    create(List.of(), List.of("v"), "");
    append(row(1, "a"), row(2, "b"));
    byte[] result = write(load(), 0, inserts(List.of(row(3, "b"))));
    load().commit(new Commit(USER, Map.of(), List.of(result), true, OPEN));
    assertThat(read()).containsExactly(List.of(3, "b"));
    assertThat(load().commit(new Commit(USER, Map.of(), List.of(), true, OPEN))).isEqualTo(4);
    assertThat(read()).isEmpty();
  }

  @Test
  void remembersTheLastCommitPastExpiry() throws Exception {
    createLog("");
    commit();
    commit();
    LakeSnapshot last = load().history().iterator().next();
    othersCommitAndExpire();
    assertThat(load().history()).map(LakeSnapshot::user).containsExactly("other");
    assertThat(load().lastCommitOf(USER)).contains(last);
    assertThat(load().lastCommitOf("nobody")).isEmpty();
    assertThat(filesOnDisk("v2-")).containsExactlyInAnyOrder("v2-snapshot-1-1", "v2-snapshot-3-3");
    assertThat(load().findAncestry(last)).isEqualTo(Ancestry.CONFIRMED);
  }

  @Test
  void holdsExpiryBackWhileTheLastCommitIsNotCopied() throws Exception {
    createLog("");
    var copies = warehouse.resolve("db.db/t/fluss-tiering");
    FileIOUtils.deleteDirectory(copies.toFile());
    Files.createFile(copies);
    commit();
    othersCommitAndExpire();
    assertThat(load().history()).map(LakeSnapshot::user).containsExactly("other", USER);

    Files.delete(copies);
    commit();
    assertThat(filesOnDisk("consumer-")).isEmpty();
  }

  @Test
  void remembersThatACommitWasRolledBack() throws IOException {
    createLog("");
    commit();
    paimon().rollbackTo(1);
    assertThat(load().findAncestry(load().lastCommitOf(USER).orElseThrow()))
        .isEqualTo(Ancestry.REFUTED);
  }

  @Test
  void refusesATableThatWasDroppedAndMadeAnew() throws IOException {
    createLog("");
    LakeTable first = load();
    byte[] result = write(first, 0, inserts(List.of(row(1, "a"))));
    FileIOUtils.deleteDirectory(warehouse.resolve("db.db/t").toFile());
    createLog("");
    assertThat(load().id()).isNotEqualTo(first.id());
    assertThatThrownBy(() -> first.commit(new Commit(USER, Map.of(), List.of(result), false, OPEN)))
        .isInstanceOf(CommitRefusedException.class);
  }

  private boolean commitsOnTopOf(int parent) {
    Commit.Fence fence =
        history -> {
          if (history.iterator().next().id() != parent) {
            throw new CommitRefusedException("overtaken");
          }
        };
    try {
      byte[] result = write(load(), 0, inserts(List.of(row(parent, "v"))));
      load().commit(new Commit(USER, Map.of(), List.of(result), false, fence));
      return true;
    } catch (CommitRefusedException e) {
      return false;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private void rivalAppends() {
    try {
      append(row(2, "rival"));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private void othersCommitAndExpire() throws Exception {
    try (TableCommitImpl commit = paimon().newCommit("other").ignoreEmptyCommit(false)) {
      commit.commit(1, List.of());
    }
    paimon()
        .newExpireSnapshots()
        .config(ExpireConfig.builder().snapshotRetainMin(1).snapshotRetainMax(1).build())
        .expire();
  }

  /** Runs something once, right after the next snapshot. */
  public static final class LaterRound implements CommitCallback {
    static final AtomicReference<Runnable> NEXT = new AtomicReference<>();

    @Override
    public void call(Context context) {
      NEXT.getAndSet(() -> {}).run();
    }

    @Override
    public void retry(ManifestCommittable committable) {}

    @Override
    public void close() {}
  }

  /** Named in a table option. */
  public static final class FailingCallback implements CommitCallback {
    @Override
    public void call(Context context) {
      throw new IllegalStateException("metastore is down");
    }

    @Override
    public void retry(ManifestCommittable committable) {}

    @Override
    public void close() {}
  }
}
