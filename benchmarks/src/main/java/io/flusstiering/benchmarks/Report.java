package io.flusstiering.benchmarks;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.ToDoubleFunction;

/** Collects measurements and prints their medians. */
final class Report {
  private static final double MB = 1e6;

  /** Measurements that can be compared; the first variant of each is its baseline. */
  private record Group(String work, String lake) {}

  private final Options options;
  private final Map<Group, Map<String, List<Measurement>>> groups = new LinkedHashMap<>();

  private final StringBuilder notes = new StringBuilder();

  Report(Options options) {
    this.options = options;
  }

  void add(String work, String lake, String variant, Measurement measurement) {
    groups
        .computeIfAbsent(new Group(work, lake), group -> new LinkedHashMap<>())
        .computeIfAbsent(variant, name -> new ArrayList<>())
        .add(measurement);
  }

  /** Returns the line that it adds. */
  String note(Case benchmark, String lake, String figure, String value, double load) {
    String line =
        format("| %s | %s | %s | %s | %.1f |%n", benchmark.label(), lake, figure, value, load);
    notes.append(line);
    return line;
  }

  String toMarkdown() {
    String header = "\n| Case | Lake | Figure | Value | Load average |\n|---|---|---|---|--:|\n";
    return (groups.isEmpty() ? "" : throughputs()) + (notes.isEmpty() ? "" : header + notes);
  }

  private String throughputs() {
    StringBuilder text = new StringBuilder();
    text.append(
        format(
            "Medians at scale %s on %d cores, Java %s. Ratios are to the first line of each case"
                + " and lake.%n%n",
            options.scale(),
            Runtime.getRuntime().availableProcessors(),
            Runtime.version().feature()));
    text.append("| Case | Lake | Job | Runs | Rows | CPU s (range) | Rows per CPU-second | Ratio");
    text.append(" | Rows per second | Ratio | Peak MB | Lake MB | Ratio |\n");
    text.append("|---|---|---|" + "--:|".repeat(10) + "\n");
    groups.forEach(
        (group, variants) -> {
          List<Measurement> baseline = variants.values().iterator().next();
          variants.forEach((name, runs) -> text.append(line(group, name, runs, baseline)));
        });
    return text.toString();
  }

  private static String line(
      Group group, String variant, List<Measurement> runs, List<Measurement> baseline) {
    double[] cpu = sorted(runs, Measurement::cpuSeconds);
    double peak = median(runs, Measurement::peakBytes);
    return format(
        "| %s | %s | %s | %d | %,.0f | %.2f (%.2f-%.2f) | %,.0f | %.2f | %,.0f | %.2f | %s | %,.1f"
            + " | %.2f |%n",
        group.work(),
        group.lake(),
        variant,
        runs.size(),
        median(runs, Measurement::rows),
        median(runs, Measurement::cpuSeconds),
        cpu[0],
        cpu[cpu.length - 1],
        median(runs, Measurement::rowsPerCpuSecond),
        ratio(runs, baseline, Measurement::rowsPerCpuSecond),
        median(runs, Measurement::rowsPerSecond),
        ratio(runs, baseline, Measurement::rowsPerSecond),
        peak == 0 ? "n/a" : format("%,.0f", peak / MB),
        median(runs, Measurement::lakeBytes) / MB,
        ratio(runs, baseline, Measurement::lakeBytes));
  }

  private static double ratio(
      List<Measurement> runs, List<Measurement> baseline, ToDoubleFunction<Measurement> figure) {
    return median(runs, figure) / median(baseline, figure);
  }

  private static double median(List<Measurement> runs, ToDoubleFunction<Measurement> figure) {
    double[] values = sorted(runs, figure);
    return (values[(values.length - 1) / 2] + values[values.length / 2]) / 2;
  }

  private static double[] sorted(List<Measurement> runs, ToDoubleFunction<Measurement> figure) {
    return runs.stream().mapToDouble(figure).sorted().toArray();
  }

  @SuppressWarnings("AnnotateFormatMethod") // The annotation is not on our class path.
  private static String format(String pattern, Object... values) {
    return String.format(Locale.ROOT, pattern, values);
  }
}
