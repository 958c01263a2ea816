package io.flusstiering.iceberg;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.flusstiering.lake.Bucketing;
import io.flusstiering.lake.CommitRefusedException;
import io.flusstiering.lake.LakeTable;
import io.flusstiering.lake.TableUpkeep;
import io.flusstiering.lake.TableUpkeep.Effort;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.LongStream;
import org.apache.fluss.record.ChangeType;
import org.apache.fluss.row.GenericRow;
import org.apache.fluss.types.DataTypes;
import org.apache.fluss.types.RowType;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.MetadataColumns;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.transforms.Transforms;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class KeyedUpkeepTest {
  private static final int BUCKETS = 2;
  private static final RowType TYPE =
      RowType.builder()
          .field("id", DataTypes.BIGINT().copy(false))
          .field("value", DataTypes.INT())
          .build();

  @TempDir private Path directory;
  private Tiering tiering;
  private final Map<Long, GenericRow> model = new HashMap<>();
  private final Random random = new Random(1);

  @BeforeEach
  void open() throws IOException {
    tiering = new Tiering(directory);
    tiering.bucketing = new Bucketing(List.of("id"), BUCKETS, "iceberg");
  }

  @AfterEach
  void close() throws IOException {
    Interloper.hasActed();
    tiering.close();
  }

  /** One round begins and ends within each compaction, and another spans its commit. */
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "2 | bucket(2, id) | partition",
        "2 |               | file",
        "3 | bucket(2, id) | partition",
        "3 |               | partition"
      })
  void compactionsCommitWhileEveryRoundUpdatesKeys(int version, String partitionBy, String deletes)
      throws IOException {
    create(version, partitionBy, Map.of("write.delete.granularity", deletes));
    commit(upsert(LongStream.range(0, 600)));
    int compactions = 0;
    for (int round = 0; round < 30; round++) {
      List<byte[][]> spanning = new ArrayList<>();
      Interloper.atNextFile(
          () -> {
            commit(changeSome());
            spanning.add(changeSome());
          });
      compactions += compact(Effort.ROUTINE) ? 1 : 0;
      long snapshotId = commit(Interloper.hasActed() ? spanning.get(0) : changeSome());
      upkeep().expire(snapshotId, Instant.EPOCH);
      assertEqualsModel();
    }

    assertThat(compactions).isGreaterThanOrEqualTo(5);
    // By file, each of the six rounds between compactions may add one for every older data file.
    int mostInBucket = deletes.equals("file") ? 22 : 20;
    assertThat(liveFiles()).hasSizeLessThanOrEqualTo(mostInBucket * BUCKETS);
    assertThat(tiering.outside().snapshots()).hasSize(1);
    assertThat(tiering.outside().currentSnapshot().summary())
        .containsEntry("total-equality-deletes", "0");
    assertNothingIsLeftOver();
  }

  /** The merged file has the sequence number of a small one, and must count as older than it. */
  @Test
  void aMergedFileIsNotRewrittenForFewNewRows() throws IOException {
    create(2, "bucket(2, id)", Map.of());
    List<Integer> compactedAfter = new ArrayList<>();
    long next = 0;
    for (int round = 1; round <= 11; round++) {
      long end = next + (round <= 5 ? 400 : 20);
      commit(upsert(LongStream.range(next, end)));
      next = end;
      if (compact(Effort.ROUTINE)) {
        compactedAfter.add(round);
      }
    }

    assertThat(compactedAfter).containsExactly(6, 11);
    assertThat(Outside.tasks(tiering.outside())).hasSize(3 * BUCKETS);
    assertEqualsModel();
  }

  @ParameterizedTest
  @ValueSource(ints = {2, 3})
  void filesThatLoseAllTheirRowsOnEitherSideOfACompactionStayGone(int version) throws IOException {
    create(version, "bucket(2, id)", Map.of());
    for (long from = 0; from < 40; from += 10) {
      commit(upsert(LongStream.range(from, from + 10).filter(id -> id != 25)));
    }
    List<byte[][]> spanning = new ArrayList<>();
    Interloper.atNextFile(
        () -> {
          commit(upsert(LongStream.range(0, 10)));
          spanning.add(upsert(LongStream.range(10, 20)));
        });
    assertThat(compact(Effort.SETTLE)).isTrue();
    commit(spanning.get(0));
    assertEqualsModel();

    // A round outlasts two compactions, and takes the last rows of the file that they made.
    byte[][] everything = upsert(LongStream.range(0, 40).filter(id -> id != 25));
    assertThat(compact(Effort.SETTLE)).isTrue();
    Outside.upsertByEquality(tiering.outside(), record(25, 1));
    model.put(25L, GenericRow.of(25L, 1));
    assertThat(compact(Effort.SETTLE)).isTrue();
    commit(everything);

    assertEqualsModel();
    assertThat(Outside.tasks(tiering.outside())).hasSize(BUCKETS + 1);
  }

  @ParameterizedTest
  @ValueSource(ints = {2, 3})
  void equalityDeletesAreFoldedInAndTheKeyIndexStaysRight(int version) throws IOException {
    create(version, "bucket(2, id)", Map.of());
    commit(upsert(LongStream.range(0, 100)));
    for (int i = 0; i < 12; i++) {
      Outside.upsertByEquality(tiering.outside(), record(i % 8, -i));
      model.put((long) i % 8, GenericRow.of((long) i % 8, -i));
    }
    commit(upsert(LongStream.of(1, 50)));

    assertThat(compact(Effort.ROUTINE)).isTrue();
    assertEqualsModel();
    assertThat(tiering.outside().currentSnapshot().summary())
        .containsEntry("total-equality-deletes", "0");
    assertThat(tiering.outside().currentSnapshot().operation()).isEqualTo("replace");

    commit(upsert(LongStream.range(0, 60)));
    assertEqualsModel();
  }

  @Test
  void rowsKeepTheirLineage() throws IOException {
    create(3, "bucket(2, id)", Map.of());
    commit(upsert(LongStream.range(0, 100)));
    for (int twice = 0; twice < 2; twice++) {
      commit(changeSome());
      commit(changeSome());
      List<Object> before = lineage();

      assertThat(compact(Effort.SETTLE)).isTrue();
      assertThat(Outside.tasks(tiering.outside())).hasSize(BUCKETS);
      assertThat(lineage()).containsExactlyInAnyOrderElementsOf(before);
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"rewrite", "equality delete", "rollback", "second job"})
  void aCompactionGivesWayToAnotherEngine(String what) throws IOException {
    create(2, "bucket(2, id)", Map.of());
    long first = commit(upsert(LongStream.range(0, 100)));
    Map<Long, GenericRow> atFirst = new HashMap<>(model);
    commit(changeSome());
    Interloper.atNextFile(
        () -> {
          switch (what) {
            case "rewrite" -> Outside.compact(tiering.outside());
            case "equality delete" -> {
              Outside.upsertByEquality(tiering.outside(), record(7, -1));
              model.put(7L, GenericRow.of(7L, -1));
            }
            case "rollback" -> {
              tiering.outside().manageSnapshots().rollbackTo(first).commit();
              model.clear();
              model.putAll(atFirst);
            }
            default -> compactInAnotherJob();
          }
        });

    assertThatThrownBy(() -> compact(Effort.SETTLE)).isInstanceOf(CommitRefusedException.class);
    assertEqualsModel();
    assertThat(upkeep().unreferenced(upkeep().stampedFiles().keySet())).isEmpty();
  }

  @Test
  void aRoundThatAnotherJobsCompactionHasOvertakenIsRefused() throws IOException {
    create(2, "bucket(2, id)", Map.of());
    commit(upsert(LongStream.range(0, 50)));
    commit(upsert(LongStream.range(50, 100)));
    Map<Long, GenericRow> before = new HashMap<>(model);
    byte[][] overtaken = changeSome();
    compactInAnotherJob();

    assertThatThrownBy(() -> commit(overtaken)).isInstanceOf(CommitRefusedException.class);
    assertThat(Outside.rows(tiering.outside()))
        .containsExactlyInAnyOrderElementsOf(Outside.plain(TYPE, before.values()));
  }

  private void create(int version, String partitionBy, Map<String, String> more)
      throws IOException {
    Map<String, String> options = new HashMap<>(more);
    options.put("format-version", "" + version);
    options.put("history.expire.max-snapshot-age-ms", "0");
    options.put("write.location-provider.impl", Interloper.class.getName());
    tiering.create(
        TYPE, List.of("id"), partitionBy == null ? List.of() : List.of(partitionBy), options);
  }

  private TableUpkeep upkeep() throws IOException {
    return tiering.load().upkeep().orElseThrow();
  }

  private boolean compact(Effort effort) throws IOException {
    return upkeep().compact(effort, directory.resolve("tmp"));
  }

  private void compactInAnotherJob() throws IOException {
    try (Tiering other = new Tiering(directory)) {
      other.load().upkeep().orElseThrow().compact(Effort.SETTLE, directory.resolve("tmp"));
    }
  }

  private long commit(byte[][] results) throws IOException {
    return Tiering.commit(tiering.load(), results);
  }

  private byte[][] changeSome() throws IOException {
    return write(random.longs(40, 0, 700), 5);
  }

  private byte[][] upsert(LongStream ids) throws IOException {
    return write(ids, Integer.MAX_VALUE);
  }

  private byte[][] write(LongStream ids, int oneDeleteIn) throws IOException {
    List<List<Tiering.Change>> buckets = List.of(new ArrayList<>(), new ArrayList<>());
    ids.forEach(
        id -> {
          GenericRow row = GenericRow.of(id, random.nextInt());
          boolean deletes = random.nextInt(oneDeleteIn) == 0;
          model.compute(id, (key, old) -> deletes ? null : row);
          buckets
              .get(Transforms.<Long>bucket(BUCKETS).bind(Types.LongType.get()).apply(id))
              .add(new Tiering.Change(deletes ? ChangeType.DELETE : ChangeType.UPDATE_AFTER, row));
        });
    LakeTable table = tiering.load().writingFor(Tiering.USER);
    return new byte[][] {
      tiering.write(table, TYPE, 0, buckets.get(0)), tiering.write(table, TYPE, 1, buckets.get(1))
    };
  }

  private Record record(long id, int value) {
    return GenericRecord.create(tiering.outside().schema()).copy("id", id, "value", value);
  }

  private List<Object> lineage() throws IOException {
    Table table = tiering.outside();
    List<Object> rows = new ArrayList<>();
    try (CloseableIterable<Record> read =
        IcebergGenerics.read(table)
            .project(MetadataColumns.schemaWithRowLineage(table.schema()))
            .build()) {
      // The list takes no null, so every row must have its lineage.
      read.forEach(row -> rows.add(List.of(row.get(0), row.get(1), row.get(2), row.get(3))));
    }
    return rows;
  }

  private Set<String> liveFiles() throws IOException {
    Set<String> files = new HashSet<>();
    for (FileScanTask task : Outside.tasks(tiering.outside())) {
      files.add(task.file().location());
      task.deletes().forEach(deletes -> files.add(deletes.location()));
    }
    return files;
  }

  private void assertNothingIsLeftOver() throws IOException {
    compact(Effort.SETTLE);
    upkeep().expire(tiering.outside().currentSnapshot().snapshotId(), Instant.EPOCH);
    assertEqualsModel();
    assertThat(tiering.dataFiles()).hasSize(BUCKETS);
  }

  private void assertEqualsModel() throws IOException {
    List<Object> rows = Outside.rows(tiering.outside());
    assertThat(rows).hasSize(model.size());
    assertThat(new HashSet<>(rows)).isEqualTo(new HashSet<>(Outside.plain(TYPE, model.values())));
  }
}
