package io.flusstiering.iceberg;

import static org.assertj.core.api.Assertions.assertThat;

import io.flusstiering.lake.LakeTable;
import io.flusstiering.lake.LakeTieringFactory.Addressing;
import io.flusstiering.lake.TableAddress;
import io.flusstiering.lake.TableUpkeep;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import org.apache.fluss.row.GenericRow;
import org.apache.fluss.types.DataTypes;
import org.apache.fluss.types.RowType;
import org.apache.iceberg.HasTableOperations;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.data.IcebergGenerics;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Maintenance deletes no file that another branch or catalog entry references. */
class SharedFilesTest {
  private static final RowType TYPE = RowType.builder().field("id", DataTypes.INT()).build();
  private static final TableIdentifier NAME = TableIdentifier.of("db", "t");

  @TempDir Path directory;

  @Test
  void expiryKeepsFilesOfBranchThatRestCatalogGainsMeanwhile() throws Exception {
    try (RestServer server = new RestServer(directory);
        Tiering tiering = open(server)) {
      LakeTable table =
          tiering.create(
              TYPE, List.of(), List.of(), Map.of("history.expire.max-snapshot-age-ms", "1"));
      long expiring = Tiering.commit(table, tiering.insert(table, TYPE, List.of(GenericRow.of(1))));
      Outside.compact(server.getCatalog().loadTable(NAME));
      long newest = Tiering.commit(tiering.load());
      server.runBeforeNextCommit(
          () -> {
            Table external = server.getCatalog().loadTable(NAME);
            external.manageSnapshots().createBranch("audit", expiring).commit();
            external.newFastAppend().toBranch("audit").commit();
          });

      assertThat(tiering.load().upkeep().orElseThrow().expire(newest, Instant.EPOCH)).isPositive();

      Table external = server.getCatalog().loadTable(NAME);
      assertThat(
              IcebergGenerics.read(external)
                  .useSnapshot(external.snapshot("audit").snapshotId())
                  .build())
          .hasSize(1);
    }
  }

  @Test
  void cleanupKeepsFilesOfRegisteredCopy() throws Exception {
    TableAddress copy = new TableAddress.InCatalog("db", "copy");
    try (RestServer server = new RestServer(directory);
        Tiering tiering = open(server)) {
      tiering.create(TYPE, List.of(), List.of(), Map.of());
      String metadata =
          ((HasTableOperations) server.getCatalog().loadTable(NAME))
              .operations()
              .current()
              .metadataFileLocation();
      Table registered =
          server.getCatalog().registerTable(TableIdentifier.of("db", "copy"), metadata);
      for (TableAddress address : List.of(copy, Tiering.ADDRESS)) {
        LakeTable table = tiering.lake.load(address).orElseThrow();
        Tiering.commit(
            table, tiering.insert(table.writingFor(Tiering.USER), TYPE, List.of(GenericRow.of(1))));
      }

      TableUpkeep upkeep = tiering.load().upkeep().orElseThrow();
      assertThat(upkeep.stampedFiles()).isNotEmpty();
      for (String location : upkeep.unreferenced(upkeep.stampedFiles().keySet())) {
        upkeep.delete(location);
      }

      registered.refresh();
      assertThat(Outside.rows(registered)).hasSize(1);
    }
  }

  @Test
  void roundCommitsNoFileWhoseRowsItHasAllReplaced() throws IOException {
    RowType keyed = RowType.builder().field("id", DataTypes.INT().copy(false)).build();
    try (Tiering tiering = new Tiering(directory)) {
      LakeTable table =
          tiering.create(
              keyed, List.of("id"), List.of(), Map.of("write.target-file-size-bytes", "1"));
      tiering.memory = 1;
      Tiering.commit(
          table, tiering.insert(table, keyed, Collections.nCopies(200, GenericRow.of(1))));

      assertThat(Outside.rows(tiering.outside())).hasSize(1);
      assertThat(Outside.tasks(tiering.outside())).hasSize(1);
      assertThat(tiering.dataFiles()).hasSize(1);
    }
  }

  private Tiering open(RestServer server) throws IOException {
    return new Tiering(directory, Map.of("type", "rest", "uri", server.uri()), Addressing.CATALOG);
  }
}
