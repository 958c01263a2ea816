package io.flusstiering.cli;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class OptionsFileTest {
  @TempDir Path dir;

  @Test
  void nestingAndListsAreFlattened() throws IOException {
    String yaml =
        """
        # A comment
        datalake:
          format: paimon
          paimon.warehouse: file:///lake # another
        tables:
          - shop.orders
          - '*.events'
        partition-by: []
        columns: ~
        target.table: 'null'
        """;
    assertThat(read(yaml))
        .isEqualTo(
            Map.of(
                "datalake.format", "paimon",
                "datalake.paimon.warehouse", "file:///lake",
                "tables", "shop.orders,*.events",
                "partition-by", "",
                "columns", "",
                "target.table", "null"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"0123", "0x1F", "1e3", "1.10", "True", "12:30", "2027-01-31T08:00:00Z"})
  void aValueStaysAsItWasTyped(String value) throws IOException {
    assertThat(read("password: " + value)).isEqualTo(Map.of("password", value));
  }

  @ParameterizedTest
  @ValueSource(strings = {"UTF-8", "UTF-16LE", "UTF-16BE"})
  void aFileFromWindowsIsRead(String encoding) throws IOException {
    assertThat(read("\uFEFFpath: /straße\r\nbounded: true\r\n", Charset.forName(encoding)))
        .isEqualTo(Map.of("path", "/straße", "bounded", "true"));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "a: b\npassword: *hunter2",
        "a: b\npassword: hunter2: x",
        "password: x\npassword: hunter2",
        "a: b\npassword: [[hunter2]]",
        "\npassword=hunter2"
      })
  void aMistakeIsPlacedButNotQuoted(String yaml) {
    assertThatThrownBy(() -> read(yaml))
        .hasMessageContainingAll("Option 'config'", "options.yaml, line 2")
        .hasMessageNotContaining("hunter2")
        .hasNoCause();
  }

  @Test
  void anotherEncodingOrNoFileIsRefused() {
    assertThatThrownBy(() -> read("path: /straße\n", ISO_8859_1)).hasMessageContaining("UTF-8");
    assertThatThrownBy(() -> OptionsFile.read(dir.toString())).hasMessageContaining("no file");
  }

  private Map<String, String> read(String yaml) throws IOException {
    return read(yaml, Charset.forName("UTF-8"));
  }

  private Map<String, String> read(String yaml, Charset charset) throws IOException {
    return OptionsFile.read(
        Files.writeString(dir.resolve("options.yaml"), yaml, charset).toString());
  }
}
