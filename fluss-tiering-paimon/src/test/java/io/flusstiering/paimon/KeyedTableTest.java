package io.flusstiering.paimon;

import static org.apache.fluss.record.ChangeType.DELETE;
import static org.apache.fluss.record.ChangeType.INSERT;
import static org.apache.fluss.record.ChangeType.UPDATE_AFTER;
import static org.apache.fluss.record.ChangeType.UPDATE_BEFORE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.flusstiering.lake.Bucketing;
import io.flusstiering.lake.Commit;
import io.flusstiering.lake.CommitRefusedException;
import io.flusstiering.lake.LakeSnapshot;
import io.flusstiering.lake.LakeTable;
import io.flusstiering.paimon.types.PaimonValues;
import io.flusstiering.paimon.write.Results;
import io.flusstiering.testing.RandomData;
import io.flusstiering.testing.Values;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.fluss.record.ChangeType;
import org.apache.fluss.row.BinaryString;
import org.apache.fluss.row.GenericRow;
import org.apache.fluss.row.TimestampNtz;
import org.apache.fluss.types.DataField;
import org.apache.fluss.types.DataType;
import org.apache.fluss.types.DataTypes;
import org.apache.fluss.types.RowType;
import org.apache.paimon.data.InternalRow;
import org.apache.paimon.io.DataFileMeta;
import org.apache.paimon.schema.SchemaChange;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.table.sink.BatchTableCommit;
import org.apache.paimon.table.sink.BatchTableWrite;
import org.apache.paimon.table.sink.FixedBucketRowKeyExtractor;
import org.apache.paimon.table.source.DataSplit;
import org.apache.paimon.table.source.ScanMode;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class KeyedTableTest extends PaimonFixture {
  private static final List<String> ID = List.of("id");
  private static final RowType VALUE_PART_ID =
      RowType.builder()
          .field("v", DataTypes.STRING())
          .field("part", DataTypes.INT().copy(false))
          .field("id", DataTypes.BIGINT().copy(false))
          .build();

  @ParameterizedTest
  @CsvSource({
    "1, 64000000, bucket=1",
    "2, 1, bucket=1",
    "3, 64000000, bucket=2",
    "4, 30000, bucket=2 data-file.thin-mode=true",
    "5, 64000000, bucket=2 file.format=avro",
    "6, 30000, bucket=2 deletion-vectors.enabled=true"
  })
  void followsTheModel(long seed, long budget, String options) throws IOException {
    type = VALUE_PART_ID;
    memory = budget;
    create(List.of("id", "part"), List.of("part"), options + " changelog-producer=input");
    Random random = new Random(seed);
    List<Change> log = randomLog(random);
    Map<List<Object>, List<Object>> model = new HashMap<>();
    LakeTable loadedOnce = load();
    List<Long> snapshots = new ArrayList<>();
    for (int from = 0; from < log.size(); ) {
      List<Change> round = log.subList(from, Math.min(log.size(), from + random.nextInt(200)));
      from += round.size();
      long before = paimon().snapshotManager().latestSnapshotId();
      commit(write(loadedOnce, 0, round));
      snapshots.add(before + 1);
      for (Change change : round) {
        List<Object> row = Values.of(type, change.row());
        if (change.type() != UPDATE_BEFORE) {
          model.compute(row.subList(1, 3), (key, old) -> change.type() == DELETE ? null : row);
        }
      }
      assertThat(read()).containsExactlyInAnyOrderElementsOf(model.values());
    }
    Map<List<Object>, List<Object>> replayed = new HashMap<>();
    int changes = replayChangelog(snapshots, replayed);
    assertThat(replayed).isEqualTo(model);
    if (FACTORY.supportsRecordBatchWrite(loadedOnce)) {
      assertThat(changes).isEqualTo(log.size());
    }
    assertRowsAreInPaimonsBuckets();
  }

  /** Runs of new keys are copied to the changelog, until the last change ends that. */
  @ParameterizedTest
  @CsvSource({
    "64000000, INSERT",
    "30000, INSERT",
    "30000, UPDATE_AFTER",
    "30000, DELETE",
    "64000000, UPDATE_AFTER"
  })
  void theChangelogOfMostlyNewKeysIsWholeAndInOrder(long budget, ChangeType last)
      throws IOException {
    type = VALUE_PART_ID;
    memory = budget;
    create(List.of("id", "part"), List.of(), "bucket=1 changelog-producer=input");
    List<Change> log = new ArrayList<>();
    for (long id = 5_000; id > 0; id--) {
      log.add(new Change(INSERT, GenericRow.of(BinaryString.fromString("old"), 0, id)));
    }
    log.add(
        new Change(
            last, GenericRow.of(BinaryString.fromString("new"), 0, last == INSERT ? 0L : 5_000L)));
    commit(write(load(), 0, log));

    Map<List<Object>, List<Object>> replayed = new HashMap<>();
    long snapshot = paimon().snapshotManager().earliestSnapshotId();
    while (paimon().snapshot(snapshot).totalRecordCount() == 0) {
      snapshot++;
    }
    assertThat(replayChangelog(List.of(snapshot), replayed)).isEqualTo(log.size());
    assertThat(replayed.values()).containsExactlyInAnyOrderElementsOf(read());
    assertThat(read()).hasSize(last == INSERT ? 5_001 : last == DELETE ? 4_999 : 5_000);
  }

  static Stream<DataType> keyTypes() {
    return RandomData.everyType().getChildren().stream().filter(t -> t.getChildren().isEmpty());
  }

  /** Paimon merges files on the trust that they are sorted its way. */
  @ParameterizedTest
  @MethodSource("keyTypes")
  void sortsAndHashesEveryKeyTypeAsPaimonDoes(DataType keyType) throws IOException {
    type = RowType.builder().field("id", keyType.copy(false)).field("v", DataTypes.INT()).build();
    create(ID, List.of(), "bucket=2");
    RandomData data = new RandomData(3);
    List<Object> keys = Stream.generate(() -> data.value(keyType.copy(false))).limit(200).toList();
    Map<Object, List<Object>> model = new HashMap<>();
    for (int round = 0; round < 2; round++) {
      List<GenericRow> rows = new ArrayList<>();
      for (int i = round; i < keys.size(); i += 1 + round) {
        rows.add(GenericRow.of(keys.get(i), 1000 * round + i));
        List<Object> row = Values.of(type, rows.get(rows.size() - 1));
        model.put(row.get(0), row);
      }
      commit(write(load(), 0, inserts(rows)));
    }
    assertThat(read()).containsExactlyInAnyOrderElementsOf(model.values());
    assertRowsAreInPaimonsBuckets();
  }

  @Test
  void keepsEveryTypeAsAValue() throws IOException {
    List<DataField> fields = new ArrayList<>(RandomData.everyType().getFields());
    fields.add(0, new DataField("id", DataTypes.SMALLINT().copy(false)));
    type = new RowType(fields);
    create(ID, List.of(), "");
    List<GenericRow> rows = new RandomData(9).rows(type, 300);
    Map<Object, List<Object>> model = new HashMap<>();
    rows.forEach(row -> model.put(row.getField(0), Values.of(type, row)));
    commit(write(load(), 0, inserts(rows)));
    assertThat(read()).containsExactlyInAnyOrderElementsOf(model.values());
  }

  @Test
  void describesAFileExactly() throws IOException {
    create(ID, List.of(), "");
    commit(
        write(
            load(),
            0,
            List.of(
                new Change(INSERT, row(5, "a")),
                new Change(DELETE, row(9, "b")),
                new Change(INSERT, row(-2, null)),
                new Change(UPDATE_AFTER, row(5, "c")))));
    DataFileMeta file = files().get(0);
    assertThat(file.rowCount()).isEqualTo(3);
    assertThat(file.deleteRowCount()).contains(1L);
    assertThat(List.of(file.minKey(), file.maxKey(), file.keyStats().maxValues()))
        .map(key -> key.getInt(0))
        .containsExactly(-2, 9, 9);
    assertThat(file.valueStats().minValues().getString(1)).hasToString("b");
    assertThat(file.valueStats().nullCounts().getLong(1)).isEqualTo(1);
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "file.format=orc", "sequence.field=v", "merge-engine=partial-update"})
  void ignoresALoneBeforeImage(String options) throws IOException {
    create(ID, List.of(), options);
    append(row(1, "a"));
    Change before = new Change(UPDATE_BEFORE, row(1, "a"));
    commit(write(load(), 0, List.of(before, new Change(UPDATE_AFTER, row(2, "b")), before)));
    assertThat(read()).containsExactly(List.of(1, "a"), List.of(2, "b"));
  }

  @Test
  void mergesKeysThatTheTableRoundsToOne() throws IOException {
    type = RowType.of(DataTypes.TIMESTAMP(3).copy(false), DataTypes.INT());
    create(List.of("f0"), List.of(), "");
    type = RowType.of(DataTypes.TIMESTAMP(6).copy(false), DataTypes.INT());
    append(row(TimestampNtz.fromMillis(1, 9000), 1), row(TimestampNtz.fromMillis(1, 2000), 2));
    assertThat(read()).map(row -> row.get(1)).containsExactly(2);
  }

  @Test
  void takesTurnsWithPaimonsWriterAndCompaction() throws Exception {
    create(ID, List.of(), "");
    append(row(1, "ours"), row(2, "ours"));
    try (BatchTableWrite write = paimon().newBatchWriteBuilder().newWrite();
        BatchTableCommit commit = paimon().newBatchWriteBuilder().newCommit()) {
      var convert = PaimonValues.rows(type, paimon().rowType());
      for (int i = 0; i < 50; i++) {
        write.write(convert.apply(row(2 + i % 2, "theirs")));
      }
      write.compact(org.apache.paimon.data.BinaryRow.EMPTY_ROW, 0, true);
      commit.commit(write.prepareCommit());
    }
    append(row(3, "ours again"));
    assertThat(read())
        .containsExactly(List.of(1, "ours"), List.of(2, "theirs"), List.of(3, "ours again"));
  }

  @Test
  void refusesABucketCountThatChangedWithoutARewrite() throws Exception {
    create(ID, List.of(), "bucket=1");
    append(row(1, "a"));
    paimon().schemaManager().commitChanges(SchemaChange.setOption("bucket", "4"));
    assertThatThrownBy(() -> append(row(1, "b")))
        .isInstanceOf(CommitRefusedException.class)
        .hasMessageContaining("buckets");
  }

  @ParameterizedTest
  @ValueSource(strings = {"deletion-vectors.enabled=true", "merge-engine=first-row"})
  void showsHiddenRowsAlsoThoseOfAnEarlierCommit(String options) throws Exception {
    bucketing = new Bucketing(ID, 2, "paimon");
    create(ID, List.of(), options);
    // As if the job had died between its two snapshots.
    try (BatchTableCommit commit = paimon().newBatchWriteBuilder().newCommit()) {
      commit.commit(
          List.copyOf(Results.read(List.of(write(load(), 1, inserts(List.of(row(1, "a"))))))));
    }
    assertThat(read()).isEmpty();
    assertThat(load().showsAllRows(load().history().iterator().next())).isFalse();

    long id = commit();

    List<LakeSnapshot> history = new ArrayList<>();
    load().history().forEach(history::add);
    assertThat(history.subList(0, 2))
        .usingRecursiveFieldByFieldElementComparatorIgnoringFields("timeMillis")
        .containsExactly(
            new LakeSnapshot(id, id - 1, USER, false, Map.of("p", "1")),
            new LakeSnapshot(id - 1, id - 2, USER, true, Map.of("p", "1")));
    assertThat(load().showsAllRows(history.get(0))).isTrue();
    assertThat(read()).containsExactly(List.of(1, "a"));
    assertThat(commit()).isEqualTo(id + 1);
  }

  @ParameterizedTest
  @ValueSource(strings = {"changelog-producer=input", "deletion-vectors.enabled=true"})
  void overwritesWithRowsAndDeletes(String options) throws IOException {
    create(ID, List.of(), options);
    append(row(1, "old"));
    byte[] result =
        write(
            load(), 0, List.of(new Change(INSERT, row(2, "new")), new Change(DELETE, row(3, "x"))));
    load().commit(new Commit(USER, Map.of(), List.of(result), true, OPEN));
    assertThat(read()).containsExactly(List.of(2, "new"));
  }

  private static List<Change> randomLog(Random random) {
    Map<List<Object>, GenericRow> state = new HashMap<>();
    List<Change> log = new ArrayList<>();
    IntStream.range(0, 300)
        .forEach(
            i -> {
              GenericRow row = row("v" + i, random.nextInt(2), random.nextLong(-20, 20));
              List<Object> key = List.of(row.getField(1), row.getField(2));
              GenericRow old = state.put(key, row);
              if (old == null) {
                log.add(new Change(INSERT, row));
              } else if (random.nextInt(3) == 0) {
                state.remove(key);
                log.add(new Change(DELETE, old));
              } else {
                log.add(new Change(UPDATE_BEFORE, old));
                log.add(new Change(UPDATE_AFTER, row));
              }
            });
    return log;
  }

  private int replayChangelog(List<Long> snapshots, Map<List<Object>, List<Object>> state)
      throws IOException {
    FileStoreTable table = paimon();
    List<InternalRow> seen = new ArrayList<>();
    for (long id : snapshots) {
      table
          .newRead()
          .createReader(
              table.newSnapshotReader().withSnapshot(id).withMode(ScanMode.CHANGELOG).read())
          .forEachRemaining(
              change -> {
                List<Object> row = PaimonRead.values(table.rowType(), change);
                state.compute(
                    row.subList(1, 3), (k, old) -> change.getRowKind().isAdd() ? row : null);
                seen.add(change);
              });
    }
    return seen.size();
  }

  private void assertRowsAreInPaimonsBuckets() throws IOException {
    FileStoreTable table = paimon();
    FixedBucketRowKeyExtractor expected = new FixedBucketRowKeyExtractor(table.schema());
    for (DataSplit split : table.newSnapshotReader().read().dataSplits()) {
      table
          .newRead()
          .createReader(split)
          .forEachRemaining(
              row -> {
                expected.setRecord(row);
                assertThat(split.bucket()).isEqualTo(expected.bucket());
                assertThat(split.partition()).isEqualTo(expected.partition());
              });
    }
  }
}
