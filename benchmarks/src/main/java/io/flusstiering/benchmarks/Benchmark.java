package io.flusstiering.benchmarks;

import io.flusstiering.playground.Directories;
import java.nio.file.Path;

/** Runs the chosen cases on the chosen lakes and prints a Markdown report. */
public final class Benchmark {
  private Benchmark() {}

  public static void main(String[] args) {
    Options options;
    try {
      options = Options.parse(args);
    } catch (IllegalArgumentException e) {
      System.err.println(e.getMessage() + " See ./benchmark --help.");
      System.exit(2);
      return;
    }
    if (options.help()) {
      System.out.print(Options.USAGE);
      return;
    }
    Path dir = Directories.createUnique(options.dir(), "run");
    System.err.println("Logs are in " + dir);
    Report report = new Report(options);
    for (Case benchmark : options.cases()) {
      for (String lake : options.lakes()) {
        // A cluster of its own, so that no case pays for the tables of another.
        try (Bench bench = new Bench(dir, benchmark, lake, options, report)) {
          benchmark.run(bench);
        }
        Directories.write(dir.resolve("report.md"), report.toMarkdown());
      }
    }
    System.out.print(report.toMarkdown());
  }
}
