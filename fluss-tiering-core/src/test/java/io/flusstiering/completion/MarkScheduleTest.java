package io.flusstiering.completion;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.flusstiering.completion.PendingMarks.LastWrite;
import io.flusstiering.lake.LakePartitions;
import io.flusstiering.lake.PartitionDoneAction;
import io.flusstiering.options.CompletionSettings;
import io.flusstiering.round.Bucket;
import java.time.Instant;
import java.time.ZoneId;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class MarkScheduleTest {
  private static final LastWrite LONG_AGO = new LastWrite(0, null);
  private static final long MINUTE = 60_000;

  /** Partitions that are named by their first value, and whose second is 30. */
  private record Days(List<String> keys) implements LakePartitions {
    @Override
    public Map<String, Long> writtenBy(List<byte[]> results) {
      return Map.of();
    }

    @Override
    public Map<String, String> values(String partition) {
      return Map.of("dt", partition, "dt_minute", "30");
    }

    @Override
    public Optional<ZoneId> zone() {
      return Optional.empty();
    }

    @Override
    public String location() {
      return "";
    }

    @Override
    public Optional<PartitionDoneAction> action(String name, Map<String, String> options) {
      return Optional.empty();
    }
  }

  @ParameterizedTest
  @CsvSource({
    "2025-06-01, 1 d, Asia/Kolkata, 2025-06-01T18:30:00Z",
    "20251026, 1 d, Europe/Berlin, 2025-10-26T23:00:00Z",
    "2025-3-30, 1 d, Europe/Berlin, 2025-03-30T22:00:00Z",
    "2025-10-26 01, 1 h, Europe/Berlin, 2025-10-26T00:00:00Z",
    "2025102602, 1 h, Europe/Berlin, 2025-10-26T02:00:00Z",
    "202510260200, 30 min, Europe/Berlin, 2025-10-26T01:30:00Z",
    "2025-03-30-01, 1 h, Europe/Berlin, 2025-03-30T01:00:00Z",
    "2025-03-30T02:00, 1 h, Europe/Berlin, 2025-03-30T01:00:00Z",
    "2025-06-01 05:00:00, 1 h, UTC, 2025-06-01T06:00:00Z",
    "2025-06-01T05:00:00+00:00, 1 h, UTC, 2025-06-01T06:00:00Z",
    "202501, 31 d, UTC, 2025-02-01T00:00:00Z",
    "2025, 365 d, UTC, 2026-01-01T00:00:00Z"
  })
  void aPartitionIsDueOnceItsZoneHasLeftItForGood(
      String partition, String interval, String zone, Instant end) {
    MarkSchedule schedule =
        schedule(Map.of("partition.time-interval", interval, "partition.time-zone", zone));
    assertThat(schedule.dueAt(partition, LONG_AGO, null))
        .isEqualTo(end.toEpochMilli() + MINUTE + 1);
    long late = end.toEpochMilli() + 5;
    assertThat(schedule.dueAt(partition, new LastWrite(late, null), null))
        .isEqualTo(late + MINUTE + 1);
  }

  @Test
  void byWatermarkLateRowsWaitForTheWatermarkOrTheClock() {
    MarkSchedule schedule = schedule(Map.of("partition.mark-done-action.mode", "watermark"));
    long due = Instant.parse("1970-01-02T00:01:00.001Z").toEpochMilli();
    assertThat(schedule.dueAt("1970-01-01", LONG_AGO, null)).isEqualTo(MarkSchedule.NEVER);
    assertThat(schedule.dueAt("1970-01-01", LONG_AGO, due - 1)).isEqualTo(MarkSchedule.NEVER);
    assertThat(schedule.dueAt("1970-01-01", LONG_AGO, due)).isZero();
    LastWrite late = new LastWrite(7, due);
    assertThat(schedule.dueAt("1970-01-01", late, due + MINUTE)).isEqualTo(7 + MINUTE + 1);
    assertThat(schedule.dueAt("1970-01-01", late, due + MINUTE + 1)).isZero();
  }

  @Test
  void thePatternTakesTheLongestKeyAndValuesStayText() {
    MarkSchedule schedule =
        schedule(
            Map.of(
                "partition.timestamp-pattern", "$dt 00:$dt_minute", "partition.time-zone", "UTC"));
    assertThat(schedule.dueAt("1970-01-01", LONG_AGO, null)).isEqualTo((24 * 60 + 31) * MINUTE + 1);
    assertThatThrownBy(() -> schedule.dueAt("$dt_minute", LONG_AGO, null))
        .hasMessageContaining("'$dt_minute 00:30' is no time");
  }

  @Test
  void readsWhatVersion1HasStored() {
    String pending = "1;dt%3Da%3Bb%2Fhr%3D1,1700000000000,-5;dt%3Dc,7,";
    Map<String, LastWrite> marks =
        Map.of(
            "dt=a;b/hr=1", new LastWrite(1_700_000_000_000L, -5L), "dt=c", new LastWrite(7, null));
    assertThat(PendingMarks.read(Map.of("fluss-tiering.pending", pending))).isEqualTo(marks);
    assertThat(PendingMarks.format(new TreeMap<>(marks))).isEqualTo(pending);
    String clocks = "1;9000;0=9000,3/1=-4;0=1700000000000,3/1=8";
    BucketClocks read = BucketClocks.read(Map.of("fluss-tiering.clocks", clocks));
    assertThat(read.highest()).isEqualTo(9000);
    assertThat(read.times()).containsEntry(new Bucket(3L, 1), -4L);
    assertThat(read.format()).isEqualTo(clocks);
    assertThatThrownBy(() -> PendingMarks.read(Map.of("fluss-tiering.pending", "2;x")))
        .hasMessageContaining("Upgrade");
  }

  private static MarkSchedule schedule(Map<String, String> options) {
    Map<String, String> usual =
        Map.of("partition.idle-time-to-done", "1 min", "partition.time-interval", "1 d");
    return MarkSchedule.of(
        CompletionSettings.of(List.of(usual, options)), new Days(List.of("dt", "dt_minute")));
  }
}
