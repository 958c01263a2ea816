package io.flusstiering.e2e.completeness;

import io.flusstiering.e2e.harness.IcebergDirectory;
import io.flusstiering.e2e.harness.PaimonDirectory;
import io.flusstiering.e2e.harness.TestLake;
import io.flusstiering.playground.Directories;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.iceberg.Table;
import org.apache.paimon.options.ExpireConfig;

/** A table's watermark, tags and marks, as its lake's own library and the file system show them. */
public record Stamps(TestLake lake, Path dir) {

  static long millis(String instant) {
    return Instant.parse(instant).toEpochMilli();
  }

  public Long watermark() {
    if (lake == TestLake.PAIMON) {
      return PaimonDirectory.open(dir).latestSnapshot().orElseThrow().watermark();
    }
    String text =
        IcebergDirectory.open(dir).currentSnapshot().summary().get("fluss-tiering.watermark");
    return text == null ? null : Long.valueOf(text);
  }

  /** Each tag's snapshot. */
  public Map<String, Long> tags() {
    Map<String, Long> tags = new TreeMap<>();
    if (lake == TestLake.PAIMON) {
      PaimonDirectory.open(dir)
          .tagManager()
          .tags()
          .forEach((snapshot, names) -> names.forEach(name -> tags.put(name, snapshot.id())));
    } else {
      IcebergDirectory.open(dir).refs().forEach((name, ref) -> tags.put(name, ref.snapshotId()));
      tags.remove("main");
    }
    return tags;
  }

  /** The partitions that have a success file. */
  public List<String> marked() {
    Path root = lake == TestLake.PAIMON ? dir : dir.resolve("data");
    return Directories.files(root).stream()
        .filter(file -> file.endsWith("_SUCCESS"))
        .map(file -> root.relativize(file.getParent()).toString())
        .sorted()
        .toList();
  }

  /** Expires all but the last snapshot, by the lake's own library. */
  void expire() {
    if (lake == TestLake.PAIMON) {
      PaimonDirectory.open(dir)
          .newExpireSnapshots()
          .config(
              ExpireConfig.builder()
                  .snapshotRetainMin(1)
                  .snapshotRetainMax(1)
                  .snapshotMaxDeletes(100)
                  .build())
          .expire();
    } else {
      Table table = IcebergDirectory.open(dir);
      table.expireSnapshots().expireOlderThan(Long.MAX_VALUE).retainLast(1).commit();
    }
  }
}
