package io.flusstiering.e2e.mirrors;

import static org.assertj.core.api.Assertions.assertThat;

import io.flusstiering.playground.Build;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class LinksTest {
  private static final Path README = Build.root().resolve("README.md");
  private static final Pattern LINK = Pattern.compile("]\\((?!https?:)([^)#]*)(?:#([^)]*))?\\)");

  @Test
  void everyLinkLeadsToAFileAndToItsHeading() throws IOException {
    List<Path> pages = new ArrayList<>(List.of(README, README.resolveSibling("CHANGELOG.md")));
    pages.addAll(docs());
    List<String> broken = new ArrayList<>();
    for (Path page : pages) {
      for (MatchResult link : LINK.matcher(prose(page)).results().toList()) {
        Path target = link.group(1).isEmpty() ? page : page.resolveSibling(link.group(1));
        String anchor = link.group(2);
        if (!Files.exists(target) || (anchor != null && !anchors(target).contains(anchor))) {
          broken.add(page.getFileName() + ": " + link.group());
        }
      }
    }
    assertThat(broken).isEmpty();
  }

  @Test
  void theReadmeLeadsToEveryPage() throws IOException {
    assertThat(Files.readString(README))
        .contains(docs().stream().map(page -> "(docs/" + page.getFileName()).toList());
  }

  private static List<Path> docs() throws IOException {
    try (Stream<Path> files = Files.list(README.resolveSibling("docs"))) {
      return files.filter(file -> file.toString().endsWith(".md")).toList();
    }
  }

  /** As GitHub makes them of headings. */
  private static List<String> anchors(Path page) throws IOException {
    return prose(page)
        .lines()
        .filter(line -> line.startsWith("#"))
        .map(line -> line.toLowerCase(Locale.ROOT).replaceAll("[^\\w -]", ""))
        .map(words -> words.strip().replace(' ', '-'))
        .toList();
  }

  private static String prose(Path page) throws IOException {
    return Files.readString(page).replaceAll("(?s)```.*?```", "");
  }
}
