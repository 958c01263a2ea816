package io.flusstiering.cli;

import io.flusstiering.options.JobOptions;
import io.flusstiering.round.Engine;
import io.flusstiering.round.Recovery;
import io.flusstiering.round.SourceTable;
import io.flusstiering.round.TieringException;
import io.flusstiering.round.Verdict;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.Configuration;

/** Compares lake tables with Fluss, one after the other, in this process. */
final class VerifyCommand implements Command {
  private static final int MOST_PARTS_SHOWN = 20;

  @Override
  public String name() {
    return "verify";
  }

  @Override
  public String summary() {
    return "Compares the lake with Fluss, and fails if they differ. Takes the job's flags.";
  }

  @Override
  public List<ConfigOption<?>> options() {
    return Inspections.OPTIONS;
  }

  @Override
  public Execution prepare(Map<String, String> given, Configuration flink) {
    JobOptions options = new JobOptions(given);
    return () -> {
      try (Engine engine = Inspections.connect(options)) {
        verifyAll(engine);
      }
    };
  }

  private static void verifyAll(Engine engine) {
    List<SourceTable> tables = engine.tiered();
    if (tables.isEmpty()) {
      throw TieringException.permanent("No table is tiered. For a mirror, give its --tables.");
    }
    int unproven = 0;
    for (SourceTable table : tables) {
      try {
        Verdict verdict = engine.verify(table);
        System.out.println(table + ": " + text(verdict));
        if (verdict.differs()) {
          System.out.println(
              "  To rebuild it from Fluss, run '%s' with the same flags."
                  .formatted(Recovery.getCommand(table)));
          unproven++;
        }
      } catch (TieringException e) {
        System.out.println(table + ": could not be read. " + e.getMessage());
        unproven++;
      }
    }
    if (unproven > 0) {
      throw TieringException.permanent(
          "%d of %d tables differ from Fluss or could not be read."
              .formatted(unproven, tables.size()));
    }
  }

  static String text(Verdict verdict) {
    List<Verdict.Part> differing = verdict.parts().stream().filter(Verdict.Part::differs).toList();
    long rows = verdict.parts().stream().mapToLong(part -> part.fluss().rows()).sum();
    List<String> lines = new ArrayList<>();
    if (!differing.isEmpty()) {
      lines.add("DIFFERS");
    } else if (verdict.parts().isEmpty() && !verdict.uncompared().isEmpty()) {
      lines.add("nothing to compare");
    } else {
      lines.add(format("equal, %,d rows in %,d buckets", rows, verdict.parts().size()));
    }
    for (Verdict.Part part : differing.subList(0, Math.min(MOST_PARTS_SHOWN, differing.size()))) {
      lines.add(
          format(
              "  %s: %,d missing, %,d extra, %,d changed. Fluss has %s, the lake %s.",
              part.name(),
              part.missing(),
              part.extra(),
              part.changed(),
              text(part.fluss()),
              text(part.lake())));
      part.samples().forEach(sample -> lines.add("    " + sample));
    }
    if (differing.size() > MOST_PARTS_SHOWN) {
      lines.add(format("  and %,d more buckets", differing.size() - MOST_PARTS_SHOWN));
    }
    verdict.uncompared().forEach(what -> lines.add("  Not compared: " + what));
    return String.join("\n", lines);
  }

  private static String text(Verdict.Sum sum) {
    return format("%,d rows with checksum %016x", sum.rows(), sum.checksum());
  }

  @SuppressWarnings("AnnotateFormatMethod") // The annotation is no dependency of ours.
  private static String format(String pattern, Object... values) {
    return String.format(Locale.ROOT, pattern, values);
  }
}
