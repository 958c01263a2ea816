package io.flusstiering.e2e.values;

import io.flusstiering.e2e.harness.TestTable;
import io.flusstiering.round.Bucket;
import io.flusstiering.testing.Values;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.apache.fluss.client.metadata.LakeSnapshot;
import org.apache.fluss.client.table.scanner.ScanRecord;
import org.apache.fluss.client.table.scanner.log.LogScanner;
import org.apache.fluss.client.table.scanner.log.ScanRecords;
import org.apache.fluss.metadata.TableBucket;
import org.apache.fluss.record.ChangeType;

/** The log of an unpartitioned table without empty batches, as Fluss's own client reads it. */
record FlussLog(List<Change> changes) {
  record Change(int bucket, long offset, long timestamp, ChangeType type, List<Object> row) {
    boolean isBelow(Map<Bucket, Long> offsets) {
      return offset < offsets.getOrDefault(new Bucket(null, bucket), 0L);
    }
  }

  static FlussLog of(TestTable table) throws Exception {
    List<Change> changes = new ArrayList<>();
    long count = table.endOffsets();
    long deadline = System.nanoTime() + TestTable.PATIENCE.toNanos();
    try (LogScanner scanner =
        table.cluster().connection().getTable(table.path()).newScan().createLogScanner()) {
      for (int bucket = 0; bucket < table.info().getNumBuckets(); bucket++) {
        scanner.subscribeFromBeginning(bucket);
      }
      while (changes.size() < count) {
        if (System.nanoTime() - deadline > 0) {
          throw new AssertionError("Read only " + changes.size() + " of " + count + " changes");
        }
        ScanRecords records = scanner.poll(Duration.ofMillis(50));
        for (TableBucket bucket : records.buckets()) {
          for (ScanRecord each : records.records(bucket)) {
            changes.add(
                new Change(
                    bucket.getBucket(),
                    each.logOffset(),
                    each.timestamp(),
                    each.getChangeType(),
                    Values.of(table.info().getRowType(), each.getRow())));
          }
        }
      }
    }
    return new FlussLog(changes);
  }

  static Map<Bucket, Long> offsets(LakeSnapshot snapshot) {
    Map<Bucket, Long> offsets = new HashMap<>();
    snapshot
        .getTableBucketsOffset()
        .forEach((b, offset) -> offsets.put(new Bucket(b.getPartitionId(), b.getBucket()), offset));
    return offsets;
  }

  /** The rows after the chosen changes, in a table whose key is its first column. */
  List<List<Object>> applyTo(List<List<Object>> start, Predicate<Change> chosen) {
    List<List<Object>> rows = new ArrayList<>(start);
    for (Change change : changes.stream().filter(chosen).toList()) {
      if (change.type() != ChangeType.UPDATE_BEFORE) {
        rows.removeIf(row -> row.get(0).equals(change.row().get(0)));
        if (change.type() != ChangeType.DELETE) {
          rows.add(change.row());
        }
      }
    }
    return rows;
  }
}
