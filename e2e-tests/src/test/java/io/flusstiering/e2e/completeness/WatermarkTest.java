package io.flusstiering.e2e.completeness;

import static io.flusstiering.e2e.completeness.Events.row;
import static io.flusstiering.e2e.completeness.Stamps.millis;
import static io.flusstiering.e2e.harness.Eventually.await;
import static org.assertj.core.api.Assertions.assertThat;

import io.flusstiering.Tags;
import io.flusstiering.e2e.faults.Maintenance;
import io.flusstiering.e2e.harness.PaimonDirectory;
import io.flusstiering.e2e.harness.Rounds;
import io.flusstiering.e2e.harness.TestLake;
import io.flusstiering.e2e.harness.TestTable;
import io.flusstiering.paimon.PaimonRead;
import io.flusstiering.round.Receipt;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.apache.fluss.metadata.Schema;
import org.apache.fluss.row.TimestampNtz;
import org.apache.fluss.types.DataTypes;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Watermarks of Fluss tables, and the tags that follow from them. */
class WatermarkTest {

  @ParameterizedTest
  @EnumSource
  void theSlowestBucketSetsTheWatermarkUntilItIsIdle(TestLake lake) {
    try (TestTable table =
            Events.table(lake, 2, Map.of("watermark.column", "TS", "watermark.delay", "1 s"));
        Rounds rounds = Rounds.service(table, Map.of("watermark.idle-timeout", "1 h"))) {
      Stamps stamps = new Stamps(lake, rounds.directory());
      long fast = Events.idIn(table, 0);
      long slow = Events.idIn(table, 1);
      table.write(row(fast, 9_000L, ""));
      rounds.catchUp();
      assertThat(stamps.watermark()).as("while a bucket awaits its first row").isNull();

      table.write(row(slow, 3_000L, ""), row(slow, 2_500L, ""), row(slow, null, ""));
      Receipt receipt = rounds.catchUp().get(0);
      assertThat(stamps.watermark()).isEqualTo(receipt.watermark()).isEqualTo(2_000);
      assertThat(receipt.bytes()).isPositive();

      rounds.restart(Map.of());
      table.write(row(slow, 100L, ""), row(fast, millis("9999-01-01T00:00:00Z"), ""));
      rounds.catchUp();
      assertThat(stamps.watermark()).as("after a late row").isEqualTo(2_000);

      rounds.restart(Map.of("watermark.idle-timeout", "3 s"));
      await(
          "the idle buckets to let go",
          () -> !rounds.catchUp().isEmpty() && stamps.watermark() > 2_000);
      assertThat(stamps.watermark()).as("without the time from the far future").isEqualTo(8_000);

      table.write(row(slow, 4_000L, ""));
      rounds.catchUp();
      assertThat(stamps.watermark()).as("after an idle bucket has woken").isEqualTo(8_000);
      table.assertLakeEqualsModel();
    }
  }

  @ParameterizedTest
  @EnumSource
  void theWatermarkOutlivesAnotherEnginesCompactionAndExpiry(TestLake lake) throws Exception {
    Map<String, String> options =
        Map.of(
            "watermark.column",
            "ts",
            "target.option.bucket",
            "1",
            "target.option.bucket-key",
            "id");
    try (TestTable table = Events.table(lake, 1, Map.of());
        Rounds rounds = Rounds.mirror(table, lake, options)) {
      for (long time : new long[] {4_000, 5_000}) {
        table.write(row(0, time, ""));
        rounds.catchUp();
      }
      Maintenance.compactAndExpire(lake, rounds.directory());
      // This commit has no watermark of its own to offer.
      rounds.restart(Map.of("watermark.delay", "1 min", "watermark.column", ""));
      table.write(row(0, null, ""));
      rounds.catchUp();
      rounds.restart(Map.of("watermark.column", "ts"));
      table.write(row(0, 6_000L, ""));
      rounds.catchUp();
      assertThat(new Stamps(lake, rounds.directory()).watermark()).isEqualTo(5_000);
    }
  }

  @ParameterizedTest
  @EnumSource
  void daysAreTaggedWhereTheyEndInTheirZone(TestLake lake) {
    Map<String, String> options =
        Map.of(
            "watermark.column", "ts",
            "sink.watermark-time-zone", "Europe/Berlin",
            "tag.automatic-creation", "Watermark",
            "tag.automatic-completion", "true",
            "tag.num-retained-max", "3");
    try (TestTable table = Events.table(lake, 1, Map.of());
        Rounds rounds = Rounds.mirror(table, lake, options)) {
      Stamps stamps = new Stamps(lake, rounds.directory());
      long first = tier(table, rounds, "2025-10-25T22:00:00Z");
      // This day has 25 hours.
      tier(table, rounds, "2025-10-26T22:59:59.999Z");
      assertThat(stamps.tags()).isEqualTo(Map.of("2025-10-25", first));
      long second = tier(table, rounds, "2025-10-26T23:00:00Z");
      Tags.inLake(lake.format(), Map.of()).createFromWatermark(stamps.dir().toString(), "mine", 0);
      long third = tier(table, rounds, "2025-10-29T12:00:00Z");
      assertThat(stamps.tags())
          .isEqualTo(
              Map.of(
                  "mine", first, "2025-10-26", second, "2025-10-27", third, "2025-10-28", third));
    }
  }

  @ParameterizedTest
  @EnumSource
  void aTagThatACrashHasLeftOutIsMadeLaterAndLapses(TestLake lake) {
    try (TestTable table = Events.table(lake, 1, Map.of());
        Rounds rounds = Rounds.mirror(table, lake, Map.of("watermark.column", "ts"))) {
      Stamps stamps = new Stamps(lake, rounds.directory());
      long complete = tier(table, rounds, "2025-03-09T07:00:00Z");
      tier(table, rounds, "2025-03-09T07:10:00Z");
      Tags.inLake(lake.format(), Map.of())
          .createFromWatermark(stamps.dir().toString(), "brief", 0, Duration.ofMillis(1));
      // New York's clocks have just skipped the hour from two to three.
      rounds.restart(
          Map.of(
              "tag.automatic-creation", "watermark",
              "tag.creation-period", "hourly",
              "tag.default-time-retained", "1 d",
              "sink.watermark-time-zone", "America/New_York"));
      assertThat(rounds.catchUp()).singleElement().extracting(Receipt::snapshotId).isNull();
      assertThat(stamps.tags()).isEqualTo(Map.of("2025-03-09 01", complete));
    }
  }

  @Test
  void aTagOnAKeyedTableShowsTheRowsThatOnlyACompactionReveals() throws Exception {
    TestLake lake = TestLake.PAIMON;
    Schema schema =
        Schema.newBuilder()
            .column("id", DataTypes.BIGINT())
            .column("ts", DataTypes.TIMESTAMP(9))
            .primaryKey("id")
            .build();
    Map<String, String> properties =
        Map.of(
            "watermark.column", "ts",
            "paimon.deletion-vectors.enabled", "true",
            "paimon.tag.automatic-creation", "watermark",
            // A timestamp without a zone is not shifted by this.
            "paimon.sink.watermark-time-zone", "Asia/Tokyo");
    try (TestTable table =
            TestTable.create(
                lake.cluster(),
                TestTable.describe(lake.cluster(), schema, properties).distributedBy(1).build());
        Rounds rounds = Rounds.service(table)) {
      long evening = millis("2025-01-02T20:00:00Z");
      table.write(TestTable.row(1L, TimestampNtz.fromMillis(evening, 999_999)));
      rounds.catchUp();
      Stamps stamps = new Stamps(lake, rounds.directory());
      assertThat(stamps.watermark()).isEqualTo(evening);
      assertThat(stamps.tags()).containsOnlyKeys("2025-01-01");
      assertThat(
              PaimonRead.rows(
                  PaimonDirectory.open(stamps.dir())
                      .copy(Map.of("scan.tag-name", "2025-01-01"))
                      .newReadBuilder()))
          .hasSize(1);
    }
  }

  private static long tier(TestTable table, Rounds rounds, String time) {
    table.write(row(time, ""));
    List<Receipt> receipts = rounds.catchUp();
    assertThat(receipts).singleElement().extracting(Receipt::markFailure).isEqualTo("");
    return receipts.get(0).snapshotId();
  }
}
