package io.flusstiering.e2e.completeness;

import static org.assertj.core.api.Assertions.assertThat;

import io.flusstiering.e2e.harness.IcebergDirectory;
import io.flusstiering.e2e.harness.Rounds;
import io.flusstiering.e2e.harness.TestLake;
import io.flusstiering.e2e.harness.TestTable;
import io.flusstiering.playground.ClassPath;
import io.flusstiering.playground.SqlClient;
import io.flusstiering.playground.Warehouse;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** Tags in Flink's SQL client, with our bundles beside the lakes' own connectors. */
class SqlTagTest {
  private static final Map<String, String> TIMED = Map.of("watermark.column", "ts");

  @Test
  void ourProcedureAgreesWithPaimonsAndEachLakesConnectorReadsTheTag() {
    try (TestTable paimon = Events.table(TestLake.PAIMON, 1, TIMED);
        TestTable iceberg = Events.table(TestLake.ICEBERG, 1, TIMED)) {
      List<Long> paimonIds = tierThreeRows(paimon);
      List<Long> icebergIds = tierThreeRows(iceberg);
      String script =
          "SET 'execution.runtime-mode' = 'batch';\n"
              + catalogs(TestLake.PAIMON)
              + catalogs(TestLake.ICEBERG)
              + """
              CALL paimon.sys.create_tag_from_watermark(`table` => '%1$s', tag => 'theirs', `watermark` => 1500);
              CALL our_paimon.sys.create_tag_from_watermark(`table` => '%1$s', tag => 'ours', `watermark` => 1500);
              CALL our_iceberg.sys.create_tag_from_watermark('%2$s', 'ours', 2000);
              CALL our_iceberg.sys.create_tag_from_watermark('%2$s', 'brief', 1, '1 d');
              SELECT id FROM paimon.%1$s /*+ OPTIONS('scan.tag-name' = 'ours') */ ORDER BY id;
              SELECT id FROM iceberg.%2$s /*+ OPTIONS('tag' = 'ours') */ ORDER BY id;
              """
                  .formatted(paimon.path(), iceberg.path());
      ClassPath lib = ClassPath.sqlClient();
      for (TestLake lake : TestLake.values()) {
        lib =
            lib.plus(ClassPath.bundle(lake.format())).plus(ClassPath.lakeConnector(lake.format()));
      }

      String output = SqlClient.run(lib, script);

      List<List<String>> rows = SqlClient.rows(output);
      String paimonTime = rows.get(0).get(2);
      assertThat(rows)
          .as(output)
          .containsExactly(
              List.of("theirs", paimonIds.get(1).toString(), paimonTime, "2000"),
              List.of("ours", paimonIds.get(1).toString(), paimonTime, "2000"),
              List.of(
                  "ours", icebergIds.get(1).toString(), timeOf(iceberg, icebergIds.get(1)), "2000"),
              List.of(
                  "brief",
                  icebergIds.get(0).toString(),
                  timeOf(iceberg, icebergIds.get(0)),
                  "1000"),
              List.of("1"),
              List.of("2"),
              List.of("1"),
              List.of("2"));
    }
  }

  /** Returns the snapshots, whose watermarks are 1000, 2000 and 3000. */
  private static List<Long> tierThreeRows(TestTable table) {
    List<Long> snapshots = new ArrayList<>();
    try (Rounds rounds = Rounds.service(table)) {
      for (long id = 1; id <= 3; id++) {
        table.write(Events.row(id, id * 1000, ""));
        snapshots.add(rounds.run(rounds.plan()).snapshotId());
      }
    }
    return snapshots;
  }

  private static String catalogs(TestLake lake) {
    Warehouse warehouse = Warehouse.of(lake.cluster());
    Map<String, String> ours = new HashMap<>(warehouse.prefixedOptions());
    ours.put("type", "fluss-tiering");
    return SqlClient.createLakeCatalog(lake.format(), lake.format(), warehouse.options())
        + "CREATE CATALOG our_%s WITH (%s);\n".formatted(lake.format(), SqlClient.options(ours));
  }

  private static String timeOf(TestTable iceberg, long snapshot) {
    return Long.toString(
        IcebergDirectory.open(iceberg.lakeDirectory()).snapshot(snapshot).timestampMillis());
  }
}
