package io.flusstiering.options;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.flink.configuration.ConfigOption;
import org.junit.jupiter.api.Test;

/** The tables of docs/options.md are made from the declarations. {@code -Dwrite} renews them. */
class OptionsPageTest {
  private static final Path PAGE = Path.of("../docs/options.md");

  private static final Map<String, List<ConfigOption<?>>> TABLES =
      Map.of(
          "general",
          Options.GENERAL,
          "mirror",
          Options.MIRROR,
          "sink",
          Options.SINK,
          "merge",
          MergeOptions.ALL,
          "completion",
          CompletionOptions.ALL,
          "upkeep",
          UpkeepOptions.ALL);

  @Test
  void thePageHasEveryOptionAsItIsDeclared() throws IOException {
    String page = Files.readString(PAGE);
    for (var table : TABLES.entrySet()) {
      String mark = "<!-- generated: " + table.getKey() + " -->\n";
      int start = page.indexOf(mark) + mark.length();
      assertThat(page).contains(mark);
      page =
          page.substring(0, start)
              + rows(table.getValue())
              + page.substring(page.indexOf("<!-- end -->", start));
    }
    if (System.getProperty("write") != null) {
      Files.writeString(PAGE, page);
    }

    assertThat(PAGE).as("run this test with -Dwrite").hasContent(page);
    assertThat(TABLES.values().stream().flatMap(List::stream)).containsAll(Options.ALL);
  }

  private static String rows(List<ConfigOption<?>> options) {
    StringBuilder rows = new StringBuilder("| Option | Default | Meaning |\n|---|---|---|\n");
    for (ConfigOption<?> option : options) {
      rows.append(
          "| `%s` | %s | %s |\n"
              .formatted(
                  option.key(),
                  Options.shownDefault(option).map(value -> "`" + value + "`").orElse(""),
                  Options.description(option).replaceAll("[*|<$]", "\\\\$0")));
    }
    return rows.toString();
  }
}
