package io.flusstiering.e2e.completeness;

import static io.flusstiering.e2e.completeness.Events.row;
import static io.flusstiering.e2e.completeness.Stamps.millis;
import static io.flusstiering.e2e.harness.Eventually.await;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.flusstiering.e2e.harness.Rounds;
import io.flusstiering.e2e.harness.TestLake;
import io.flusstiering.e2e.harness.TestTable;
import io.flusstiering.lake.PartitionDoneAction;
import io.flusstiering.round.Plan;
import io.flusstiering.round.Receipt;
import io.flusstiering.round.Written;
import java.io.IOException;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import org.apache.fluss.row.GenericRow;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** When partitions are marked done, round by round. */
class MarkDoneTest {
  private static final long HOUR = 3_600_000;
  private static final Map<String, String> AT_ONCE =
      Map.of("partition.idle-time-to-done", "0 s", "partition.time-interval", "1 d");

  /** A user's action. */
  public static final class Noting implements PartitionDoneAction {
    static final List<Done> NOTED = new CopyOnWriteArrayList<>();

    @Override
    public void markDone(Done done) {
      NOTED.add(done);
    }
  }

  @ParameterizedTest
  @CsvSource({
    "PAIMON, watermark, true",
    "ICEBERG, process-time, true",
    "PAIMON, process-time, false",
    "ICEBERG, watermark, false"
  })
  void nothingIsMarkedEarlyInADaysBacklogWithALaggingBucket(
      TestLake lake, String mode, boolean service) {
    String[] quarters = {"2025060100", "2025060106", "2025060112", "2025060118"};
    Map<String, String> options = new HashMap<>(AT_ONCE);
    options.putAll(
        Map.of(
            "partition.time-interval", "6 h",
            "partition.mark-done-action.mode", mode,
            "watermark.column", "ts",
            "watermark.idle-timeout", "0 s",
            "round.max-rows", "60"));
    if (!service) {
      options.put("partition-by", "dt");
    }
    try (TestTable table =
            service
                ? Events.partitioned(lake, 2, Map.of(), quarters)
                : Events.table(lake, 2, Map.of());
        Rounds rounds =
            service ? Rounds.service(table, options) : Rounds.mirror(table, lake, options)) {
      long day = millis("2025-06-01T00:00:00Z");
      long fast = Events.idIn(table, 0);
      long lagging = Events.idIn(table, 1);
      List<GenericRow> rows = new ArrayList<>();
      for (int hour = 0; hour < 24; hour++) {
        rows.add(row(fast, day + hour * HOUR, quarters[hour / 6]));
        // This bucket spends most of the rounds on the first hours.
        for (int i = 0; i < (hour < 4 ? 60 : 2); i++) {
          rows.add(row(lagging, day + hour * HOUR + i, quarters[hour / 6]));
        }
      }
      table.write(rows);
      Stamps stamps = new Stamps(lake, rounds.directory());
      List<String> reported = new ArrayList<>();
      for (Plan plan = rounds.plan(); plan.round() != null; plan = rounds.plan()) {
        reported.addAll(rounds.run(plan).marked());
        List<List<Object>> waiting = new ArrayList<>(table.expected());
        waiting.removeAll(rounds.read());
        Long watermark = stamps.watermark();
        assertThat(waiting).noneMatch(row -> ((Instant) row.get(1)).toEpochMilli() < watermark);
        assertThat(stamps.marked())
            .noneMatch(done -> waiting.stream().anyMatch(row -> done.equals("dt=" + row.get(2))));
      }
      List<String> complete =
          Arrays.stream(quarters)
              .limit(mode.equals("watermark") ? 3 : 4)
              .map(dt -> "dt=" + dt)
              .toList();
      assertThat(stamps.marked()).isEqualTo(complete);
      assertThat(reported).containsExactlyInAnyOrderElementsOf(complete);
      assertThat(stamps.watermark()).isEqualTo(day + 23 * HOUR + 1);
    }
  }

  @ParameterizedTest
  @EnumSource
  void aRowThatComesDuringTheRoundHoldsTheMarkAndALateOneRenewsIt(TestLake lake) {
    Map<String, String> properties = new HashMap<>();
    AT_ONCE.forEach((key, value) -> properties.put(lake.format() + "." + key, value));
    properties.put("partition.mark-done-action", "Custom, success_file");
    properties.put("partition.mark-done-action.custom.class", Noting.class.getName());
    try (TestTable table = Events.partitioned(lake, 1, properties, "2025-01-01", "2999-01-01");
        Rounds rounds = Rounds.service(table)) {
      Noting.NOTED.clear();
      table.write(row(0, 0L, "2025-01-01"), row(0, 0L, "2999-01-01"));
      rounds.run(rounds.plan());
      Plan idle = rounds.plan();
      List<Written> nothing = rounds.write(idle, rows -> {});
      table.write(row(0, 1L, "2025-01-01"));
      assertThat(rounds.commit(idle, nothing).snapshotId()).isNull();
      assertThat(Noting.NOTED).isEmpty();

      assertThat(marksOf(rounds.catchUp())).containsExactly("dt=2025-01-01");
      assertThat(Noting.NOTED)
          .singleElement()
          .extracting(PartitionDoneAction.Done::values)
          .isEqualTo(Map.of("dt", "2025-01-01"));
      rounds.restart(Map.of());
      assertThat(rounds.catchUp()).isEmpty();

      table.write(row(0, 2L, "2025-01-01"));
      assertThat(marksOf(rounds.catchUp())).containsExactly("dt=2025-01-01");
      assertThat(new Stamps(lake, rounds.directory()).marked()).containsExactly("dt=2025-01-01");
      table.awaitTiered();
      table.assertLakeEqualsModel();
    }
  }

  /** In the JVM's zone, or in UTC, the hour would lie in the future. */
  @ParameterizedTest
  @EnumSource
  void anIdleTableIsMarkedByTheClockOfItsAutomaticPartitions(TestLake lake) {
    ZoneId zone = ZoneId.of("Pacific/Kiritimati");
    String lastHour =
        DateTimeFormatter.ofPattern("uuuuMMddHH").format(ZonedDateTime.now(zone).minusHours(1));
    Map<String, String> properties =
        Map.of(
            "table.auto-partition.enabled", "true",
            "table.auto-partition.time-unit", "HOUR",
            "table.auto-partition.time-zone", zone.getId(),
            "table.auto-partition.num-precreate", "0",
            "partition.time-interval", "1 h",
            "partition.idle-time-to-done", "2 s");
    try (TestTable table = Events.partitioned(lake, 1, properties, lastHour);
        Rounds rounds = Rounds.service(table)) {
      table.write(row(0, 0L, lastHour));
      Instant start = Instant.now();
      await("the mark", () -> marksOf(rounds.catchUp()).contains("dt=" + lastHour));
      assertThat(Instant.now()).isAfter(start.plusSeconds(2));
      assertThat(new Stamps(lake, rounds.directory()).marked()).containsExactly("dt=" + lastHour);
    }
  }

  @ParameterizedTest
  @EnumSource
  void anActionThatFailsOrHangsHoldsUpNoRowsAndOutlivesItsJob(TestLake lake) throws IOException {
    try (Receiver receiver = new Receiver();
        TestTable table = Events.partitioned(lake, 1, AT_ONCE, "2025-01-01", "2999-01-01");
        Rounds rounds =
            Rounds.mirror(
                table,
                lake,
                Map.of(
                    "partition.mark-done-action", "http-report",
                    "partition.mark-done-action.http.url", receiver.url(),
                    "partition.mark-done-action.http.params", "a \"b\""))) {
      receiver.mood = Receiver.Mood.REFUSES;
      table.write(row(0, 0L, "2025-01-01"));
      rounds.run(rounds.plan());
      await(
          "the failure to be reported",
          () -> rounds.run(rounds.plan()).markFailure().matches(".*dt=2025-01-01.*BUSY.*"));
      assertThat(lake.snapshots(rounds.directory())).hasSize(1);

      receiver.mood = Receiver.Mood.HANGS;
      await(
          "the retry",
          () -> rounds.run(rounds.plan()).marked().isEmpty() && receiver.hanging.get() > 0);
      table.write(row(0, 0L, "2999-01-01"));
      assertThat(rounds.run(rounds.plan()).rows()).isEqualTo(1);

      new Stamps(lake, rounds.directory()).expire();
      receiver.mood = Receiver.Mood.ACCEPTS;
      rounds.restart(Map.of());
      assertThat(marksOf(rounds.catchUp())).containsExactly("dt=2025-01-01");
      assertThat(receiver.accepted)
          .singleElement()
          .asString()
          .containsIgnoringWhitespaces("\"partition\":\"dt=2025-01-01/\"")
          .containsIgnoringWhitespaces("\"table\":\"" + table.path() + "\"")
          .contains("a \\\"b\\\"", rounds.directory().toString());
    }
  }

  @ParameterizedTest
  @CsvSource({
    "PAIMON, Europe/Berlin, 2025-10-26, 2025-10-26T23:00:00Z",
    "ICEBERG, America/New_York, 2025-03-09, 2025-03-10T04:00:00Z"
  })
  void aDayOfAClockChangeIsMarkedWhenItEnds(TestLake lake, String zone, String day, String end) {
    Map<String, String> options = new HashMap<>(AT_ONCE);
    options.putAll(
        Map.of(
            "watermark.column",
            "ts",
            "partition.mark-done-action.mode",
            "watermark",
            "sink.watermark-time-zone",
            zone,
            "partition-by",
            "dt"));
    try (TestTable table = Events.table(lake, 1, Map.of());
        Rounds rounds = Rounds.mirror(table, lake, options)) {
      table.write(row(0, millis(end) - 1, day), row(end, "2026-01-01"), row(end, null));
      assertThat(marksOf(rounds.catchUp())).isEmpty();
      table.write(row(0, millis(end) + 1, "2026-01-01"));
      assertThat(marksOf(rounds.catchUp())).containsExactly("dt=" + day);
    }
  }

  @ParameterizedTest
  @CsvSource({"PAIMON, dt, dt=a b%2Fc", "ICEBERG, day(ts), ts_day=2025-01-01"})
  void anExportMarksWhatItWroteOnce(TestLake lake, String partitionBy, String partition) {
    Map<String, String> options =
        Map.of(
            "bounded", "true", "partition.end-input-to-done", "true", "partition-by", partitionBy);
    try (TestTable table = Events.table(lake, 2, Map.of());
        Rounds rounds = Rounds.mirror(table, lake, options)) {
      table.write(row("2025-01-01T23:00:00Z", "a b/c"));
      assertThat(marksOf(rounds.catchUp())).containsExactly(partition);
      assertThat(new Stamps(lake, rounds.directory()).marked()).containsExactly(partition);
      rounds.restart(Map.of());
      table.write(row("2025-01-02T00:00:00Z", "next"));
      assertThat(marksOf(rounds.catchUp())).hasSize(1).doesNotContain(partition);
      TestTable.assertSameRows(rounds.read(), table.expected());
    }
  }

  @ParameterizedTest
  @EnumSource
  void badSettingsAreReportedByName(TestLake lake) {
    Map<Map<String, String>, String> wrong =
        Map.of(
            Map.of("watermark.column", "time"), "'watermark.column' is 'time'",
            Map.of("watermark.column", "dt"), "'watermark.column' is 'dt', of type STRING",
            Map.of("partition.timestamp-pattern", "$dt $hr"),
                "'partition.timestamp-pattern' is '$dt $hr'",
            Map.of("partition.time-interval", ""), "needs 'partition.time-interval'",
            Map.of("partition.mark-done-action.mode", "watermark"), "needs 'watermark.column'",
            Map.of("partition.mark-done-action", "done-partition"),
                "'partition.mark-done-action' has 'done-partition'",
            Map.of(
                    "partition.mark-done-action",
                    "custom",
                    "partition.mark-done-action.custom.class",
                    "no.Such"),
                "'no.Such'",
            Map.of("partition-by", ""), "has no partitions");
    try (TestTable table = Events.partitioned(lake, 1, AT_ONCE, "01-02-2025")) {
      table.write(row(0, 0L, "01-02-2025"));
      wrong.forEach(
          (options, message) -> {
            try (Rounds rounds = Rounds.mirror(table, lake, options)) {
              assertThatThrownBy(rounds::plan).hasMessageContaining(message);
            }
          });
      try (Rounds rounds = Rounds.mirror(table, lake, Map.of())) {
        assertThat(rounds.run(rounds.plan()).markFailure())
            .contains("dt=01-02-2025", "'partition.timestamp-formatter'");
        rounds.restart(Map.of("partition.timestamp-formatter", "dd-MM-yyyy"));
        assertThat(marksOf(rounds.catchUp())).containsExactly("dt=01-02-2025");
      }
    }
  }

  private static List<String> marksOf(List<Receipt> receipts) {
    return receipts.stream().flatMap(receipt -> receipt.marked().stream()).toList();
  }
}
