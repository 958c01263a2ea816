package io.flusstiering.e2e.merge;

import static io.flusstiering.e2e.merge.Change.Missing.ABSENT;
import static io.flusstiering.e2e.merge.Change.delete;
import static io.flusstiering.e2e.merge.Change.upsert;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.flusstiering.e2e.harness.IcebergDirectory;
import io.flusstiering.e2e.harness.PaimonDirectory;
import io.flusstiering.e2e.harness.Tampering;
import io.flusstiering.e2e.harness.TestLake;
import io.flusstiering.e2e.harness.TestTable;
import io.flusstiering.lake.LakeException;
import io.flusstiering.lake.LakeTable;
import io.flusstiering.playground.Await;
import io.flusstiering.testing.RandomData;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.apache.fluss.row.TimestampNtz;
import org.apache.fluss.types.DataField;
import org.apache.fluss.types.DataType;
import org.apache.fluss.types.DataTypes;
import org.apache.fluss.types.RowType;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

/** What a merged table does beyond the rules. */
@ParameterizedClass
@EnumSource
class MergedTableTest {
  private static final String ORDERED = MergeTarget.rules("KEEP_VALUES", true);
  private static final RowType COLUMNS =
      RowType.builder()
          .field("id", DataTypes.BIGINT())
          .field("name", DataTypes.STRING())
          .field("ts", DataTypes.INT())
          .build();

  @Parameter TestLake lake;
  private MergeTarget target;

  @AfterEach
  void close() throws IOException {
    target.close();
  }

  @Test
  void everyTypeIsKeptThroughAMerge() throws IOException {
    List<DataField> fields = new ArrayList<>(COLUMNS.getFields());
    fields.addAll(RandomData.everyType().getFields());
    RowType columns = new RowType(fields);
    List<String> untouched = RandomData.everyType().getFieldNames();
    target = new MergeTarget(lake, columns, "");
    MergingJob job = target.job("job");
    RowType stored = job.load().columns();
    RandomData data = new RandomData(1);
    List<Change> whole = new ArrayList<>();
    for (long id = 0; id < 200; id++) {
      Object[] values = stored.getChildren().stream().map(data::value).toArray();
      values[0] = id;
      whole.add(upsert(values));
    }
    LakeTable unmerged = job.loadUnmerged();
    job.commit(unmerged, job.stage(unmerged, whole), false);
    List<List<Object>> expected = target.read(untouched);

    job.commit(names(0, 200, "through the lake's reader"));
    TestTable.assertSameRows(target.read(untouched), expected);

    job.commit(whole);
    job.commit(names(0, 200, "through a staged file"));
    TestTable.assertSameRows(target.read(untouched), expected);
    assertThat(target.read(List.of("name"))).containsOnly(List.of("through a staged file"));
  }

  @Test
  void keysAndTimesOfEveryPlainTypeAreFoundAgainAfterARestart() throws IOException {
    List<DataType> types =
        List.of(
            DataTypes.STRING(),
            DataTypes.INT(),
            DataTypes.DATE(),
            DataTypes.DECIMAL(25, 2),
            DataTypes.TIMESTAMP(6),
            DataTypes.BYTES());
    for (DataType type : types) {
      RowType columns =
          RowType.builder()
              .field("id", type)
              .field("name", DataTypes.STRING())
              .field("ts", DataTypes.TIMESTAMP(6))
              .build();
      target = new MergeTarget(lake, columns, ORDERED);
      RandomData data = new RandomData(2);
      List<Object> keys =
          IntStream.range(0, 30).mapToObj(i -> data.value(type.copy(false))).toList();
      TimestampNtz time = TimestampNtz.fromMillis(-1, 1_000);
      target.job("job").commit(keys.stream().map(key -> upsert(key, "first", time)).toList());
      MergingJob restarted = target.job("job");
      for (List<Object> some : List.of(keys.subList(0, 2), keys)) {
        restarted.commit(
            some.stream().map(key -> upsert(key, "late", TimestampNtz.fromMillis(-1))).toList());
      }

      assertThat(target.read(List.of("name"))).as(type.toString()).containsOnly(List.of("first"));
      target.close();
    }
  }

  @Test
  void aRunningJobMergesWithoutReadingTheTable() throws IOException {
    target = new MergeTarget(lake, COLUMNS, ORDERED);
    MergingJob one = target.job("one");
    MergingJob other = target.job("other");
    one.commit(LongStream.range(0, 100).mapToObj(id -> upsert(id, "first", 1)).toList());
    List<Path> bulk = lake.dataFiles(target.directory());
    other.commit(upsert(0L, ABSENT, 2), upsert(99L, ABSENT, 2));
    // An empty commit must not hide the other job.
    one.commit();

    List<byte[]> contents = new ArrayList<>();
    for (Path file : bulk) {
      contents.add(Files.readAllBytes(file));
      Files.delete(file);
    }
    one.commit(upsert(50L, "second", 3));
    other.commit(upsert(50L, ABSENT, 4), upsert(51L, ABSENT, 4));
    for (Path file : bulk) {
      Files.write(file, contents.remove(0));
    }

    assertThat(rows()).hasSize(100).contains(row(50L, "second", 4), row(51L, "first", 4));
  }

  @Test
  void aJournalIsWrittenOnlyForAJobThatKeepsACopy() throws IOException {
    target = new MergeTarget(lake, COLUMNS, "");
    target.job("first").commit(upsert(1L, "a", 1));
    MergingJob whole = target.job("second");
    whole.commit(upsert(1L, "b", 2));
    target.job("partial").commit(names(1, 2, "c"));
    assertThat(target.ownFiles("journal")).isEmpty();

    whole.commit(upsert(2L, "d", 3));
    assertThat(target.ownFiles("journal")).hasSize(1);
  }

  @Test
  void jobsThatRaceGiveWholeRows() throws Exception {
    target = new MergeTarget(lake, COLUMNS, "");
    List<Callable<Void>> jobs = new ArrayList<>();
    for (String column : List.of("name", "ts")) {
      MergingJob job = target.job(column);
      jobs.add(
          () -> {
            for (int round = 0; round < 8; round++) {
              Object name = column.equals("name") ? "n" + round : ABSENT;
              Object ts = column.equals("ts") ? round : ABSENT;
              job.commit(upsert(-1L, name, ts), upsert((long) round, name, ts));
            }
            return null;
          });
    }
    ExecutorService threads = Executors.newCachedThreadPool();
    List<Future<Void>> ends = threads.invokeAll(jobs);
    threads.shutdown();
    for (Future<Void> end : ends) {
      end.get();
    }

    List<List<Object>> expected = new ArrayList<>(List.of(row(-1L, "n7", 7)));
    IntStream.range(0, 8).forEach(i -> expected.add(row((long) i, "n" + i, i)));
    TestTable.assertSameRows(rows(), expected);
    assertThat(lake.unreferencedFiles(target.directory())).isEmpty();
    assertThat(target.ownFiles("turns")).isEmpty();
  }

  @Test
  void aDeleteHoldsOnlyForItsRetention() throws IOException {
    target = new MergeTarget(lake, COLUMNS, ORDERED + " fluss-tiering.delete.retention=50ms");
    MergingJob job = target.job("job");
    job.commit(delete(1L, null, 5), upsert(1L, "within", 4));
    long expiry = System.currentTimeMillis() + 50;
    assertThat(rows()).isEmpty();

    Await.until(() -> System.currentTimeMillis() > expiry, TestTable.PATIENCE, () -> "the clock");
    job.commit(upsert(1L, "after", 4));

    assertThat(rows()).containsExactly(row(1L, "after", 4));
  }

  @Test
  void aDeleteOutlivesItsSnapshotAndTheSweepOfOldNotes() throws Exception {
    target = new MergeTarget(lake, COLUMNS, ORDERED + MergeTarget.SHORT_RETENTION);
    MergingJob job = target.job("job");
    for (long id = 0; id < 4; id++) {
      job.commit(upsert(10 + id, "kept", 1), delete(id, null, 5));
    }
    Tampering.rewrite(lake, target.directory(), id -> List.of("rewritten"));
    job.expire();
    assertThat(lake.snapshots(target.directory())).hasSize(1);
    for (Path notes : target.ownFiles("notes")) {
      Files.setLastModifiedTime(notes, FileTime.fromMillis(0));
    }

    target.job("another").commit();
    assertThat(target.ownFiles("notes")).hasSizeBetween(1, 2);
    target
        .job("third")
        .commit(LongStream.range(0, 4).mapToObj(id -> upsert(id, "late", 4)).toList());

    assertThat(target.read(List.of("name"))).hasSize(4).containsOnly(List.of("rewritten"));
  }

  @Test
  void whatAnotherEngineWritesIsMergedWith() throws Exception {
    target = new MergeTarget(lake, COLUMNS, ORDERED);
    MergingJob job = target.job("job");
    job.commit(upsert(1L, "ours", 1), upsert(2L, "ours", 1));

    Tampering.rewrite(lake, target.directory(), id -> id == 1 ? List.of("theirs") : List.of());
    job.commit(upsert(1L, ABSENT, 2), upsert(2L, ABSENT, 2));

    assertThat(rows()).containsExactlyInAnyOrder(row(1L, "theirs", 2), row(2L, null, 2));
  }

  @Test
  void aRollbackTakesRowsAndDeletesBack() throws IOException {
    target = new MergeTarget(lake, COLUMNS, ORDERED);
    MergingJob job = target.job("job");
    long kept = job.commit(upsert(1L, "kept", 1), delete(2L, null, 5));
    job.commit(upsert(1L, "undone", 9), delete(3L, null, 5));

    if (lake == TestLake.PAIMON) {
      PaimonDirectory.open(target.directory()).rollbackTo(kept);
    } else {
      IcebergDirectory.open(target.directory()).manageSnapshots().rollbackTo(kept).commit();
    }
    job.commit(upsert(1L, ABSENT, 2), upsert(2L, "late", 2), upsert(3L, "late", 2));

    assertThat(rows()).containsExactlyInAnyOrder(row(1L, "kept", 2), row(3L, "late", 2));
  }

  @Test
  void anOverwriteForgetsRowsAndDeletes() throws IOException {
    target = new MergeTarget(lake, COLUMNS, ORDERED);
    MergingJob job = target.job("job");
    job.commit(upsert(1L, "old", 9), delete(2L, null, 9), upsert(3L, "old", 9));

    LakeTable table = job.load();
    job.commit(table, job.stage(table, List.of(upsert(1L, ABSENT, 2), upsert(1L, "a", 1))), true);
    job.commit(upsert(2L, "new", 1));

    assertThat(rows()).containsExactlyInAnyOrder(row(1L, "a", 2), row(2L, "new", 1));
  }

  @Test
  void theStagedFilesOfADeadRoundGoButNotThoseThatMayYetLand() throws IOException {
    target = new MergeTarget(lake, COLUMNS, "");
    MergingJob job = target.job("job");
    job.stage(job.load().writingFor("job"), names(0, 1, "killed"));
    MergingJob other = target.job("other");
    List<byte[]> waiting = other.stage(other.load().writingFor("other"), names(1, 2, "round"));
    waiting.addAll(other.stage(other.load(), names(2, 3, "checkpoint")));

    job.commit();

    assertThat(target.ownFiles("staged")).hasSize(2);
    other.commit(other.load(), waiting, false);
    assertThat(rows())
        .containsExactlyInAnyOrder(row(1L, "round", null), row(2L, "checkpoint", null));
  }

  @Test
  void aDeleteColumnMarksDeletesOfWholeRowsToo() throws IOException {
    target =
        new MergeTarget(
            lake, COLUMNS, "fluss-tiering.delete.column=NAME fluss-tiering.delete.values=d,D");
    MergingJob job = target.job("job");
    job.commit(upsert(1L, "c", 1), upsert(2L, "c", 1), upsert(3L, "c", 1), upsert(3L, "d", 0));
    job.commit(upsert(1L, "D", 1), upsert(2L, null, 2), upsert(4L, "d", 1));

    assertThat(rows()).containsExactly(row(2L, null, 2));
  }

  @Test
  void aNullKeyIsRefusedAndLeavesNoFile() throws IOException {
    target = new MergeTarget(lake, COLUMNS, "");

    assertThatThrownBy(() -> target.job("job").commit(upsert(null, "a", 1)))
        .isInstanceOf(LakeException.class)
        .hasMessageContaining("null in the key column 'id'");
    assertThat(target.ownFiles("staged")).isEmpty();
  }

  @Test
  void aDamagedStagedFileIsNotCommitted() throws IOException {
    target = new MergeTarget(lake, COLUMNS, "");
    MergingJob job = target.job("job");
    LakeTable table = job.load();
    List<byte[]> staged = job.stage(table, Collections.nCopies(100, upsert(1L, "a", 1)));
    Path file = target.ownFiles("staged").get(0);
    byte[] bytes = Files.readAllBytes(file);
    Files.write(file, Arrays.copyOf(bytes, bytes.length - 1));

    assertThatThrownBy(() -> job.commit(table, staged, false)).isInstanceOf(IOException.class);
    assertThat(rows()).isEmpty();
    assertThat(lake.unreferencedFiles(target.directory())).isEmpty();
  }

  private static List<Change> names(long from, long to, String name) {
    return LongStream.range(from, to).mapToObj(id -> upsert(id, name)).toList();
  }

  private List<List<Object>> rows() {
    return target.read(COLUMNS.getFieldNames());
  }

  private static List<Object> row(Object... values) {
    return Arrays.asList(values);
  }
}
