package io.flusstiering.e2e.merge;

import static org.assertj.core.api.Assertions.assertThat;

import io.flusstiering.e2e.harness.TestLake;
import io.flusstiering.e2e.harness.TestTable;
import io.flusstiering.lake.LakeTable;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.apache.fluss.record.ChangeType;
import org.apache.fluss.types.DataField;
import org.apache.fluss.types.DataTypes;
import org.apache.fluss.types.RowType;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Two jobs commit random changes in turn, between restarts, compactions, expiries and a new column.
 * {@code -Dseeds=N} runs more seeds.
 */
class MergeModelTest {
  private static final int STEPS = 24;
  private static final int KEYS = 40;
  private static final RowType COLUMNS =
      RowType.builder()
          .field("id", DataTypes.BIGINT())
          .field("ts", DataTypes.INT())
          .field("a", DataTypes.STRING())
          .field("b", DataTypes.STRING())
          .build();

  @ParameterizedTest
  @CsvSource({
    "PAIMON,  unset,            true,  '', bucket=2",
    "PAIMON,  IGNORE_DEFAULTS,  true,  '', deletion-vectors.enabled=true",
    "PAIMON,  FILL_UNAVAILABLE, true,  '', changelog-producer=input",
    "PAIMON,  KEEP_VALUES,      false, '', file.format=avro",
    "ICEBERG, unset,            true,  '', format-version=3",
    "ICEBERG, IGNORE_DEFAULTS,  true,  '', format-version=2",
    "ICEBERG, FILL_UNAVAILABLE, true,  'bucket(2, id)', format-version=2",
    "ICEBERG, KEEP_VALUES,      false, 'truncate(1, a)', format-version=3"
  })
  void theLakeEqualsTheReference(
      TestLake lake, String mode, boolean ordered, String partitionBy, String layout)
      throws IOException {
    String properties =
        MergeTarget.rules(mode, ordered)
            + " fluss-tiering.merge.first-columns=id,ts,a,b"
            + MergeTarget.SHORT_RETENTION
            + layout;
    List<String> partitions = partitionBy.isEmpty() ? List.of() : List.of(partitionBy);
    for (int seed = 0; seed < Integer.getInteger("seeds", 1); seed++) {
      try (MergeTarget target = new MergeTarget(lake, COLUMNS, partitions, properties)) {
        Random random = new Random(31L * seed + properties.hashCode());
        int compactions = run(target, new Reference(mode, ordered), random);
        // With deletion vectors each commit compacts.
        assertThat(compactions > 0 || layout.startsWith("deletion-vectors")).isTrue();
        assertThat(target.ownFiles("staged")).isEmpty();
      }
    }
  }

  /** Returns the number of compactions. */
  private static int run(MergeTarget target, Reference reference, Random random)
      throws IOException {
    MergingJob[] jobs = {target.job("job0"), target.job("job1")};
    List<String> columns = new ArrayList<>(COLUMNS.getFieldNames());
    int compactions = 0;
    int expired = 0;
    for (int step = 1; step <= STEPS; step++) {
      int turn = random.nextInt(2);
      if (step == STEPS / 2) {
        jobs[turn].load().addColumns(List.of(new DataField("c", DataTypes.STRING())));
        columns.add("c");
      }
      if (random.nextInt(6) == 0) {
        jobs[turn] = target.job("job" + turn);
      }
      LakeTable table = jobs[turn].load();
      List<Change> changes = changes(random, step, columns.size());
      List<byte[]> staged = jobs[turn].stage(table, changes);
      if (random.nextInt(5) == 0) {
        // The other job overtakes this one.
        List<Change> first = changes(random, step, columns.size());
        jobs[1 - turn].commit(first);
        first.forEach(reference::apply);
      }
      if (step % 7 == 0) {
        compactions += jobs[random.nextInt(2)].compact() ? 1 : 0;
      }
      jobs[turn].commit(table, staged, false);
      changes.forEach(reference::apply);
      if (step % 5 == 0) {
        compactions += jobs[random.nextInt(2)].compact() ? 1 : 0;
        expired += random.nextBoolean() || expired == 0 ? jobs[turn].expire() : 0;
      }
      if (step % 3 == 0) {
        TestTable.assertSameRows(target.read(columns), reference.rows(columns.size()));
      }
    }
    assertThat(expired).isPositive();
    return compactions;
  }

  /** Now and then none. Keys come from a range that moves, and times lag behind the step. */
  private static List<Change> changes(Random random, int step, int columns) {
    List<Change> changes = new ArrayList<>();
    for (int writers = random.nextInt(4); writers > 0; writers--) {
      int absent = random.nextBoolean() ? 0 : random.nextInt(1 << columns);
      long firstKey = random.nextInt(KEYS);
      for (int count = random.nextInt(20); count > 0; count--) {
        int kind = random.nextInt(20);
        List<Object> values = new ArrayList<>();
        values.add(firstKey + random.nextInt(KEYS / 4));
        values.add(kind == 0 ? 0 : 1 + Math.max(0, step - random.nextInt(10)));
        for (int i = values.size(); i < columns; i++) {
          values.add((absent >> i & 1) == 1 ? Change.Missing.ABSENT : value(random));
        }
        ChangeType type =
            kind < 4 ? ChangeType.DELETE : kind < 6 ? ChangeType.UPDATE_BEFORE : ChangeType.INSERT;
        changes.add(new Change(type, values));
      }
    }
    return changes;
  }

  private static String value(Random random) {
    return switch (random.nextInt(5)) {
      case 0 -> null;
      case 1 -> MergeTarget.MARKER;
      default -> (random.nextBoolean() ? "v" : "w") + random.nextInt(1000);
    };
  }
}
