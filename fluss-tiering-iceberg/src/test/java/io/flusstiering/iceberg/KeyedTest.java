package io.flusstiering.iceberg;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.flusstiering.iceberg.Tiering.Change;
import io.flusstiering.lake.Bucketing;
import io.flusstiering.lake.Commit;
import io.flusstiering.lake.CommitRefusedException;
import io.flusstiering.lake.LakeTable;
import io.flusstiering.testing.RandomData;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.fluss.record.ChangeType;
import org.apache.fluss.row.BinaryString;
import org.apache.fluss.row.GenericRow;
import org.apache.fluss.types.DataField;
import org.apache.fluss.types.DataTypes;
import org.apache.fluss.types.RowType;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.transforms.Transforms;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class KeyedTest {
  private static final int BUCKETS = 2;
  private static final RowType TYPE =
      RowType.builder()
          .field("id", DataTypes.BIGINT().copy(false))
          .field("value", DataTypes.INT())
          .build();

  @TempDir private Path directory;
  private Tiering tiering;
  private final Map<Long, GenericRow> model = new HashMap<>();

  @BeforeEach
  void open() throws IOException {
    tiering = new Tiering(directory);
    tiering.bucketing = new Bucketing(List.of("id"), BUCKETS, "iceberg");
  }

  @AfterEach
  void close() throws IOException {
    tiering.close();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "2 | bucket(2, id) | parquet",
        "3 | bucket(2, id) | parquet",
        "3 | bucket(3, id) | avro",
        "3 |               | parquet",
        "2 | truncate(2, value) | parquet"
      })
  void tableFollowsTheModel(int version, String partitionBy, String format) throws IOException {
    create(version, partitionBy, format);
    Random random = new Random(version);
    boolean keysStayPut = partitionBy == null || !partitionBy.contains("value");
    for (int round = 0; round < 13; round++) {
      tiering.memory = round == 2 || round == 10 ? 1 : 16 << 20;
      switch (round) {
        case 2, 9 -> tiering.load().discard(List.of(write(tiering, random, new HashMap<>(model))));
        case 3, 8, 11 -> Outside.compact(tiering.outside());
        case 5, 6 -> {
          for (long id = 0; keysStayPut && id < 3; id++) {
            Outside.upsertByEquality(
                tiering.outside(),
                GenericRecord.create(tiering.outside().schema()).copy("id", id, "value", -1));
            model.put(id, GenericRow.of(id, -1));
          }
        }
        case 7 -> {
          try (Tiering other = new Tiering(directory)) {
            other.bucketing = tiering.bucketing;
            Tiering.commit(other.load(), write(other, random, model));
          }
        }
        case 12 -> {
          long before = tiering.outside().currentSnapshot().snapshotId();
          Tiering.commit(tiering.load(), write(tiering, random, new HashMap<>(model)));
          Tiering.commit(tiering.load(), write(tiering, random, new HashMap<>(model)));
          tiering.outside().manageSnapshots().rollbackTo(before).commit();
        }
        default -> {}
      }
      Tiering.commit(tiering.load(), write(tiering, random, model));
      assertEqualsModel();
      if (round < 5) {
        assertThat(tiering.outside().currentSnapshot().summary())
            .containsEntry("total-equality-deletes", "0");
      }
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {2, 3})
  void aFileLeavesTheTableWithItsLastRow(int version) throws IOException {
    create(version, null, "parquet");
    Tiering.commit(tiering.load(), upsert(1, 2, 3));
    Tiering.commit(tiering.load(), upsert(1));
    tiering.load().discard(List.of(upsert(2, 3)));
    Tiering.commit(tiering.load(), upsert(2));
    assertThat(tiering.outside().currentSnapshot().summary())
        .containsEntry("total-data-files", "3");

    Tiering.commit(tiering.load(), upsert(3));

    assertThat(tiering.outside().currentSnapshot().summary())
        .containsEntry("total-data-files", "3")
        .containsEntry("total-records", "3");
    assertEqualsModel();

    LakeTable table = tiering.load();
    byte[] overtaken = upsert(1);
    Outside.compact(tiering.outside());
    assertThatThrownBy(() -> Tiering.commit(table, overtaken))
        .isInstanceOf(CommitRefusedException.class);
    assertEqualsModel();
  }

  private byte[] upsert(long... ids) throws IOException {
    List<Change> log = new ArrayList<>();
    for (long id : ids) {
      model.put(id, GenericRow.of(id, 0));
      log.add(new Change(ChangeType.UPDATE_AFTER, model.get(id)));
    }
    return tiering.write(tiering.load(), TYPE, 0, log);
  }

  @ParameterizedTest
  @ValueSource(ints = {2, 3})
  void compactionDuringARoundRefusesIt(int version) throws IOException {
    create(version, null, "avro");
    Random random = new Random(1);
    Tiering.commit(tiering.load(), write(tiering, random, model));
    LakeTable table = tiering.load();
    byte[][] results = write(tiering, random, new HashMap<>(model));
    Outside.compact(tiering.outside());

    assertThatThrownBy(() -> Tiering.commit(table, results))
        .isInstanceOf(CommitRefusedException.class);
    Tiering.commit(tiering.load(), write(tiering, random, model));
    assertEqualsModel();
  }

  @Test
  void anotherUsersVectorRefusesTheRound() throws IOException {
    create(3, null, "parquet");
    Random random = new Random(1);
    Tiering.commit(tiering.load(), write(tiering, random, model));
    byte[][] late = write(tiering, random, new HashMap<>(model));
    tiering
        .load()
        .commit(
            new Commit("other", Map.of(), List.of(write(tiering, random, model)), false, h -> {}));

    assertThatThrownBy(() -> Tiering.commit(tiering.load(), late))
        .isInstanceOf(CommitRefusedException.class);
    assertEqualsModel();
  }

  @ParameterizedTest
  @ValueSource(ints = {2, 3})
  void overwriteLeavesOnlyItsRows(int version) throws IOException {
    create(version, "bucket(2, id)", "parquet");
    tiering.memory = 1;
    Random random = new Random(1);
    Tiering.commit(tiering.load(), write(tiering, random, model));
    model.clear();
    tiering
        .load()
        .commit(
            new Commit(
                Tiering.USER, Map.of(), List.of(write(tiering, random, model)), true, h -> {}));
    assertEqualsModel();

    Tiering.commit(tiering.load(), write(tiering, random, model));
    assertEqualsModel();
  }

  @Test
  void aWarmIndexReadsNoDataFile() throws IOException {
    create(3, "bucket(2, id)", "parquet");
    Random random = new Random(1);
    for (int round = 0; round < 3; round++) {
      Tiering.commit(tiering.load(), write(tiering, random, model));
    }
    List<Path> hidden =
        tiering.dataFiles().stream().filter(f -> f.toString().endsWith("parquet")).toList();
    for (Path file : hidden) {
      Files.move(file, Path.of(file + ".hidden"));
    }
    Tiering.commit(tiering.load(), write(tiering, random, model));
    for (Path file : hidden) {
      Files.move(Path.of(file + ".hidden"), file);
    }
    assertEqualsModel();
  }

  @Test
  void keysOfEveryTypeAreFoundAgainInTheTable() throws IOException {
    RowType type =
        new RowType(
            RandomData.everyType().getFields().stream()
                .filter(
                    f ->
                        f.getType().getChildren().isEmpty()
                            && !f.getName().matches("c_float|c_double"))
                .map(f -> new DataField(f.getName(), f.getType().copy(false)))
                .toList());
    List<GenericRow> rows = new RandomData(3).rows(type, 100);
    LakeTable table = tiering.create(type, type.getFieldNames(), List.of(), Map.of());
    Tiering.commit(table, tiering.insert(table, type, rows));
    try (Tiering restarted = new Tiering(directory)) {
      table = restarted.load();
      Tiering.commit(table, restarted.insert(table, type, rows));
    }

    assertThat(Outside.rows(tiering.outside())).isEqualTo(Outside.plain(type, rows));
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "day;__bucket", "day;bucket(2, id)"})
  void flussPartitionsKeepTheirOwnKeys(String partitionBy) throws IOException {
    RowType type =
        RowType.builder()
            .field("id", DataTypes.BIGINT())
            .field("day", DataTypes.STRING())
            .field("value", DataTypes.INT())
            .field("__bucket", DataTypes.INT())
            .build();
    tiering.constants = List.of("day");
    tiering.create(
        type,
        List.of("id", "day"),
        partitionBy.isEmpty() ? List.of() : List.of(partitionBy.split(";")),
        Map.of());
    Function<Long, Integer> bucketOf = Transforms.<Long>bucket(BUCKETS).bind(Types.LongType.get());
    for (int round = 0; round < 3; round++) {
      LakeTable table = tiering.load();
      List<GenericRow> rows = new ArrayList<>();
      List<byte[]> results = new ArrayList<>();
      for (String day : List.of("mon", "tue")) {
        List<List<Change>> logs = List.of(new ArrayList<>(), new ArrayList<>());
        for (long id = 0; id < 20; id++) {
          GenericRow row =
              GenericRow.of(id, BinaryString.fromString(day), round, bucketOf.apply(id));
          logs.get(bucketOf.apply(id)).add(new Change(ChangeType.UPDATE_AFTER, row));
          rows.add(row);
        }
        results.add(tiering.write(table, type, 0, logs.get(0)));
        results.add(tiering.write(table, type, 1, logs.get(1)));
      }
      Tiering.commit(table, results.toArray(byte[][]::new));
      assertThat(Outside.rows(tiering.outside()))
          .containsExactlyInAnyOrderElementsOf(Outside.plain(type, rows));
      if (round == 1) {
        Outside.compact(tiering.outside());
      }
    }
  }

  private void create(int version, String partitionBy, String format) throws IOException {
    tiering.create(
        TYPE,
        List.of("id"),
        Stream.ofNullable(partitionBy).toList(),
        Map.of("format-version", "" + version, "write.format.default", format));
  }

  /** Writes random changes of each bucket, and applies them to the state. */
  private static byte[][] write(Tiering through, Random random, Map<Long, GenericRow> state)
      throws IOException {
    Function<Long, Integer> bucketOf = Transforms.<Long>bucket(BUCKETS).bind(Types.LongType.get());
    List<List<Change>> logs = List.of(new ArrayList<>(), new ArrayList<>());
    for (int i = 0; i < 300; i++) {
      long id = random.nextInt(400);
      List<Change> log = logs.get(bucketOf.apply(id));
      GenericRow before = state.remove(id);
      GenericRow after = GenericRow.of(id, random.nextInt(4));
      if (before != null && random.nextInt(4) == 0) {
        log.add(new Change(ChangeType.DELETE, before));
        continue;
      }
      if (before != null && random.nextBoolean()) {
        log.add(new Change(ChangeType.UPDATE_BEFORE, before));
      }
      log.add(new Change(before == null ? ChangeType.INSERT : ChangeType.UPDATE_AFTER, after));
      state.put(id, after);
    }
    LakeTable table = through.load();
    return new byte[][] {
      through.write(table, TYPE, 0, logs.get(0)), through.write(table, TYPE, 1, logs.get(1))
    };
  }

  private void assertEqualsModel() throws IOException {
    assertThat(Outside.rows(tiering.outside()))
        .containsExactlyInAnyOrderElementsOf(Outside.plain(TYPE, model.values()));
  }
}
