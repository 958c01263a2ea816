package io.flusstiering.e2e.values;

import static io.flusstiering.e2e.harness.TestLake.PAIMON;

import io.flusstiering.e2e.harness.TestTable;
import io.flusstiering.playground.ClassPath;
import io.flusstiering.testing.Values;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.fluss.config.Configuration;
import org.apache.fluss.lake.lakestorage.LakeStorage;
import org.apache.fluss.lake.source.LakeSource;
import org.apache.fluss.lake.source.LakeSplit;
import org.apache.fluss.record.LogRecord;
import org.apache.fluss.utils.CloseableIterator;

/** Fluss 1.0's own Paimon plugin: the catalog of its server, and the lake half of union read. */
final class FlussOnePlugin {
  private static final ClassLoader LOADER =
      OldPaimon.loader(
          ClassPath.jars("org.apache.fluss:fluss-lake-paimon:1.0.0"),
          FlussOnePlugin.class.getClassLoader());

  /** A bucket, in a partition as Fluss names it. */
  record Place(String partition, int bucket) {}

  private FlussOnePlugin() {}

  static LakeStorage storage() throws ReflectiveOperationException {
    return LOADER
        .loadClass("org.apache.fluss.lake.paimon.PaimonLakeStorage")
        .asSubclass(LakeStorage.class)
        .getConstructor(Configuration.class)
        .newInstance(Configuration.fromMap(PAIMON.cluster().lakeOptions()));
  }

  /** The rows of a snapshot, in the order in which a union read gets them. */
  static Map<Place, List<List<Object>>> read(TestTable table, long snapshotId) throws Exception {
    return read(storage().createLakeSource(table.path()), table, snapshotId);
  }

  private static <S extends LakeSplit> Map<Place, List<List<Object>>> read(
      LakeSource<S> source, TestTable table, long snapshotId) throws Exception {
    Map<Place, List<List<Object>>> places = new LinkedHashMap<>();
    for (S split : source.createPlanner(() -> snapshotId).plan()) {
      List<List<Object>> rows =
          places.computeIfAbsent(
              new Place(String.join("$", split.partition()), split.bucket()),
              place -> new ArrayList<>());
      try (CloseableIterator<LogRecord> records = source.createRecordReader(() -> split).read()) {
        records.forEachRemaining(
            each -> rows.add(Values.of(table.info().getRowType(), each.getRow())));
      }
    }
    return places;
  }
}
