package io.flusstiering.e2e.faults;

import io.flusstiering.e2e.harness.IcebergDirectory;
import io.flusstiering.e2e.harness.PaimonDirectory;
import io.flusstiering.e2e.harness.TestLake;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.RewriteFiles;
import org.apache.iceberg.Table;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.paimon.data.BinaryRow;
import org.apache.paimon.options.ExpireConfig;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.table.sink.BatchTableCommit;
import org.apache.paimon.table.sink.BatchTableWrite;
import org.apache.paimon.table.sink.BatchWriteBuilder;

/** What another engine does to a table of one bucket, by the lake's own library. */
public final class Maintenance {
  private Maintenance() {}

  /** Rewrites the data files, and expires every snapshot but that of the rewrite. */
  public static void compactAndExpire(TestLake lake, Path dir) throws Exception {
    if (lake == TestLake.PAIMON) {
      compactAndExpire(PaimonDirectory.open(dir));
    } else {
      compactAndExpire(IcebergDirectory.open(dir));
    }
  }

  @SuppressWarnings("try") // Paimon declares close() to throw Exception.
  private static void compactAndExpire(FileStoreTable table) throws Exception {
    BatchWriteBuilder builder = table.newBatchWriteBuilder();
    try (BatchTableWrite write = builder.newWrite();
        BatchTableCommit commit = builder.newCommit()) {
      write.compact(BinaryRow.EMPTY_ROW, 0, true);
      commit.commit(write.prepareCommit());
    }
    table
        .newExpireSnapshots()
        .config(
            ExpireConfig.builder()
                .snapshotRetainMin(1)
                .snapshotRetainMax(1)
                .snapshotTimeRetain(Duration.ZERO)
                .build())
        .expire();
  }

  private static void compactAndExpire(Table table) throws Exception {
    RewriteFiles rewrite = table.newRewrite();
    try (CloseableIterable<FileScanTask> tasks = table.newScan().planFiles()) {
      for (FileScanTask task : tasks) {
        Path old = Path.of(task.file().location().replaceFirst("^file:", ""));
        Path copy = Files.copy(old, old.resolveSibling("rewritten-" + old.getFileName()));
        rewrite.deleteFile(task.file());
        rewrite.addFile(
            DataFiles.builder(table.spec()).copy(task.file()).withPath("file:" + copy).build());
      }
    }
    rewrite.commit();
    table.expireSnapshots().expireOlderThan(Long.MAX_VALUE).retainLast(1).commit();
  }
}
