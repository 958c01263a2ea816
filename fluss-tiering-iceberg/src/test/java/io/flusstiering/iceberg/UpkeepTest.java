package io.flusstiering.iceberg;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.flusstiering.lake.Commit;
import io.flusstiering.lake.LakeSnapshot;
import io.flusstiering.lake.LakeTable;
import io.flusstiering.lake.TableUpkeep;
import io.flusstiering.lake.TableUpkeep.Effort;
import io.flusstiering.testing.RandomData;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.fluss.row.GenericRow;
import org.apache.fluss.types.DataField;
import org.apache.fluss.types.DataTypes;
import org.apache.fluss.types.RowType;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.data.IcebergGenerics;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class UpkeepTest {
  private static final RowType TYPE = RowType.builder().field("n", DataTypes.INT()).build();
  private static final String AGE = "history.expire.max-snapshot-age-ms";

  @TempDir private Path directory;
  private Tiering tiering;

  @BeforeEach
  void open() throws IOException {
    tiering = new Tiering(directory);
  }

  @AfterEach
  void close() throws IOException {
    Interloper.hasActed();
    tiering.close();
  }

  @ParameterizedTest
  @CsvSource({"2, parquet", "3, parquet", "3, avro"})
  void everyValueAndTheOrderOfRowsSurvive(String version, String format) throws IOException {
    RowType type = RandomData.everyType();
    tiering.create(
        type,
        List.of(),
        List.of(),
        Map.of("format-version", version, "write.format.default", format));
    RandomData data = new RandomData(3);
    List<GenericRow> rows = new ArrayList<>();
    for (int round = 1; round <= 12; round++) {
      List<GenericRow> more = data.rows(type, 200);
      rows.addAll(more);
      Tiering.commit(tiering.load(), tiering.insert(tiering.load(), type, more));
      assertThat(compact(Effort.ROUTINE)).isEqualTo(round % 6 == 0);
    }

    assertThat(Outside.tasks(tiering.outside())).hasSize(1);
    assertThat(Outside.rows(tiering.outside())).isEqualTo(Outside.plain(type, rows));
  }

  @ParameterizedTest
  @CsvSource({"1, parquet", "2, orc"})
  void filesOfOlderSchemasAndSpecsAreMergedWithinTheirPartitions(String version, String format)
      throws IOException {
    tiering.create(
        TYPE,
        List.of(),
        List.of("n"),
        Map.of("format-version", version, "write.format.default", format));
    Stream.of(1, 2, 1, 2).forEach(this::append);
    tiering.outside().updateSpec().removeField("n").commit();
    Stream.of(3, 4).forEach(this::append);
    tiering.load().addColumns(List.of(new DataField("added", DataTypes.STRING())));
    List<Object> before = Outside.rows(tiering.outside());

    assertThat(compact(Effort.SETTLE)).isTrue();
    assertThat(compact(Effort.SETTLE)).isFalse();
    assertThat(Outside.tasks(tiering.outside())).hasSize(3);
    assertThat(Outside.rows(tiering.outside())).containsExactlyInAnyOrderElementsOf(before);
  }

  @Test
  void aCompactionKeepsTheWatermarkAndChangesNoRows() throws IOException {
    tiering.create(TYPE, List.of(), List.of(), Map.of());
    Stream.of(1, 2).forEach(this::append);
    tiering
        .load()
        .commit(
            new Commit("u", Map.of(LakeSnapshot.WATERMARK, "7"), List.of(), false, history -> {}));
    compact(Effort.SETTLE);

    LakeSnapshot newest = tiering.load().history().iterator().next();
    assertThat(newest.user()).isEqualTo(TableUpkeep.USER);
    assertThat(newest.changesRows()).isFalse();
    assertThat(newest.watermark()).isEqualTo(7);
  }

  @Test
  void aCompactionThatFailsLeavesNoFile() throws IOException {
    tiering.create(
        TYPE,
        List.of(),
        List.of("n"),
        Map.of("write.location-provider.impl", Interloper.class.getName()));
    Stream.of(1, 2, 1, 2).forEach(this::append);
    List<Path> before = tiering.dataFiles();
    Interloper.atNextFile(
        () ->
            Interloper.atNextFile(
                () -> {
                  throw new IOException("The disk is full");
                }));

    assertThatThrownBy(() -> compact(Effort.SETTLE)).hasMessageContaining("The disk is full");
    assertThat(tiering.dataFiles()).containsExactlyInAnyOrderElementsOf(before);
  }

  @Test
  void expirySparesTagsAndWhatItIsToldToKeep() throws IOException {
    tiering.create(TYPE, List.of(), List.of(), Map.of(AGE, "0"));
    append(1);
    long tagged = append(2);
    tiering.outside().manageSnapshots().createTag("t", tagged).commit();
    append(3);
    compact(Effort.SETTLE);
    long kept = append(4);
    long newest = append(5);

    assertThat(upkeep().expire(kept, Instant.EPOCH)).isEqualTo(4);
    assertThat(snapshotIds()).containsExactly(tagged, kept, newest);
    assertThat(IcebergGenerics.read(tiering.outside()).useSnapshot(tagged).build()).hasSize(2);
    assertThat(Outside.rows(tiering.outside())).hasSize(5);
    // Only the third file has gone: the tag holds the first two.
    assertThat(tiering.dataFiles()).hasSize(5);
  }

  @Test
  void theTablesOwnRetentionDecides() throws IOException {
    tiering.create(TYPE, List.of(), List.of(), Map.of());
    long newest = Stream.of(1, 2, 3, 4).map(this::append).toList().get(3);
    assertThat(upkeep().defaults()).isEqualTo(new TableUpkeep.Policy(true, false));
    assertThat(upkeep().expire(newest, Instant.EPOCH)).isZero();

    tiering.outside().updateProperties().set(AGE, "0").set("gc.enabled", "false").commit();
    assertThat(upkeep().defaults().expires()).isTrue();
    assertThat(upkeep().expire(newest, Instant.EPOCH)).isZero();

    tiering.outside().updateProperties().remove("gc.enabled").commit();
    tiering.outside().manageSnapshots().setMinSnapshotsToKeep("main", 3).commit();
    assertThat(upkeep().expire(newest, Instant.EPOCH)).isEqualTo(2);
  }

  @Test
  void manifestsAndMetadataFilesStayFew() throws IOException {
    tiering.create(
        TYPE, List.of(), List.of(), Map.of(AGE, "0", "write.metadata.previous-versions-max", "5"));
    // As in the tables that Fluss makes.
    tiering
        .outside()
        .updateProperties()
        .remove("write.metadata.delete-after-commit.enabled")
        .commit();
    for (int round = 0; round < 40; round++) {
      long snapshotId = append(round);
      compact(Effort.ROUTINE);
      upkeep().expire(snapshotId, Instant.EPOCH);
    }

    try (Stream<Path> files = Files.list(directory.resolve("db/t/metadata"))) {
      assertThat(files.filter(file -> !file.toString().endsWith(".crc"))).hasSizeLessThan(20);
    }
  }

  private List<Long> snapshotIds() {
    List<Long> ids = new ArrayList<>();
    for (Snapshot snapshot : tiering.outside().snapshots()) {
      ids.add(snapshot.snapshotId());
    }
    return ids;
  }

  private long append(int n) {
    try {
      LakeTable table = tiering.load();
      return Tiering.commit(table, tiering.insert(table, TYPE, List.of(GenericRow.of(n))));
    } catch (IOException e) {
      throw new AssertionError(e);
    }
  }

  private TableUpkeep upkeep() throws IOException {
    return tiering.load().upkeep().orElseThrow();
  }

  private boolean compact(Effort effort) throws IOException {
    return upkeep().compact(effort, directory.resolve("tmp"));
  }
}
