package io.flusstiering.e2e.merge;

import static io.flusstiering.e2e.merge.Change.delete;
import static io.flusstiering.e2e.merge.Change.upsert;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.flusstiering.e2e.harness.ExternalEngine;
import io.flusstiering.e2e.harness.IcebergDirectory;
import io.flusstiering.e2e.harness.PaimonEngine;
import io.flusstiering.e2e.harness.TestLake;
import io.flusstiering.lake.LakeException;
import io.flusstiering.merge.MergedTable;
import io.flusstiering.playground.Directories;
import java.io.IOException;
import java.math.BigDecimal;
import java.util.List;
import java.util.Map;
import org.apache.fluss.row.Decimal;
import org.apache.fluss.types.DataType;
import org.apache.fluss.types.DataTypes;
import org.apache.fluss.types.RowType;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/**
 * What a merge concludes from stored rows, journals and tombstones, when others have changed them.
 */
class MergeEvidenceTest {
  private static final List<String> COLUMNS = List.of("id", "ts");
  private static final String ORDERED = MergeTarget.rules("unset", true);

  @ParameterizedTest
  @EnumSource
  void deleteAtZeroWinsInEveryType(TestLake lake) throws IOException {
    Map<DataType, List<Object>> valueAndZero =
        Map.of(
            DataTypes.DECIMAL(20, 0),
                List.of(
                    Decimal.fromBigDecimal(BigDecimal.valueOf(5), 20, 0),
                    Decimal.fromBigDecimal(BigDecimal.ZERO, 20, 0)),
            DataTypes.STRING(), List.of("5", ""),
            DataTypes.BYTES(), List.of(new byte[] {5}, new byte[0]));
    for (Map.Entry<DataType, List<Object>> type : valueAndZero.entrySet()) {
      try (MergeTarget target =
          new MergeTarget(lake, createColumns(type.getKey().copy(false)), ORDERED)) {
        MergingJob job = target.job("job");
        job.commit(upsert(1, type.getValue().get(0)));
        job.commit(delete(1, type.getValue().get(1)));
        assertThat(target.read(COLUMNS)).as("%s", type.getKey()).isEmpty();
      }
    }
  }

  @Test
  void rowsThatRollbackAsLatestRemovedAreWrittenAgain() throws Exception {
    try (MergeTarget target =
        new MergeTarget(TestLake.PAIMON, createColumns(DataTypes.INT()), ORDERED)) {
      PaimonEngine external = new PaimonEngine(target.directory());
      MergingJob job = target.job("job");
      job.commit(upsert(1, 1));
      job.commit();
      external.createTag("before");
      job.commit(upsert(2, 5), upsert(3, 5));
      external.rollBackAsLatest("before");

      job.commit(upsert(2, 4), upsert(3, 4));

      assertThat(target.read(COLUMNS))
          .containsExactlyInAnyOrder(List.of(1, 1), List.of(2, 4), List.of(3, 4));
    }
  }

  /**
   * Trino's {@code remove_orphan_files} deletes every unreferenced file in the table's directory.
   */
  @ParameterizedTest
  @EnumSource
  void removedTombstonesStopMergingUntilTheyAreDiscarded(TestLake lake) throws Exception {
    try (MergeTarget target = new MergeTarget(lake, createColumns(DataTypes.INT()), ORDERED)) {
      target.job("job").commit(upsert(1, 1), upsert(2, 1), delete(1, 5));
      ExternalEngine external = ExternalEngine.of(lake, target.directory());
      external.compact();
      external.expire(1);
      String notes = "merge-notes/" + target.ownFiles("notes").get(0).getFileName();
      Directories.delete(target.directory().resolve("_fluss-tiering"));

      MergingJob restarted = target.job("job");
      assertThatThrownBy(() -> restarted.commit(upsert(1, 2)))
          .isInstanceOf(LakeException.class)
          .hasMessageContainingAll("resync --accept-gap", notes);
      assertThat(target.read(COLUMNS)).containsExactly(List.of(2, 1));

      assertThat(((MergedTable) restarted.load()).discardUnreadableNotes()).containsExactly(notes);
      restarted.commit(upsert(1, 2));
      assertThat(target.read(COLUMNS)).hasSize(2);
    }
  }

  @Test
  void renamedKeyColumnDoesNotDropTombstones() throws Exception {
    try (MergeTarget target =
        new MergeTarget(TestLake.ICEBERG, createColumns(DataTypes.INT()), ORDERED)) {
      target.job("job").commit(upsert(1, 1), delete(1, 5));
      IcebergDirectory.open(target.directory()).updateSchema().renameColumn("id", "key").commit();

      assertThatThrownBy(() -> target.job("job").commit(upsert(1, 2)))
          .hasMessageContaining("was renamed");
    }
  }

  private static RowType createColumns(DataType ordering) {
    return RowType.builder().field("id", DataTypes.INT().copy(false)).field("ts", ordering).build();
  }
}
