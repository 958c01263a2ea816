package io.flusstiering.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.flusstiering.options.Options;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ArgumentsTest {
  @Test
  void flagsTakeTheirValueInEitherWayAndASwitchNeedsNone() {
    Arguments arguments =
        Arguments.parse("mirror", "--bounded", "--tables", "a.*", "--path=/x=y", "--columns", "-1");
    assertThat(arguments.command()).isEqualTo(JobCommand.MIRROR);
    assertThat(arguments.options())
        .isEqualTo(Map.of("bounded", "true", "tables", "a.*", "path", "/x=y", "columns", "-1"));
  }

  @Test
  void flinksSettingsAreKeptApart() {
    Arguments arguments = Arguments.parse("-Da=1", "--path", "-D", "b=2");
    assertThat(arguments.command()).isEqualTo(JobCommand.SERVICE);
    assertThat(arguments.flink()).isEqualTo(Map.of("a", "1", "b", "2"));
    assertThat(arguments.options()).isEqualTo(Map.of("path", ""));
  }

  @Test
  void flagsWinOverTheFile(@TempDir Path dir) throws IOException {
    Path file = Files.writeString(dir.resolve("o.yaml"), "tables: a.b\nsave_mode: ignore\n");
    assertThat(Arguments.parse("--save-mode", "append", "--config", file.toString()).options())
        .isEqualTo(Map.of("tables", "a.b", "save-mode", "append"));
  }

  @Test
  void mistakesAreNamedButAStrayWordIsNotShown() {
    assertThatThrownBy(() -> Arguments.parse("miror")).hasMessageContaining("Give one of [mirror");
    assertThatThrownBy(() -> Arguments.parse("--path", "a", "--path=b"))
        .hasMessage("Option 'path' is given twice.");
    assertThatThrownBy(() -> Arguments.parse("--fluss.client.password", "open", "sesame"))
        .hasMessageContaining("follows 'fluss.client.password'")
        .hasMessageNotContaining("sesame");
  }

  @Test
  void helpListsTheOptionsOfItsCommand() {
    assertThat(Arguments.parse().help()).isTrue();
    assertThat(Arguments.parse("mirror", "--tables", "a.b", "--help").help()).isTrue();
    assertThat(Help.text(JobCommand.MIRROR))
        .contains(Options.ALL.stream().map(option -> "--" + option.key() + "\n").toList());
    assertThat(Help.text(JobCommand.SERVICE))
        .contains("--datalake.format")
        .doesNotContain("--save-mode");
  }
}
