package io.flusstiering.e2e.completeness;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.flusstiering.CreatedTag;
import io.flusstiering.Tags;
import io.flusstiering.e2e.harness.IcebergDirectory;
import io.flusstiering.e2e.harness.PaimonDirectory;
import io.flusstiering.e2e.harness.TestLake;
import io.flusstiering.iceberg.IcebergTieringFactory;
import io.flusstiering.lake.Bucketing;
import io.flusstiering.lake.Commit;
import io.flusstiering.lake.Lake;
import io.flusstiering.lake.LakeSnapshot;
import io.flusstiering.lake.LakeTable;
import io.flusstiering.lake.LakeTieringFactory;
import io.flusstiering.lake.TableAddress;
import io.flusstiering.lake.TableDefinition;
import io.flusstiering.paimon.PaimonTieringFactory;
import io.flusstiering.playground.Warehouse;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.fluss.metadata.TablePath;
import org.apache.fluss.types.DataTypes;
import org.apache.fluss.types.RowType;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Which snapshot a watermark stands for. */
class TagTest {
  private final List<Long> ids = new ArrayList<>();
  private Tags tags;
  private Stamps stamps;

  @ParameterizedTest
  @EnumSource
  void theFirstSnapshotThatReachesTheTargetIsTagged(TestLake lake) throws IOException {
    Instant start = Instant.now().minusSeconds(1);
    commit(lake, 1000L, 2000L, 3000L);
    CreatedTag made = tags.createFromWatermark("db.t", "between", 1500);
    assertThat(made.name()).isEqualTo("between");
    assertThat(made.snapshotId()).isEqualTo(ids.get(1));
    assertThat(made.watermark()).isEqualTo(2000);
    assertThat(made.commitTime()).isBetween(start, Instant.now());
    assertResolves(Map.of(-5L, 0, 999L, 0, 1000L, 0, 1001L, 1, 2000L, 1, 2999L, 2, 3000L, 2));
    assertThatThrownBy(() -> tags.createFromWatermark("db.t", "late", 3001))
        .hasMessageContainingAll("db.t", "3001", "its latest is 3000");
    assertThat(stamps.tags()).doesNotContainKey("late");
  }

  @ParameterizedTest
  @EnumSource
  void ofEqualWatermarksTheFirstCountsAndSnapshotsWithoutOneArePassedOver(TestLake lake)
      throws IOException {
    commit(lake, null, 1000L, null, 2000L, 2000L, 2000L, 2000L, null);
    assertResolves(Map.of(0L, 1, 1000L, 1, 1001L, 3, 2000L, 3));
    assertThatThrownBy(() -> tags.createFromWatermark("db.t", "late", 2001))
        .hasMessageContaining("its latest is 2000");
  }

  @ParameterizedTest
  @EnumSource
  void anExpiredSnapshotCountsIfItHasATag(TestLake lake) throws IOException {
    commit(lake, 1000L, 2000L, 3000L, 4000L);
    assertResolves(Map.of(2000L, 1));
    stamps.expire();
    assertResolves(Map.of(500L, 1, 1999L, 1, 2001L, 3));
  }

  @ParameterizedTest
  @EnumSource
  void whatCannotBeTaggedIsRefusedByName(TestLake lake) throws IOException {
    commit(lake, 1000L, 2000L);
    tags.createFromWatermark(stamps.dir().toString(), "day", 1000);
    assertThatThrownBy(() -> tags.createFromWatermark("db.t", "day", 2000))
        .hasMessageContaining("has a tag 'day' already");
    assertThatThrownBy(() -> tags.createFromWatermark("db.t", " ", 1000))
        .hasMessageContaining("blank");
    assertThatThrownBy(() -> tags.createFromWatermark("db.none", "x", 1000))
        .hasMessageContaining("db.none does not exist");
    assertThatThrownBy(() -> tags.createFromWatermark("t", "x", 1000))
        .hasMessageContaining("database.table");
    String impossible = lake == TestLake.PAIMON ? "2026/03" : "main";
    assertThatThrownBy(() -> tags.createFromWatermark("db.t", impossible, 1000))
        .hasMessageContaining("'" + impossible + "'");
    assertThat(stamps.tags()).isEqualTo(Map.of("day", ids.get(0)));

    commit(lake, null, null);
    assertThatThrownBy(() -> tags.createFromWatermark("db.t", "x", 0))
        .hasMessageContaining("no snapshot with a watermark");
  }

  @ParameterizedTest
  @EnumSource
  void theLakeKnowsHowLongATagIsRetained(TestLake lake) throws IOException {
    commit(lake, 1000L);
    Duration day = Duration.ofDays(1);
    tags.createFromWatermark("db.t", "brief", 1000, day);
    Duration retained =
        lake == TestLake.PAIMON
            ? PaimonDirectory.open(stamps.dir())
                .tagManager()
                .getOrThrow("brief")
                .getTagTimeRetained()
            : Duration.ofMillis(
                IcebergDirectory.open(stamps.dir()).refs().get("brief").maxRefAgeMs());
    assertThat(retained).isBetween(day, day.plusMinutes(10));
  }

  /** From each target to the number of the commit that it must tag. */
  private void assertResolves(Map<Long, Integer> expected) {
    expected.forEach(
        (target, commit) -> {
          tags.createFromWatermark("db.t", "at " + target, target);
          assertThat(stamps.tags()).containsEntry("at " + target, ids.get(commit));
        });
  }

  /** Makes a new table, with a snapshot for each watermark. */
  private void commit(TestLake lake, Long... watermarks) throws IOException {
    Warehouse warehouse = new Warehouse(lake.format(), TestLake.scratch("tags"));
    tags = Tags.inLake(lake.format(), warehouse.options());
    stamps = new Stamps(lake, warehouse.directoryOf(TablePath.of("db", "t")));
    LakeTieringFactory factory =
        lake == TestLake.PAIMON ? new PaimonTieringFactory() : new IcebergTieringFactory();
    TableAddress address = new TableAddress.InCatalog("db", "t");
    TableDefinition definition =
        new TableDefinition(
            RowType.of(DataTypes.BIGINT()),
            List.of(),
            List.of(),
            new Bucketing(List.of(), 1, ""),
            Map.of());
    try (Lake open = factory.open(warehouse.options(), LakeTieringFactory.Addressing.CATALOG)) {
      LakeTable table = open.openDraft(open.draft(address, definition));
      for (Long watermark : watermarks) {
        Map<String, String> properties =
            watermark == null ? Map.of() : Map.of(LakeSnapshot.WATERMARK, watermark.toString());
        ids.add(table.commit(new Commit("writer", properties, List.of(), false, history -> {})));
        table = open.load(address).orElseThrow();
      }
    }
  }
}
