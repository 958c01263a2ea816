package io.flusstiering.e2e.sink;

import io.flusstiering.FlussTieringSink;
import io.flusstiering.e2e.harness.TestLake;
import io.flusstiering.e2e.harness.TestTable;
import io.flusstiering.playground.Directories;
import io.flusstiering.playground.Warehouse;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.fluss.metadata.TablePath;

/** The table db.t in a warehouse of one test's own, read by the lake's library. */
record SinkTable(TestLake lake, Warehouse warehouse) {
  static SinkTable of(TestLake lake) {
    return new SinkTable(lake, new Warehouse(lake.format(), TestLake.scratch("sink").resolve("w")));
  }

  Map<String, String> options() {
    Map<String, String> options = new HashMap<>(warehouse.prefixedOptions());
    options.putAll(Map.of("target.database", "db", "target.table", "t"));
    return options;
  }

  /** For the rows of a {@link Feed}. */
  FlussTieringSink sink() {
    return FlussTieringSink.forRows(Feed.TYPE).options(options()).parallelism(2).uid("sink");
  }

  Path dir() {
    return warehouse.directoryOf(TablePath.of("db", "t"));
  }

  List<List<Object>> rows(String... columns) {
    return lake.read(dir(), columns.length == 0 ? Feed.COLUMNS : List.of(columns));
  }

  void assertHolds(List<List<Object>> rows) {
    TestTable.assertSameRows(rows(), rows);
  }

  List<Map<String, String>> snapshots() {
    return lake.snapshots(dir());
  }

  /** Every file in the warehouse. */
  List<Path> files() {
    return Directories.files(warehouse.dir().getParent());
  }
}
