package io.flusstiering.e2e.mirrors;

import static io.flusstiering.e2e.harness.Eventually.await;

import io.flusstiering.FlussTiering;
import io.flusstiering.e2e.harness.RunningJob;
import io.flusstiering.e2e.harness.TestLake;
import io.flusstiering.e2e.harness.TestTable;
import io.flusstiering.playground.Directories;
import io.flusstiering.playground.FlussCluster;
import io.flusstiering.playground.Warehouse;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import org.apache.fluss.metadata.TablePath;

/** A warehouse of one test's own, which no Fluss cluster knows. */
record Destination(TestLake lake, Warehouse warehouse) {
  private static FlussCluster lakeless;

  static Destination of(TestLake lake) {
    Path dir = TestLake.scratch("mirror").resolve("warehouse");
    return new Destination(lake, new Warehouse(lake.format(), dir));
  }

  /** A shared cluster that has no lake configured. */
  static synchronized FlussCluster fluss() {
    if (lakeless == null) {
      lakeless = FlussCluster.start(TestLake.scratch("lakeless"), null, Map.of());
      Runtime.getRuntime().addShutdownHook(new Thread(lakeless::close));
    }
    return lakeless;
  }

  /** A log table with so many rows. */
  static TestTable log(int rows, String name) {
    TestTable table = TestTable.log(fluss(), Map.of());
    table.write(0, rows, name);
    return table;
  }

  static void run(FlussTiering export) throws Exception {
    try (RunningJob job = RunningJob.start(export)) {
      job.awaitEnd();
    }
  }

  Map<String, String> options(TestTable source) {
    Map<String, String> options = new HashMap<>(warehouse.prefixedOptions());
    options.put("fluss.bootstrap.servers", source.cluster().bootstrapServers());
    options.put("tables", source.path().toString());
    options.put("freshness", "200 ms");
    return options;
  }

  FlussTiering mirror(TestTable source) {
    return FlussTiering.mirror(source.path().toString()).options(options(source));
  }

  FlussTiering export(TestTable source) {
    return mirror(source).bounded();
  }

  /** An export into the table that is named after another source. */
  FlussTiering export(TestTable source, TestTable into) {
    return export(source).option("target.table", into.path().getTableName());
  }

  Path directory(TestTable source) {
    return warehouse.directoryOf(source.path());
  }

  Path directory(String database, String table) {
    return warehouse.directoryOf(TablePath.of(database, table));
  }

  List<List<Object>> rows(TestTable source) {
    return lake.read(directory(source), source.columns());
  }

  List<Map<String, String>> snapshots(TestTable source) {
    return lake.snapshots(directory(source));
  }

  void assertHolds(TestTable source) {
    TestTable.assertSameRows(rows(source), source.expected());
  }

  void awaitHolds(TestTable source) {
    awaitHolds(source, source.expected());
  }

  /** Waits until the rows are there, and then requires that each is there once. */
  void awaitHolds(TestTable source, List<List<Object>> expected) {
    await(
        "the rows of " + source.path(),
        () -> new HashSet<>(rows(source)).equals(new HashSet<>(expected)));
    TestTable.assertSameRows(rows(source), expected);
  }

  /** Every file in and beside the warehouse. */
  List<Path> files() {
    return Directories.files(warehouse.dir().getParent());
  }

  static boolean holds(Path file, String text) {
    try {
      return Files.readString(file, StandardCharsets.ISO_8859_1).contains(text);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
