package io.flusstiering.paimon;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.flusstiering.lake.Commit;
import io.flusstiering.lake.CommitRefusedException;
import io.flusstiering.lake.TableUpkeep;
import io.flusstiering.lake.TableUpkeep.Effort;
import io.flusstiering.paimon.store.LinkingFileIo;
import io.flusstiering.testing.RandomData;
import io.flusstiering.testing.Values;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.apache.fluss.record.ChangeType;
import org.apache.fluss.row.GenericRow;
import org.apache.paimon.consumer.Consumer;
import org.apache.paimon.data.BinaryRow;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.table.FileStoreTableFactory;
import org.apache.paimon.table.sink.BatchTableCommit;
import org.apache.paimon.table.sink.BatchTableWrite;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class UpkeepTest extends PaimonFixture {
  private static final String SHORT_RETENTION =
      "snapshot.num-retained.min=1 snapshot.num-retained.max=1";

  private final Map<Integer, List<Object>> model = new TreeMap<>();
  private final Random random = new Random(1);

  @ParameterizedTest
  @ValueSource(strings = {"", "bucket=1 bucket-key=c_int"})
  void everyValueAndTheOrderOfALogSurvive(String options) throws IOException {
    type = RandomData.everyType();
    createLog(options);
    RandomData data = new RandomData(3);
    List<List<Object>> expected = new ArrayList<>();
    for (int round = 1; round <= 13; round++) {
      List<GenericRow> rows = data.rows(type, 50);
      rows.forEach(row -> expected.add(Values.of(type, row)));
      append(rows.toArray(GenericRow[]::new));
      assertThat(compact(Effort.ROUTINE)).isEqualTo(round % 6 == 0);
    }

    assertThat(files()).hasSize(2);
    assertThat(read()).isEqualTo(expected);
  }

  @ParameterizedTest
  @ValueSource(strings = {"input", "lookup", "full-compaction"})
  void aKeyedTableFollowsItsModelThoughCompactionsOvertakeRounds(String changelog)
      throws IOException {
    create(List.of("id"), List.of(), "changelog-producer=" + changelog);
    for (int round = 0; round < 12; round++) {
      byte[] overtaken = changeSome();
      compact(Effort.ROUTINE);
      commit(overtaken);
      assertEqualsModel();
      assertThat(files()).hasSizeLessThanOrEqualTo(6);
    }

    assertThat(compact(Effort.SETTLE)).isTrue();
    assertThat(compact(Effort.SETTLE)).isFalse();
    assertThat(files()).hasSize(1);
    assertEqualsModel();
    assertThat(filesOnDisk("changelog-")).isNotEmpty();
    assertThat(upkeep().unreferenced(upkeep().stampedFiles().keySet())).isEmpty();
  }

  @Test
  void aDedicatedCompactionJobMayRunAtTheSameTime() throws IOException {
    create(List.of("id"), List.of(), "");
    for (int round = 0; round < 8; round++) {
      commit(changeSome());
      commit(changeSome());
      CompletableFuture<Boolean> theirs = CompletableFuture.supplyAsync(this::compactAsPaimonDoes);
      boolean ours;
      try {
        ours = compact(Effort.SETTLE);
      } catch (CommitRefusedException lost) {
        ours = false;
      }

      assertThat(theirs.join() || ours).isTrue();
      assertThat(files()).hasSize(1);
      assertEqualsModel();
    }
  }

  @Test
  void aCommitThatCompactsSpillsIntoTheJobsTemporaryDirectory() throws IOException {
    create(List.of("id"), List.of(), "deletion-vectors.enabled=true");
    commit(changeSome());
    Path file = Files.createFile(warehouse.resolve("file"));
    assertThatThrownBy(() -> commitSpillingInto(file)).isInstanceOf(IOException.class);

    commitSpillingInto(temp);
    assertThat(temp).isEmptyDirectory();
    assertEqualsModel();
  }

  @Test
  void temporaryDiskUseIsFlatOver200Rounds() throws IOException {
    create(List.of("id"), List.of(), "changelog-producer=lookup " + SHORT_RETENTION);
    // The directory is really used: nothing can be made inside of a file.
    Path file = Files.createFile(warehouse.resolve("file"));
    commit(changeSome());
    compact(Effort.ROUTINE);
    commit(changeSome());
    assertThatThrownBy(() -> upkeep().compact(Effort.ROUTINE, file))
        .isInstanceOf(IOException.class);
    for (int round = 0; round < 200; round++) {
      long snapshotId = commit(changeSome());
      if (round % 4 == 0) {
        assertThat(compact(Effort.ROUTINE)).isTrue();
        upkeep().expire(snapshotId, Instant.EPOCH);
      }
      try (Stream<Path> left = Files.list(temp)) {
        assertThat(left).isEmpty();
      }
    }
    assertEqualsModel();
  }

  @Test
  void expirySparesTagsConsumersAndWhatItIsToldToKeep() throws IOException {
    createLog(SHORT_RETENTION);
    append(row(1, "a"));
    paimon().createTag("t", append(row(2, "b")));
    long unread = append(row(3, "c"));
    paimon().consumerManager().resetConsumer("reader", new Consumer(unread));
    compact(Effort.SETTLE);
    long kept = append(row(4, "d"));
    append(row(5, "e"));

    assertThat(upkeep().expire(kept, Instant.EPOCH)).isEqualTo(3);
    assertThat(paimon().snapshotManager().earliestSnapshotId()).isEqualTo(unread);
    paimon().consumerManager().deleteConsumer("reader");
    assertThat(upkeep().expire(kept, Instant.EPOCH)).isEqualTo(2);
    assertThat(paimon().snapshotManager().earliestSnapshotId()).isEqualTo(kept);

    assertThat(read()).hasSize(5);
    assertThat(PaimonRead.rows(paimon().copy(Map.of("scan.tag-name", "t")).newReadBuilder()))
        .hasSize(2);
    // Only the third file has gone: the tag holds the first two.
    assertThat(filesOnDisk("data-")).hasSize(5);
  }

  @Test
  void partitionsExpireOnceInEachCheckInterval() throws IOException {
    create(
        List.of(),
        List.of("v"),
        "partition.expiration-time=7d partition.expiration-check-interval=100000d"
            + " partition.timestamp-formatter=yyyy-MM-dd");
    long snapshotId = append(row(1, "2001-01-01"), row(2, "2999-01-01"));

    upkeep().expire(snapshotId, Instant.now());
    assertThat(read()).hasSize(2);
    upkeep().expire(snapshotId, Instant.parse("1000-01-01T00:00:00Z"));
    assertThat(read()).containsExactly(List.of(2, "2999-01-01"));
    assertThat(paimon().latestSnapshot().orElseThrow().commitUser()).isEqualTo(TableUpkeep.USER);
  }

  @Test
  void aTagABranchAndALastingChangelogCountAsReferences() throws IOException {
    create(
        List.of("id"),
        List.of(),
        "changelog-producer=input changelog.num-retained.min=100 changelog.num-retained.max=100 "
            + SHORT_RETENTION);
    paimon().createTag("branched", commit(changeSome()));
    paimon().createBranch("b", "branched");
    paimon().createTag("t", commit(changeSome()));
    commit(changeSome());
    compact(Effort.SETTLE);
    upkeep().expire(commit(changeSome()), Instant.EPOCH);
    assertThat(paimon().snapshotManager().snapshotCount()).isOne();

    assertThat(upkeep().stampedFiles()).hasSize(4 + 4);
    assertThat(upkeep().unreferenced(upkeep().stampedFiles().keySet())).isEmpty();
  }

  @Test
  void aSnapshotFileThatExpiryFailedToDeleteDoesNotStopCleanup() throws IOException {
    create(List.of("id"), List.of(), SHORT_RETENTION);
    var expired = paimon().snapshotManager().snapshotPath(commit(changeSome()));
    String json = paimon().fileIO().readFileUtf8(expired);
    commit(changeSome());
    upkeep().expire(commit(changeSome()), Instant.EPOCH);
    paimon().fileIO().writeFile(expired, json, false);
    changeSome();

    assertThat(upkeep().unreferenced(upkeep().stampedFiles().keySet())).hasSize(1);
    assertThat(paimon().fileIO().exists(expired)).isFalse();
  }

  @Test
  void aWriteOnlyTableIsLeftToItsOwnJobs() throws IOException {
    createLog("write-only=true");
    assertThat(upkeep().defaults()).isEqualTo(new TableUpkeep.Policy(false, false));
  }

  /** Returns false if it met a conflict. Its commit links, as a rename could replace ours. */
  @SuppressWarnings("try") // Paimon declares close() to throw Exception.
  private boolean compactAsPaimonDoes() {
    FileStoreTable table = FileStoreTableFactory.create(new LinkingFileIo(), paimon().location());
    try (BatchTableWrite write = table.newBatchWriteBuilder().newWrite();
        BatchTableCommit commit = table.newBatchWriteBuilder().newCommit()) {
      write.compact(BinaryRow.EMPTY_ROW, 0, true);
      commit.commit(write.prepareCommit());
      return true;
    } catch (Exception e) {
      assertThat(e).hasStackTraceContaining("conflict");
      return false;
    }
  }

  private byte[] changeSome() throws IOException {
    List<Change> changes = new ArrayList<>();
    for (int i = 0; i < 20; i++) {
      int id = random.nextInt(100);
      String value = "v" + random.nextInt();
      boolean deletes = random.nextInt(5) == 0;
      model.compute(id, (key, old) -> deletes ? null : List.of(id, value));
      changes.add(
          new Change(deletes ? ChangeType.DELETE : ChangeType.UPDATE_AFTER, row(id, value)));
    }
    return write(load().writingFor(USER), 0, changes);
  }

  private void commitSpillingInto(Path directory) throws IOException {
    load()
        .commit(
            new Commit(
                USER,
                files -> Map.of(),
                List.of(changeSome()),
                false,
                null,
                OPEN,
                () -> {},
                directory));
  }

  private TableUpkeep upkeep() throws IOException {
    return load().upkeep().orElseThrow();
  }

  private boolean compact(Effort effort) throws IOException {
    return upkeep().compact(effort, temp);
  }

  private void assertEqualsModel() throws IOException {
    assertThat(read()).containsExactlyInAnyOrderElementsOf(model.values());
  }
}
