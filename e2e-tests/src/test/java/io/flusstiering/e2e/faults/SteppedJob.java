package io.flusstiering.e2e.faults;

import static org.assertj.core.api.Assertions.assertThat;

import io.flusstiering.e2e.harness.TestLake;
import io.flusstiering.e2e.harness.TestTable;
import io.flusstiering.engine.TieringEngine;
import io.flusstiering.fluss.FlussCatalog;
import io.flusstiering.options.JobOptions;
import io.flusstiering.playground.FlussCluster;
import io.flusstiering.round.Plan;
import io.flusstiering.round.Receipt;
import io.flusstiering.round.Round;
import io.flusstiering.round.Run;
import io.flusstiering.round.Written;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The service's engine without Flink, so that a test says when each step of a round happens. */
final class SteppedJob implements AutoCloseable {
  private static final int READERS = 4;

  /** A round whose files are written. */
  record Staged(Round round, List<Written> written) {}

  private final TieringEngine engine;

  SteppedJob(FlussCluster cluster) {
    Map<String, String> options = new HashMap<>(FaultyLake.options(cluster));
    String lake = cluster.lakeFormat();
    options.put("fluss.bootstrap.servers", cluster.bootstrapServers());
    options.put("datalake.format", lake);
    cluster
        .lakeOptions()
        .forEach((key, value) -> options.put("datalake." + lake + "." + key, value));
    engine =
        new TieringEngine(
            new JobOptions(options), new Run(Round.newId(), "stepped", 0), TestLake.scratch("job"));
  }

  Plan plan(TestTable table) {
    return engine.plan(FlussCatalog.identify(table.info()), READERS);
  }

  /** The last split is written first, as it may be by one reader of several. */
  Staged stage(TestTable table) {
    Plan plan = plan(table);
    assertThat(plan.round()).as("a round of %s", table.path()).isNotNull();
    List<Written> written = new ArrayList<>();
    for (int i = plan.slices().size() - 1; i >= 0; i--) {
      written.add(
          engine.write(plan.round().split(i, plan.slices().get(i)), rows -> {}, () -> 64 << 20));
    }
    return new Staged(plan.round(), written);
  }

  Receipt commit(Staged staged) {
    return engine.commit(staged.round(), staged.written());
  }

  Receipt tier(TestTable table) {
    return commit(stage(table));
  }

  @Override
  public void close() {
    engine.close();
  }
}
