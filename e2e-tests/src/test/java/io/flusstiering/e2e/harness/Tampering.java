package io.flusstiering.e2e.harness;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.LongFunction;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.OverwriteFiles;
import org.apache.iceberg.PartitionKey;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.data.InternalRecordWrapper;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.encryption.EncryptedFiles;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.formats.FormatModelRegistry;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.io.DataWriter;
import org.apache.paimon.data.BinaryString;
import org.apache.paimon.data.GenericRow;
import org.apache.paimon.data.InternalRow;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.table.sink.BatchTableCommit;
import org.apache.paimon.table.sink.BatchTableWrite;
import org.apache.paimon.table.sink.BatchWriteBuilder;
import org.apache.paimon.utils.InternalRowUtils;

/** Rewrites a table that begins with {@code (id, name)}, by the lake's own library. */
public final class Tampering {
  private Tampering() {}

  /** Replaces each row by one for each name that its id is given. */
  public static void rewrite(TestLake lake, Path dir, LongFunction<List<String>> names)
      throws Exception {
    if (lake == TestLake.PAIMON) {
      rewrite(PaimonDirectory.open(dir), names);
    } else {
      rewrite(IcebergDirectory.open(dir), names);
    }
  }

  @SuppressWarnings("try") // Paimon declares close() to throw Exception.
  private static void rewrite(FileStoreTable table, LongFunction<List<String>> names)
      throws Exception {
    List<GenericRow> rows = new ArrayList<>();
    var read = table.newReadBuilder();
    read.newRead()
        .createReader(read.newScan().plan())
        .forEachRemaining(
            (InternalRow row) -> {
              for (String name : names.apply(row.getLong(0))) {
                GenericRow copy = new GenericRow(row.getFieldCount());
                for (int i = 0; i < row.getFieldCount(); i++) {
                  var type = table.rowType().getTypeAt(i);
                  copy.setField(i, InternalRowUtils.copy(InternalRowUtils.get(row, i, type), type));
                }
                copy.setField(1, BinaryString.fromString(name));
                rows.add(copy);
              }
            });
    BatchWriteBuilder builder = table.newBatchWriteBuilder().withOverwrite();
    try (BatchTableWrite write = builder.newWrite();
        BatchTableCommit commit = builder.newCommit()) {
      for (GenericRow row : rows) {
        write.write(row);
      }
      commit.commit(write.prepareCommit());
    }
  }

  private static void rewrite(Table table, LongFunction<List<String>> names) throws Exception {
    Map<PartitionKey, DataWriter<Record>> writers = new HashMap<>();
    try (CloseableIterable<Record> rows = IcebergGenerics.read(table).build()) {
      for (Record row : rows) {
        PartitionKey partition = new PartitionKey(table.spec(), table.schema());
        partition.partition(new InternalRecordWrapper(table.schema().asStruct()).wrap(row));
        if (!writers.containsKey(partition)) {
          writers.put(partition, newWriter(table, partition));
        }
        for (String name : names.apply((Long) row.get(0))) {
          writers.get(partition).write(row.copy("name", name));
        }
      }
    }
    OverwriteFiles overwrite = table.newOverwrite().overwriteByRowFilter(Expressions.alwaysTrue());
    for (DataWriter<Record> writer : writers.values()) {
      writer.close();
      overwrite.addFile(writer.toDataFile());
    }
    overwrite.commit();
  }

  private static DataWriter<Record> newWriter(Table table, PartitionKey partition)
      throws Exception {
    String location = table.location() + "/data/" + UUID.randomUUID() + ".parquet";
    return FormatModelRegistry.<Record, Object>dataWriteBuilder(
            FileFormat.PARQUET,
            Record.class,
            EncryptedFiles.plainAsEncryptedOutput(table.io().newOutputFile(location)))
        .schema(table.schema())
        .spec(table.spec())
        .partition(table.spec().isPartitioned() ? partition : null)
        .build();
  }
}
