package io.flusstiering.e2e.production;

import static org.assertj.core.api.Assertions.assertThat;

import io.flusstiering.e2e.harness.TestLake;
import io.flusstiering.e2e.harness.TestTable;
import io.flusstiering.playground.Await;
import io.flusstiering.playground.ClassPath;
import io.flusstiering.playground.S3Server;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.fluss.client.admin.Admin;
import org.apache.fluss.metadata.TableChange;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The service, logged in with no right but READ, on a Fluss that keeps everything in S3. */
@Tag("production")
class RemoteStorageTest {
  @Test
  void tiersRemoteLogsAndKvSnapshotsWithTheCredentialsThatFlussHandsOut() {
    try (TestTable keyed = TestTable.keyed(Site.fluss(), Map.of());
        TestTable log = TestTable.log(Site.fluss(), Map.of("table.datalake.enabled", "false"))) {
      keyed.write(0, 500, "in a snapshot");
      for (long first = 0; first < 40_000; first += 2_000) {
        log.write(first, first + 2_000, "in a segment");
      }
      Await.until(
          () -> hasLeftTheDisk(log) && hasKvSnapshot(keyed),
          Site.PATIENCE,
          () -> "Fluss to move data to S3");
      log.alter(TableChange.set("table.datalake.enabled", "true"));
      keyed.write(400, 600, "in the log");
      Site.remoteRequests();

      Map<String, String> lake = Site.inS3("paimon", Site.WAREHOUSE);
      try (BundledJob job =
          BundledJob.start(Site.job(Site.TIERING, "paimon", lake), ClassPath.of())) {
        for (TestTable table : List.of(keyed, log)) {
          job.awaitCommits(table, 1);
          table.awaitTiered();
          table.assertLakeEqualsModel(
              TestLake.PAIMON,
              Site.download(Site.WAREHOUSE + "/e2e.db/" + table.path().getTableName()));
        }
        assertThat(job.process().output()).doesNotContain(Site.PASSWORD, S3Server.SECRET_KEY);
      }
      assertThat(Site.remoteRequests())
          .anyMatch(request -> request.matches("GET /lake/remote/log/.*\\.log"))
          .anyMatch(request -> request.matches("GET /lake/remote/kv/.*/shared/.*"));
    }
  }

  private static boolean hasLeftTheDisk(TestTable table) {
    String name = table.path().getTableName() + "-" + table.info().getTableId();
    Path buckets = table.cluster().dir().resolve("data/e2e").resolve(name);
    return Stream.of("log-0", "log-1")
        .map(buckets::resolve)
        .anyMatch(dir -> Files.exists(dir) && !Files.exists(dir.resolve("0".repeat(20) + ".log")));
  }

  private static boolean hasKvSnapshot(TestTable table) {
    Admin admin = table.cluster().connection().getAdmin();
    return admin.getLatestKvSnapshots(table.path()).join().getSnapshotId(0).isPresent();
  }
}
