package io.flusstiering.e2e.merge;

import static io.flusstiering.e2e.merge.Change.Missing.ABSENT;
import static io.flusstiering.e2e.merge.Change.upsert;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.flusstiering.e2e.harness.TestLake;
import java.io.IOException;
import java.util.List;
import org.apache.fluss.types.DataTypes;
import org.apache.fluss.types.RowType;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Paimon tables that have merge rules of their own. */
class PaimonEnginesTest {
  private static final RowType COLUMNS =
      RowType.builder()
          .field("id", DataTypes.BIGINT())
          .field("ts", DataTypes.INT())
          .field("n", DataTypes.INT())
          .build();

  @Test
  void aMergeEngineGetsEveryRecordAsItIs() throws IOException {
    String sums = "merge-engine=aggregation fields.n.aggregate-function=sum";
    try (MergeTarget target = new MergeTarget(TestLake.PAIMON, COLUMNS, sums)) {
      MergingJob job = target.job("job");
      job.commit(upsert(1L, 7, 1), upsert(1L, ABSENT, 2));
      job.commit(upsert(1L, ABSENT, 4));

      assertThat(target.read(COLUMNS.getFieldNames())).containsExactly(List.of(1L, 7, 7));
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "merge-engine=partial-update fluss-tiering.ordering-column=ts",
        "sequence.field=ts"
      })
  void twoSetsOfRulesAreRefused(String properties) throws IOException {
    try (MergeTarget target = new MergeTarget(TestLake.PAIMON, COLUMNS, properties)) {
      assertThatThrownBy(() -> target.job("job").commit(upsert(1L, 1, ABSENT)))
          .hasMessageContaining("merges or expires rows by options of its own");
    }
  }
}
