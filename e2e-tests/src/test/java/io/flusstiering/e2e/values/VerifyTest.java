package io.flusstiering.e2e.values;

import static io.flusstiering.e2e.harness.TestTable.row;
import static org.assertj.core.api.Assertions.assertThat;

import io.flusstiering.e2e.harness.Rounds;
import io.flusstiering.e2e.harness.Tampering;
import io.flusstiering.e2e.harness.TestLake;
import io.flusstiering.e2e.harness.TestTable;
import io.flusstiering.round.Verdict;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.apache.fluss.metadata.PartitionSpec;
import org.apache.fluss.metadata.TableDescriptor;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

/**
 * What {@code verify} finds. The other tests of this package show that it raises no false alarm.
 */
@ParameterizedClass
@EnumSource
class VerifyTest {
  private static final Map<Long, List<String>> DAMAGE =
      Map.of(7L, List.of(), 8L, List.of("a", "a"), 9L, List.of("forged"));

  @Parameter TestLake lake;

  @Test
  void aRowRemovedDoubledOrChangedInTheServicesLog() throws Exception {
    try (TestTable table = Tables.create(lake, oneBucket());
        Rounds rounds = Rounds.service(table)) {
      table.write(0, 100, "a");
      rounds.catchUp();
      table.write(100, 110, "not tiered yet");
      assertThat(rounds.assertVerified()).isEqualTo(100);

      Tampering.rewrite(lake, rounds.directory(), id -> DAMAGE.getOrDefault(id, List.of("a")));

      Verdict.Part bucket = rounds.verify().parts().get(0);
      assertThat(bucket.name()).isEqualTo("bucket 0");
      assertThat(bucket.lake().rows()).isEqualTo(bucket.fluss().rows());
      assertThat(bucket.lake().checksum()).isNotEqualTo(bucket.fluss().checksum());
      assertThat(bucket.samples())
          .containsExactlyInAnyOrder(
              "missing: __bucket=0, __offset=7",
              "doubled: __bucket=0, __offset=8",
              "changed: __bucket=0, __offset=9");
    }
  }

  @Test
  void theSameInAMirrorWhoseRowsHaveNoOffsets() throws Exception {
    try (TestTable table = Tables.create(lake, Tables.idAndName(false), "");
        Rounds rounds = Rounds.mirror(table, lake, Map.of())) {
      table.write(0, 100, "a");
      table.write(50, 60, "a");
      rounds.catchUp();
      assertThat(rounds.assertVerified()).isEqualTo(110);

      Tampering.rewrite(lake, rounds.directory(), id -> DAMAGE.getOrDefault(id, List.of("a")));

      assertThat(rounds.verify().parts())
          .flatMap(Verdict.Part::samples)
          .containsExactlyInAnyOrder(
              "missing: id=7, name=a",
              "doubled: id=8, name=a",
              "missing: id=9, name=a",
              "not in Fluss: id=9, name=forged");
    }
  }

  @Test
  void aKeyRemovedDoubledOrChanged() throws Exception {
    try (TestTable table = Tables.create(lake, Tables.idAndName(true), "");
        Rounds rounds = Rounds.service(table)) {
      table.write(0, 100, "old");
      rounds.catchUp();
      table.write(0, 100, "a");
      table.delete(1, 2);
      rounds.catchUp();
      table.write(0, 50, "not tiered yet");
      assertThat(rounds.assertVerified()).isEqualTo(98);

      Tampering.rewrite(lake, rounds.directory(), id -> DAMAGE.getOrDefault(id, List.of("a")));

      // Paimon keeps one row of a key, whatever it is given.
      List<String> found =
          lake == TestLake.PAIMON
              ? List.of("missing: id=7", "changed: id=9")
              : List.of("missing: id=7", "doubled: id=8", "changed: id=9");
      assertThat(rounds.verify().parts())
          .flatMap(Verdict.Part::samples)
          .containsExactlyInAnyOrderElementsOf(found);
    }
  }

  @Test
  void rowsOfADroppedPartitionAreNamedAsNotCompared() {
    try (TestTable table = Tables.create(lake, oneBucket().partitionedBy("name"));
        Rounds rounds = Rounds.service(table)) {
      table.write(0, 30, "kept");
      table.write(0, 20, "dropped");
      rounds.catchUp();
      var partition = new PartitionSpec(Map.of("name", "dropped"));
      lake.cluster().connection().getAdmin().dropPartition(table.path(), partition, false).join();

      assertThat(rounds.assertVerified()).isEqualTo(30);
      assertThat(rounds.verify().uncompared()).singleElement().asString().startsWith("20 rows");
    }
  }

  @Test
  void aMergedTargetIsNamedAsNotCompared() {
    try (TestTable table = Tables.create(lake, Tables.idAndName(true), "");
        Rounds rounds =
            Rounds.mirror(table, lake, Map.of("partial-update.mode", "IGNORE_DEFAULTS"))) {
      table.write(row(1L, "kept"), row(1L, null));
      rounds.catchUp();

      assertThat(rounds.read()).containsExactly(List.of(1L, "kept"));
      assertThat(rounds.verify().parts()).isEmpty();
      assertThat(rounds.verify().uncompared())
          .singleElement()
          .asString()
          .contains("merges changes");
    }
  }

  @Test
  void tieringThatGoesOnRaisesNoAlarm() {
    try (TestTable table = Tables.create(lake, Tables.idAndName(true), "");
        Rounds rounds = Rounds.service(table)) {
      table.write(0, 200, "a");
      rounds.catchUp();
      var tiering =
          CompletableFuture.runAsync(
              () -> {
                for (long round = 0; round < 10; round++) {
                  table.write(row(round, "b"), row(100 + round, "b"));
                  rounds.catchUp();
                }
              });
      do {
        assertThat(rounds.assertVerified()).isEqualTo(200);
      } while (!tiering.isDone());
      tiering.join();
    }
  }

  private TableDescriptor.Builder oneBucket() {
    return Tables.describe(lake, Tables.idAndName(false), "").distributedBy(1);
  }
}
