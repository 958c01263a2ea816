package io.flusstiering.e2e.completeness;

import static io.flusstiering.e2e.harness.Eventually.await;
import static org.assertj.core.api.Assertions.assertThat;

import io.flusstiering.CommitReport;
import io.flusstiering.e2e.harness.RunningJob;
import io.flusstiering.e2e.harness.TestLake;
import io.flusstiering.e2e.harness.TestTable;
import io.flusstiering.lake.PartitionDoneAction;
import io.flusstiering.playground.ClassPath;
import io.flusstiering.playground.JavaProcess;
import io.flusstiering.playground.TieringJob;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/**
 * The service from its bundle, with a user's action beside it, killed while a mark is under way.
 */
class KilledBeforeMarkTest {

  /** A user's action, which needs nothing but the bundle. */
  public static final class Printing implements PartitionDoneAction {
    @Override
    public void markDone(Done done) {
      System.out.println("The user's action got " + done.values());
    }
  }

  @ParameterizedTest
  @EnumSource
  void theNextJobMakesTheMarkOfAnIdleTable(TestLake lake) throws IOException {
    try (Receiver receiver = new Receiver();
        TestTable table =
            Events.partitioned(lake, 1, settings(receiver), "2025-10-26", "2025-10-27")) {
      receiver.mood = Receiver.Mood.HANGS;
      // Berlin's day of 25 hours has just ended.
      table.write(
          Events.row("2025-10-26T12:00:00Z", "2025-10-26"),
          Events.row("2025-10-26T23:00:01Z", "2025-10-27"));
      Stamps stamps = new Stamps(lake, table.lakeDirectory());
      try (JavaProcess job = startBundle(lake)) {
        job.await("the HTTP report", TestTable.PATIENCE, () -> receiver.hanging.get() > 0);
        job.kill();
        assertThat(job.output()).contains("The user's action got {dt=2025-10-26}");
      }
      table.assertLakeEqualsModel();
      assertThat(stamps.marked()).isEmpty();

      receiver.mood = Receiver.Mood.ACCEPTS;
      try (RunningJob next = RunningJob.service(lake.cluster(), Map.of())) {
        await(
            "the mark's report",
            () -> next.reports().stream().anyMatch(report -> !report.markedPartitions().isEmpty()));
        assertThat(next.reports())
            .filteredOn(report -> !report.markedPartitions().isEmpty())
            .singleElement()
            .returns("dt=2025-10-26", CommitReport::markedPartitions)
            .returns(Stamps.millis("2025-10-26T23:00:01Z"), CommitReport::watermark);
      }
      assertThat(stamps.marked()).containsExactly("dt=2025-10-26");
      assertThat(receiver.accepted).hasSize(1);
      table.assertLakeEqualsModel();
    }
  }

  private static Map<String, String> settings(Receiver receiver) {
    return Map.of(
        "watermark.column", "ts",
        "watermark.idle-timeout", "0 s",
        "sink.watermark-time-zone", "Europe/Berlin",
        "partition.mark-done-action.mode", "watermark",
        "partition.idle-time-to-done", "0 s",
        "partition.time-interval", "1 d",
        "partition.mark-done-action", "custom,http-report,success-file",
        "partition.mark-done-action.custom.class", Printing.class.getName(),
        "partition.mark-done-action.http.url", receiver.url());
  }

  private static JavaProcess startBundle(TestLake lake) throws IOException {
    Path lib = TestLake.scratch("action");
    ClassPath classPath =
        TieringJob.ourClassPath(lake.format(), ClassPath.FLINK_2)
            .plus(ClassPath.alone(Printing.class, lib));
    return TieringJob.start(
        lake.cluster(),
        "job",
        JavaProcess.of(classPath, TieringJob.MAIN_CLASS)
            .jvmFlags("-Duser.timezone=America/Los_Angeles")
            .args(TieringJob.arguments(lake.cluster())));
  }
}
