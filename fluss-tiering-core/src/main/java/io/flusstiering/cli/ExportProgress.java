package io.flusstiering.cli;

import io.flusstiering.flink.source.Message;
import io.flusstiering.round.Receipt;
import java.io.PrintStream;
import java.time.Duration;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.LongSupplier;

/** Shows how far an export is: as one redrawn bar on a terminal, and as plain lines elsewhere. */
final class ExportProgress {
  private static final int BAR_WIDTH = 30;
  private static final Duration BETWEEN_LINES = Duration.ofSeconds(5);

  private final PrintStream out;
  private final boolean terminal;
  private final LongSupplier nanoClock;
  private final Map<Long, Long> expected = new HashMap<>();
  private final Map<String, Receipt> receipts = new TreeMap<>();
  private long start;
  private long lastLine;
  private long rows;

  ExportProgress(PrintStream out, boolean terminal, LongSupplier nanoClock) {
    this.out = out;
    this.terminal = terminal;
    this.nanoClock = nanoClock;
  }

  static ExportProgress onConsole() {
    return new ExportProgress(System.out, Terminal.isPresent(), System::nanoTime);
  }

  void show(Message message) {
    long now = nanoClock.getAsLong();
    if (message instanceof Message.Started started) {
      if (expected.isEmpty()) {
        start = now;
        lastLine = now;
      }
      expected.put(started.round().table().id(), started.offsets());
    } else if (message instanceof Message.Finished finished) {
      receipts.put(finished.receipt().table().toString(), finished.receipt());
    } else if (message instanceof Message.Progress progress) {
      rows += progress.rows();
      if (!expected.isEmpty() && (terminal || now - lastLine >= BETWEEN_LINES.toNanos())) {
        lastLine = now;
        out.print(terminal ? "\r" + line(now) + "\u001b[K" : line(now) + "\n");
        out.flush();
      }
    }
  }

  /** Leaves the terminal's line clean. */
  void end() {
    out.print(terminal ? "\r\u001b[K" : "");
  }

  /** To be called once the job has succeeded, and so has committed. */
  void summarize() {
    for (Receipt receipt : receipts.values()) {
      out.printf(
          Locale.ROOT,
          "Exported %,d rows of %s to %s by the %s.%n",
          receipt.rows(),
          receipt.table(),
          receipt.target(),
          receipt.writePath());
    }
    if (receipts.isEmpty()) {
      out.println("There was nothing to export.");
    }
  }

  private String line(long now) {
    long total = expected.values().stream().mapToLong(Long::longValue).sum();
    double rate = rows / Math.max(0.001, (now - start) / 1e9);
    // A kv snapshot's rows are not counted ahead.
    if (rows > total) {
      return String.format(Locale.ROOT, "%,d rows, %,.0f rows/s", rows, rate);
    }
    int filled = (int) (BAR_WIDTH * rows / Math.max(1, total));
    return String.format(
        Locale.ROOT,
        "%s%,d of %,d rows, %,.0f rows/s, %.0f s left",
        terminal ? "[" + "#".repeat(filled) + "-".repeat(BAR_WIDTH - filled) + "] " : "",
        rows,
        total,
        rate,
        (total - rows) / Math.max(1, rate));
  }
}
