package io.flusstiering.e2e.mirrors;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** A fenced block of the README or of a page in docs/. */
record Example(String place, String language, String text) {
  private static final Path ROOT = Path.of("..");
  private static final Pattern FENCE =
      Pattern.compile("^ *```(\\w*)\\n(.*?)^ *```$", Pattern.MULTILINE | Pattern.DOTALL);
  private static final List<String> CODE =
      List.of("sql", "java", "yaml", "yml", "sh", "bash", "shell");
  private static final Pattern USE =
      Pattern.compile("flink run|'fluss-tiering'|FlussTiering\\.\\w+\\(");

  /** These build, test or measure the project, and so cannot be run from within its tests. */
  private static final Pattern EXEMPT_LINE =
      Pattern.compile("\\s*((\\./(demo|benchmark|chaos)|(\\./)?\\.ci/run|mvn)(\\s.*)?|#.*)?");

  static List<Example> all() throws IOException {
    List<Example> examples = new ArrayList<>();
    try (Stream<Path> top = Files.list(ROOT);
        Stream<Path> docs = Files.list(ROOT.resolve("docs"))) {
      Stream<Path> readme = top.filter(file -> file.endsWith("README.md"));
      for (Path page : Stream.concat(readme, docs.sorted()).toList()) {
        String text = page.toString().endsWith(".md") ? Files.readString(page) : "";
        for (MatchResult block : FENCE.matcher(text).results().toList()) {
          long line = text.substring(0, block.start()).lines().count() + 1;
          examples.add(
              new Example(page.getFileName() + ":" + line, block.group(1), block.group(2)));
        }
      }
    }
    return examples.stream().filter(Example::mustRun).toList();
  }

  boolean isService() {
    return isInspection() || (!text.contains("tables") && !text.contains("mirror") && !isSink());
  }

  /** Whether it inspects or rebuilds tables that the service has tiered. */
  boolean isInspection() {
    return Pattern.compile("jar (status|verify|resync)|'status'").matcher(text).find();
  }

  /** Whether it tags a table that the service has tiered with a watermark. */
  boolean isTagging() {
    return Pattern.compile("jar tag|(?i)from_?watermark").matcher(text).find();
  }

  /** The sink's examples make up the ids of the orders, and end. */
  boolean isSink() {
    return text.contains("fluss-tiering-sink") || text.contains("FlussTieringSink");
  }

  boolean isExport() {
    return text.contains("bounded");
  }

  @Override
  public String toString() {
    return place + " " + language;
  }

  private boolean mustRun() {
    return (CODE.contains(language) || USE.matcher(text).find())
        && !text.replace("\\\n", " ").lines().allMatch(EXEMPT_LINE.asMatchPredicate());
  }
}
