package io.flusstiering.iceberg;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.flusstiering.lake.Lake;
import io.flusstiering.lake.LakeException;
import io.flusstiering.lake.LakeTable;
import io.flusstiering.lake.LakeTieringFactory.Addressing;
import io.flusstiering.lake.TableAddress;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.fluss.row.GenericRow;
import org.apache.fluss.types.DataTypes;
import org.apache.fluss.types.RowType;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class AddressingTest {
  private static final RowType TYPE = RowType.builder().field("id", DataTypes.INT()).build();

  @TempDir private Path directory;

  @Test
  void aMissingWarehouseIsNamed() {
    for (Map<String, String> options :
        List.of(
            Map.of("type", "hadoop"), Map.of("type", "hadoop", "warehouse", directory + "/none"))) {
      assertThatThrownBy(
              () -> new IcebergTieringFactory().open(options, Addressing.EXISTING_CATALOG))
          .isInstanceOf(LakeException.class)
          .hasMessageContaining("datalake.iceberg.warehouse")
          .hasMessageNotContaining("\n");
    }
  }

  @Test
  void aCatalogThatCannotBeOpenedShowsNoSecret() {
    Map<String, String> options =
        Map.of("type", "jdbc", "warehouse", "" + directory, "uri", "jdbc:none:?password=hunter2");
    assertThatThrownBy(() -> new IcebergTieringFactory().open(options, Addressing.CATALOG))
        .hasMessageContaining("datalake.iceberg.uri")
        .hasMessageNotContaining("hunter2")
        .hasNoCause();
  }

  @ParameterizedTest
  @ValueSource(strings = {"..", "../../x", "a b.'c\"", "a%2Fb#?:"})
  void namesStayText(String name) throws IOException {
    Path warehouse = directory.resolve("deep/er/warehouse");
    try (Tiering tiering = new Tiering(warehouse)) {
      TableAddress address = new TableAddress.InCatalog(name, name);
      LakeTable table = tiering.draft(address, TYPE, List.of(), List.of(), Map.of());
      Tiering.commit(table, tiering.insert(table, TYPE, List.of(GenericRow.of(1))));

      assertThat(tiering.lake.load(address)).isPresent();
      Path root = tiering.dataFiles().get(0).getParent().getParent();
      assertThat(root.getParent().getParent()).isEqualTo(warehouse);
      assertThat(Outside.rows(Outside.load(root))).containsExactly(List.of(1));
    }
  }

  @Test
  void pathsThatCannotBeCommittedToSafelyAreRefused() throws IOException {
    Map<String, String> jdbc =
        Map.of(
            "type",
            "jdbc",
            "uri",
            "jdbc:sqlite:" + directory.resolve("c.db"),
            "warehouse",
            "file://" + directory);
    try (Tiering owner = new Tiering(directory, jdbc, Addressing.CATALOG);
        Lake byPath = new IcebergTieringFactory().open(Map.of(), Addressing.PATH)) {
      owner.create(TYPE, List.of(), List.of(), Map.of());

      assertThatThrownBy(() -> byPath.load(new TableAddress.AtPath(directory + "/db/t")))
          .isInstanceOf(LakeException.class)
          .hasMessageContaining("belongs to a catalog");
      assertThatThrownBy(() -> byPath.load(new TableAddress.AtPath("objectstore:/bucket/t")))
          .isInstanceOf(LakeException.class)
          .hasMessageContaining("no atomic rename");
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"week(id)", "bucket(id)", "day(id)", "missing"})
  void wrongPartitioningIsExplained(String term) throws IOException {
    try (Tiering tiering = new Tiering(directory)) {
      assertThatThrownBy(
              () -> tiering.draft(Tiering.ADDRESS, TYPE, List.of(), List.of(term), Map.of()))
          .isInstanceOf(LakeException.class)
          .hasMessageStartingWith("Cannot create the Iceberg table db.t");
    }
  }
}
