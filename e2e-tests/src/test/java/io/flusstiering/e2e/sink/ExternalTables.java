package io.flusstiering.e2e.sink;

import static org.assertj.core.api.Assertions.assertThat;

import io.flusstiering.e2e.harness.PaimonDirectory;
import io.flusstiering.e2e.harness.TestLake;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.hadoop.conf.Configuration;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.expressions.Literal;
import org.apache.iceberg.hadoop.HadoopTables;
import org.apache.iceberg.types.Types;
import org.apache.paimon.data.InternalRow;
import org.apache.paimon.fs.local.LocalFileIO;
import org.apache.paimon.reader.RecordReader;
import org.apache.paimon.schema.FileSystemSchemaManager;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.table.source.ScanMode;
import org.apache.paimon.table.source.Split;
import org.apache.paimon.types.DataTypes;

/** Tables {@code (k, p, v, ts, extra)} that a lake's own library creates and reads. */
final class ExternalTables {
  static final String[] COLUMNS = {"k", "p", "v", "ts", "extra"};
  static final String DEFAULT_EXTRA = "none";

  private ExternalTables() {}

  /**
   * Creates the table with the key {@code (k, p)} if {@code isKeyed}.
   *
   * @param hasDefault whether {@code extra} has a default, which needs Iceberg's format 3
   */
  static void create(
      SinkTable table,
      boolean isKeyed,
      boolean isPartitioned,
      boolean hasDefault,
      Map<String, String> options)
      throws Exception {
    if (table.lake() == TestLake.PAIMON) {
      var schema =
          org.apache.paimon.schema.Schema.newBuilder()
              .column("k", DataTypes.INT())
              .column("p", DataTypes.STRING())
              .column("v", DataTypes.BIGINT())
              .column("ts", DataTypes.BIGINT())
              .column("extra", DataTypes.STRING(), null, hasDefault ? DEFAULT_EXTRA : null)
              .partitionKeys(isPartitioned ? List.of("p") : List.of())
              .options(options);
      if (isKeyed) {
        schema.primaryKey("k", "p").option("bucket", "2");
      }
      new FileSystemSchemaManager(
              LocalFileIO.create(), new org.apache.paimon.fs.Path(table.dir().toString()))
          .createTable(schema.build());
      return;
    }
    Types.NestedField.Builder extra =
        Types.NestedField.optional("extra").withId(5).ofType(Types.StringType.get());
    Schema schema =
        new Schema(
            List.of(
                Types.NestedField.builder()
                    .isOptional(!isKeyed)
                    .withId(1)
                    .withName("k")
                    .ofType(Types.IntegerType.get())
                    .build(),
                Types.NestedField.builder()
                    .isOptional(!isKeyed)
                    .withId(2)
                    .withName("p")
                    .ofType(Types.StringType.get())
                    .build(),
                Types.NestedField.optional(3, "v", Types.LongType.get()),
                Types.NestedField.optional(4, "ts", Types.LongType.get()),
                (hasDefault ? extra.withWriteDefault(Literal.of(DEFAULT_EXTRA)) : extra).build()),
            isKeyed ? Set.of(1, 2) : Set.of());
    new HadoopTables(new Configuration())
        .create(
            schema,
            isPartitioned
                ? PartitionSpec.builderFor(schema).identity("p").build()
                : PartitionSpec.unpartitioned(),
            options,
            table.dir().toString());
  }

  /** The rows that a Paimon table's changelog leaves. Each retraction must match a row. */
  static List<List<Object>> replayChangelog(SinkTable table) throws IOException {
    FileStoreTable paimon = PaimonDirectory.open(table.dir());
    List<List<Object>> rows = new ArrayList<>();
    for (long id = 1; id <= table.snapshots().size(); id++) {
      for (Split split :
          paimon
              .newSnapshotReader()
              .withSnapshot(id)
              .withMode(ScanMode.CHANGELOG)
              .read()
              .splits()) {
        try (RecordReader<InternalRow> reader = paimon.newRead().createReader(split)) {
          reader.forEachRemaining(
              change -> {
                List<Object> row =
                    Arrays.asList(
                        change.getInt(0),
                        change.getString(1).toString(),
                        change.isNullAt(2) ? null : change.getLong(2),
                        change.isNullAt(3) ? null : change.getLong(3),
                        change.isNullAt(4) ? null : change.getString(4).toString());
                assertThat(change.getRowKind().isAdd() ? rows.add(row) : rows.remove(row))
                    .as("%s retracts a row", row)
                    .isTrue();
              });
        }
      }
    }
    return rows;
  }
}
