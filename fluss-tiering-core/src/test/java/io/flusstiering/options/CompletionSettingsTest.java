package io.flusstiering.options;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.LocalDateTime;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CompletionSettingsTest {

  @ParameterizedTest
  @CsvSource({
    "watermark.delay, 5",
    "watermark.idle-timeout, soon",
    "sink.watermark-time-zone, Mars/Olympus",
    "partition.idle-time-to-done, 1 h",
    "partition.time-interval, 1 h",
    "partition.time-interval, 0 s",
    "partition.end-input-to-done, yes",
    "partition.mark-done-action, email",
    "partition.mark-done-action, success-file",
    "partition.mark-done-action.mode, event-time",
    "partition.mark-done-action.http.url, ftp:x",
    "partition.timestamp-formatter, {",
    "tag.automatic-creation, true",
    "tag.creation-period, weekly",
    "tag.creation-period-duration, 90 s",
    "tag.num-retained-max, 0"
  })
  void aWrongOrLoneSettingIsNamed(String key, String value) {
    assertThatThrownBy(() -> CompletionSettings.of(List.of(Map.of(key, value))).check(Map.of()))
        .hasMessageStartingWith("Option '" + key + "'");
  }

  @ParameterizedTest
  @CsvSource({
    "daily, with_dashes, '', 2025-01-02",
    "Daily, without_dashes, '', 20250102",
    "hourly, with-dashes, '', 2025-01-02 04",
    "hourly, WITHOUT_DASHES, '', 20250102 04",
    "hourly, without_dashes_and_spaces, '', 2025010204",
    "two-hours, without_dashes, '', 2025-01-02 04",
    "daily, with_dashes, 10 min, 202501020400"
  })
  void tagsAreNamedAsPaimonNamesThem(String period, String style, String duration, String name) {
    Map<String, String> options =
        Map.of(
            "tag.creation-period",
            period,
            "tag.period-formatter",
            style,
            "tag.creation-period-duration",
            duration);
    assertThat(
            CompletionSettings.of(List.of(options))
                .tagNames()
                .format(LocalDateTime.of(2025, 1, 2, 4, 0)))
        .isEqualTo(name);
  }
}
