package io.flusstiering.e2e.lifecycle;

import static org.assertj.core.api.Assertions.assertThat;

import io.flusstiering.e2e.harness.TestLake;
import io.flusstiering.e2e.harness.TestTable;
import io.flusstiering.engine.TieringEngine;
import io.flusstiering.options.JobOptions;
import io.flusstiering.playground.Directories;
import io.flusstiering.playground.JavaProcess;
import io.flusstiering.playground.Warehouse;
import io.flusstiering.round.Engine;
import io.flusstiering.round.Plan;
import io.flusstiering.round.Run;
import io.flusstiering.round.SourceTable;
import io.flusstiering.testing.Pairs;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.apache.fluss.metadata.Schema;
import org.apache.fluss.types.DataTypes;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Traces a job's system calls, to show that what a snapshot references is synced before it is
 * published.
 */
@Tag("production")
class SyncOrderTest {
  private static final Pattern CREATE =
      Pattern.compile("openat\\(.*?\"(.*?)\", \\S*O_CREAT|mkdir(?:at)?\\(.*?\"(.*?)\"");
  private static final Pattern SYNC = Pattern.compile("f(?:data)?sync\\(\\d+<(.*?)>");
  private static final Pattern PUBLISH =
      Pattern.compile(
          "link(?:at)?\\(.*?\"(.*?)\".*?\"(.*/(?:snapshot-\\d+|v\\d+\\.metadata\\.json))\"");

  /** Readers fall back on a listing if a hint is empty or stale. */
  private static final Pattern HINT = Pattern.compile("LATEST|EARLIEST|version-hint");

  @ParameterizedTest
  @CsvSource({"PAIMON, false", "ICEBERG, false", "PAIMON, true", "ICEBERG, true"})
  void filesAndDirectoriesAreSyncedBeforeEachSnapshot(TestLake lake, boolean usesJdbc)
      throws IOException {
    Schema schema =
        TestTable.idAndName()
            .column("version", DataTypes.INT())
            .column("deleted", DataTypes.BOOLEAN())
            .build();
    Path scratch = TestLake.scratch("sync");
    Warehouse warehouse =
        new Warehouse(lake.format(), Directories.create(scratch.resolve("warehouse")));
    Map<String, String> options = new HashMap<>(warehouse.prefixedOptions());
    options.putAll(
        Pairs.parse(
            "primary-key=id,name partition-by=name ordering-column=version delete.column=deleted round.max-rows=20 lake.tiering.auto-compaction=false"));
    if (usesJdbc) {
      String prefix = "datalake." + lake.format();
      options.putAll(
          Map.of(
              prefix + (lake == TestLake.PAIMON ? ".metastore" : ".type"),
              "jdbc",
              prefix + ".uri",
              "jdbc:sqlite:" + scratch.resolve("catalog.db"),
              prefix + ".lock.enabled",
              "false"));
    }
    try (TestTable table = Sources.create(schema)) {
      table.write(
          IntStream.range(1, 61)
              .mapToObj(i -> TestTable.row(i % 14L, "p" + i % 2, i, i % 5 == 0))
              .toList());
      options.putAll(
          Map.of(
              "fluss.bootstrap.servers",
              table.cluster().bootstrapServers(),
              "tables",
              table.path().toString()));

      assertThat(
              countSyncedCommits(
                  trace(options, scratch),
                  warehouse.directoryOf(table.path()),
                  usesJdbc && lake == TestLake.ICEBERG))
          .isEqualTo(3);
    }
  }

  private static List<String> trace(Map<String, String> options, Path scratch) throws IOException {
    Path trace = scratch.resolve("trace");
    List<String> command =
        new ArrayList<>(
            List.of(
                "strace",
                "--follow-forks",
                "--seccomp-bpf",
                "--decode-fds=path",
                "--string-limit=4096",
                "--trace=openat,mkdir,mkdirat,link,linkat,fsync,fdatasync",
                "--output=" + trace,
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "--add-opens=java.base/java.nio=ALL-UNNAMED",
                "-XX:TieredStopAtLevel=1",
                "-cp",
                System.getProperty("java.class.path"),
                Mirror.class.getName()));
    options.forEach((key, value) -> command.add(key + "=" + value));
    try (JavaProcess job =
        JavaProcess.program(new ProcessBuilder(command), scratch.resolve("job.log"))) {
      job.awaitSuccess(TestTable.PATIENCE);
    }
    return Files.readAllLines(trace);
  }

  /** Fails at a commit that precedes a sync. A JDBC catalog's commit is a sync of its database. */
  private static int countSyncedCommits(List<String> calls, Path table, boolean commitsToDatabase) {
    // Each file whose content, or directory whose entries, a power loss could still take.
    Set<Path> unsynced = new HashSet<>();
    boolean hasNewMetadata = false;
    int commitCount = 0;
    for (String call : calls) {
      Matcher create = CREATE.matcher(call);
      Matcher sync = SYNC.matcher(call);
      Matcher publish = PUBLISH.matcher(call);
      if (create.find() && !call.contains("= -1")) {
        Path path = Path.of(Objects.requireNonNullElse(create.group(1), create.group(2)));
        if (path.startsWith(table) && !HINT.matcher(path.toString()).find()) {
          unsynced.addAll(
              create.group(1) == null
                  ? List.of(path.getParent())
                  : List.of(path, path.getParent()));
          hasNewMetadata |= path.toString().endsWith(".metadata.json");
        }
      } else if (sync.find()
          && commitsToDatabase
          && hasNewMetadata
          && sync.group(1).contains("catalog.db")) {
        assertThat(unsynced).as("unsynced at %s", call).isEmpty();
        hasNewMetadata = false;
        commitCount++;
      } else if (sync.find(0)) {
        unsynced.remove(Path.of(sync.group(1)));
      } else if (publish.find()) {
        // A catalog renames its schema file, so that is synced under its final name.
        unsynced.removeIf(
            path ->
                path.getFileName().toString().startsWith(".schema-")
                    && calls.stream()
                        .anyMatch(
                            other -> other.contains("sync(") && other.contains("/schema-0>")));
        assertThat(unsynced).as("unsynced at %s", call).isEmpty();
        unsynced.add(Path.of(publish.group(2)).getParent());
        commitCount++;
      }
    }
    assertThat(unsynced).as("unsynced after the last commit").isEmpty();
    return commitCount;
  }

  /** Tiers one table until the lake lacks nothing. Its arguments are the options. */
  public static final class Mirror {
    private Mirror() {}

    public static void main(String[] arguments) {
      JobOptions options = new JobOptions(Pairs.parse(String.join(" ", arguments)));
      try (Engine engine =
          new TieringEngine(options, new Run("run", "job", 0), TestLake.scratch("temp"))) {
        SourceTable table = engine.tiered().get(0);
        for (Plan plan = engine.plan(table, 1);
            plan.round() != null;
            plan = engine.plan(table, 1)) {
          engine.commit(
              plan.round(),
              List.of(
                  engine.write(
                      plan.round().split(0, plan.slices().get(0)),
                      rowCount -> {},
                      () -> 64 << 20)));
        }
      }
      System.exit(0);
    }
  }
}
