package io.flusstiering.e2e.values;

import static io.flusstiering.e2e.harness.TestLake.PAIMON;
import static io.flusstiering.e2e.harness.TestTable.row;

import io.flusstiering.e2e.harness.Rounds;
import io.flusstiering.e2e.harness.TestTable;
import java.util.List;
import org.apache.fluss.metadata.Schema;
import org.apache.fluss.types.DataTypes;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Union read of the Paimon layouts that it could get wrong. */
@Tag("slow")
class UnionReadTest {
  @Test
  void partitionedKeyedTableAndDeletionVectorsAfterACrash() {
    try (TestTable byDay = partitioned();
        TestTable vectors =
            Tables.create(PAIMON, Tables.idAndName(true), "paimon.deletion-vectors.enabled=true");
        Rounds rounds = Rounds.service(vectors)) {
      tierAndWriteMore(byDay, "monday", "tuesday");
      vectors.write(0, 20, "a");
      rounds.catchUp();
      vectors.write(row(1L, "b"));
      rounds.catchUp();
      vectors.delete(1);
      PaimonLayoutTest.commitWithoutTellingFluss(vectors, rounds);
      vectors.write(15, 25, "c");

      UnionRead.assertEqualsModel(PAIMON, List.of(byDay, vectors));
    }
  }

  private static TestTable partitioned() {
    Schema.Builder schema =
        TestTable.idAndName().column("part", DataTypes.STRING()).primaryKey("id", "part");
    return Tables.create(PAIMON, Tables.describe(PAIMON, schema.build(), "").partitionedBy("part"));
  }

  private static void tierAndWriteMore(TestTable table, String one, String other) {
    try (Rounds rounds = Rounds.service(table)) {
      table.write(row(1L, "a", one), row(2L, "a", one), row(3L, "a", other));
      rounds.catchUpAndCompare();
      table.write(row(2L, "b", one), row(4L, "b", other));
    }
  }
}
