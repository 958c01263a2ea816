package io.flusstiering.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.flusstiering.flink.source.Message;
import io.flusstiering.round.Receipt;
import io.flusstiering.round.Round;
import io.flusstiering.round.SourceTable;
import io.flusstiering.round.Target;
import io.flusstiering.round.WritePath;
import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.apache.flink.runtime.jobgraph.OperatorID;
import org.junit.jupiter.api.Test;

class ExportProgressTest {
  private static final Round ROUND =
      new Round(
          "r",
          new SourceTable(1, "shop", "orders"),
          1,
          new Target("lake", "orders", "", null, 0, null),
          WritePath.BATCHES,
          1,
          Map.of(),
          null,
          Map.of());

  private final ByteArrayOutputStream output = new ByteArrayOutputStream();
  private long seconds;

  @Test
  void aTerminalGetsOneRedrawnBarWithRateAndTimeLeft() {
    ExportProgress progress = started(true, 3_000);
    advance(progress, 2, 1_000);
    progress.end();
    assertThat(output.toString(UTF_8))
        .isEqualTo(
            "\r[##########--------------------] 1,000 of 3,000 rows, 500 rows/s, 4 s left\033[K"
                + "\r\033[K");
  }

  @Test
  void aFileGetsAPlainLineNowAndThen() {
    ExportProgress progress = started(false, 3_000);
    advance(progress, 1, 500);
    advance(progress, 4, 500);
    advance(progress, 1, 500);
    progress.end();
    assertThat(output.toString(UTF_8)).isEqualTo("1,000 of 3,000 rows, 200 rows/s, 10 s left\n");
  }

  @Test
  void rowsBeyondTheCountedOnesGetNoForecast() {
    advance(started(false, 10), 5, 1_000);
    assertThat(output.toString(UTF_8)).isEqualTo("1,000 rows, 200 rows/s\n");
  }

  @Test
  void theSummaryHasEachTableOnce() {
    ExportProgress progress = started(false, 0);
    progress.summarize();
    // A reader that is restarted sends the receipts again.
    progress.show(new Message.Finished(Receipt.of(ROUND, List.of(), null, "")));
    progress.show(new Message.Finished(Receipt.of(ROUND, List.of(), null, "")));
    progress.summarize();
    assertThat(output.toString(UTF_8).lines())
        .containsExactly(
            "There was nothing to export.",
            "Exported 0 rows of shop.orders to lake.orders by the batch path.");
  }

  private ExportProgress started(boolean terminal, long rows) {
    ExportProgress progress =
        new ExportProgress(
            new PrintStream(output, true, UTF_8),
            terminal,
            () -> TimeUnit.SECONDS.toNanos(seconds));
    progress.show(new Message.Started(ROUND, rows, new OperatorID()));
    return progress;
  }

  private void advance(ExportProgress progress, long elapsed, long rows) {
    seconds += elapsed;
    progress.show(new Message.Progress(rows));
  }
}
