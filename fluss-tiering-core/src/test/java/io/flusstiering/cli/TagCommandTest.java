package io.flusstiering.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.HashMap;
import java.util.Map;
import org.apache.flink.configuration.Configuration;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class TagCommandTest {

  @ParameterizedTest
  @ValueSource(
      strings = {
        "86400000",
        "1970-01-02",
        "1970-01-02 00:00:00",
        "1970-01-02t00:00z",
        "1970-01-02T05:30:00+05:30",
        "1970-01-02T05:30:00+0530",
        "1970-01-01 19:00:00.000 -05",
        "1970-01-02 00:00 UTC",
        "1970-01-02 09:00 Asia/Tokyo",
        "1970-01-02T01:00+01:00[Europe/Berlin]"
      })
  void aWatermarkIsMillisecondsOrAnIsoTime(String text) {
    assertThat(TagCommand.parseWatermark(text)).isEqualTo(86_400_000);
  }

  @ParameterizedTest
  @CsvSource({
    "watermark, yesterday",
    "watermark, 2026-02-30",
    "tag, ''",
    "time-retained, 7",
    "tables, a.b",
    "datalake.format, ''"
  })
  void aWrongFlagIsNamed(String flag, String value) {
    Map<String, String> flags =
        new HashMap<>(
            Map.of("datalake.format", "paimon", "table", "a.b", "tag", "t", "watermark", "1"));
    flags.put(flag, value);
    assertThatThrownBy(() -> new TagCommand().prepare(flags, new Configuration()))
        .hasMessageStartingWith("Option '" + flag + "'");
  }
}
