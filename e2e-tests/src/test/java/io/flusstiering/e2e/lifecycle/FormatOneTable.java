package io.flusstiering.e2e.lifecycle;

import io.flusstiering.e2e.harness.TestTable;
import io.flusstiering.playground.FlussCluster;
import io.flusstiering.testing.Pairs;
import java.nio.file.Path;
import java.util.Locale;
import java.util.Map;
import org.apache.fluss.metadata.Schema;
import org.apache.fluss.metadata.TablePath;
import org.apache.fluss.types.DataTypes;

/**
 * The tables of the fixtures {@code format-1/<lake>.zip}. Release fe75878 tiered {@link
 * #writeFirstRows} of each in two rounds, as {@code v1.<name>} into the warehouse {@link
 * #WAREHOUSE}. Another engine then compacted the mirror and expired all other snapshots.
 */
enum FormatOneTable {
  SERVICE(""),
  MIRROR(""),
  MERGED("primary-key=id ordering-column=version delete.column=deleted"),
  MARKS("partition-by=day partition.time-interval=1d partition.idle-time-to-done=30000d");

  /** Iceberg's manifests hold absolute paths. */
  static final Path WAREHOUSE = Path.of("/tmp/fluss-tiering-format-1");

  private final String options;

  FormatOneTable(String options) {
    this.options = options;
  }

  TablePath getPath() {
    return TablePath.of("v1", name().toLowerCase(Locale.ROOT));
  }

  Map<String, String> getOptions() {
    return Pairs.parse(options);
  }

  TestTable createSource(FlussCluster cluster) {
    Schema.Builder schema =
        Schema.newBuilder()
            .column("id", DataTypes.BIGINT())
            .column("day", DataTypes.STRING())
            .column("version", DataTypes.INT())
            .column("deleted", DataTypes.BOOLEAN());
    Map<String, String> properties =
        Map.of("table.datalake.enabled", String.valueOf(this == SERVICE));
    return TestTable.create(
        cluster,
        getPath(),
        TestTable.describe(
                cluster, (this == SERVICE ? schema.primaryKey("id") : schema).build(), properties)
            .distributedBy(1)
            .build());
  }

  void writeFirstRows(TestTable table, Runnable afterEachWrite) {
    table.write(
        TestTable.row(1L, "2020-01-01", 1, false),
        TestTable.row(2L, "2020-01-01", 1, false),
        TestTable.row(3L, "2020-01-01", 1, false));
    afterEachWrite.run();
    table.write(
        TestTable.row(1L, "2020-01-01", 5, true), TestTable.row(2L, "2020-01-01", 5, false));
    afterEachWrite.run();
  }
}
