package io.flusstiering.e2e.lifecycle;

import static org.assertj.core.api.Assertions.assertThat;

import io.flusstiering.e2e.harness.Rounds;
import io.flusstiering.e2e.harness.TestLake;
import io.flusstiering.e2e.harness.TestTable;
import io.flusstiering.playground.FlussCluster;
import io.flusstiering.round.ResyncMode;
import io.flusstiering.round.TableStatus;
import java.util.Map;
import org.apache.fluss.metadata.Schema;

/** Tables of {@code (id, name)} on the shared clusters, for the service or for a mirror. */
final class Sources {
  /** Outside actions then decide alone what a table's history is. */
  static final Map<String, String> NO_MAINTENANCE =
      Map.of("lake.tiering.auto-compaction", "false", "lake.tiering.auto-expire-snapshot", "false");

  private Sources() {}

  static TestTable create(TestLake lake, boolean isService, boolean isKeyed) {
    Map<String, String> properties = Map.of("table.datalake.enabled", String.valueOf(isService));
    return isKeyed
        ? TestTable.keyed(lake.cluster(), properties)
        : TestTable.log(lake.cluster(), properties);
  }

  /** A table of one bucket that only mirrors read. */
  static TestTable create(Schema schema) {
    FlussCluster cluster = TestLake.PAIMON.cluster();
    return TestTable.create(
        cluster,
        TestTable.describe(cluster, schema, Map.of("table.datalake.enabled", "false"))
            .distributedBy(1)
            .build());
  }

  static Rounds startJob(TestTable table) {
    return Rounds.of(table, NO_MAINTENANCE);
  }

  /** Writes and tiers 100 new rows, {@code roundCount} times. */
  static void tier(TestTable table, Rounds rounds, int roundCount) {
    for (int round = 0; round < roundCount; round++) {
      int first = table.expected().size();
      table.write(first, first + 100, "a");
      rounds.catchUp();
    }
  }

  /** The options by which another mirror writes to the target of {@code rounds}. */
  static Map<String, String> shareTarget(Rounds rounds) {
    Map<String, String> options = rounds.getCommandOptions();
    options.remove("tables");
    options.put("target.table", rounds.source().name());
    return options;
  }

  /** Requires a pause, which {@code resync} then ends with a lake table that equals Fluss. */
  static void assertPausedUntilResync(TestTable table, Rounds rounds, String cause) {
    rounds.assertPaused(cause);
    rounds.resync(ResyncMode.REBUILD_CONFIRMED);
    TestTable.assertSameRows(rounds.read(), table.expected());
    table.write(10_000, 10_010, "later");
    rounds.catchUpAndCompare();
    assertThat(rounds.getStatus().state()).isEqualTo(TableStatus.State.OK);
  }
}
