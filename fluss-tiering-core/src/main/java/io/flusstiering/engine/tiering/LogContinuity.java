package io.flusstiering.engine.tiering;

import io.flusstiering.engine.snapshot.Marks;
import io.flusstiering.fluss.BatchChecksums;
import io.flusstiering.fluss.FlussCatalog;
import io.flusstiering.fluss.FlussClient;
import io.flusstiering.round.Bucket;
import io.flusstiering.round.Recovery;
import io.flusstiering.round.SourceTable;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Checks that a table's logs still hold, below the lake's offsets, the records that were tiered.
 */
public final class LogContinuity {
  private final SourceTable table;
  private final Map<Bucket, FlussCatalog.Partition> buckets;
  private final Map<Bucket, Long> ends;
  private final Map<Bucket, Long> tiered;
  private final Map<Bucket, Long> recordedChecksums;
  private final BatchChecksums checksums;

  /**
   * Prepares the checks of one plan.
   *
   * @param ends the log end offsets, which may have been listed before {@code tiered} was committed
   * @param tiered the lake's offsets
   * @param recorded the properties of the snapshot with those offsets
   */
  public LogContinuity(
      FlussClient fluss,
      SourceTable table,
      Map<Bucket, FlussCatalog.Partition> buckets,
      Map<Bucket, Long> ends,
      @Nullable Map<Bucket, Long> tiered,
      Map<String, String> recorded) {
    this.table = table;
    this.buckets = buckets;
    this.ends = ends;
    this.tiered = new HashMap<>(tiered == null ? Map.of() : tiered);
    this.tiered.keySet().retainAll(buckets.keySet());
    recordedChecksums = Bucket.parse(recorded.getOrDefault(Marks.CHECKSUMS, ""));
    checksums = new BatchChecksums(fluss, table, buckets);
  }

  /**
   * The checksums to record with {@code offsets}. Call it before {@link #check}: a truncation
   * between the two then fails either that check or the next round's.
   */
  String readChecksums(Map<Bucket, Long> offsets) throws IOException {
    Map<Bucket, Long> advanced = new HashMap<>(offsets);
    advanced.entrySet().removeAll(tiered.entrySet());
    Map<Bucket, Long> all = new HashMap<>(recordedChecksums);
    all.keySet().removeIf(bucket -> advanced.containsKey(bucket) || !offsets.containsKey(bucket));
    all.putAll(checksums.read(advanced, bucket -> true));
    return Bucket.format(all);
  }

  /** Pauses the table if a log was truncated. */
  public void check() throws IOException {
    for (Bucket bucket : findTruncated()) {
      throw Recovery.pause(
          table,
          "The log of %s was truncated: the lake has its records up to offset %d, but Fluss has lost some of them and gives their offsets to new ones. The log now ends at %d."
              .formatted(bucket, tiered.get(bucket), ends.getOrDefault(bucket, 0L)));
    }
  }

  /** A batch that retention has removed proves nothing, and a gap after it fails the read. */
  public List<Bucket> findTruncated() throws IOException {
    Map<Bucket, Long> checked = new HashMap<>(tiered);
    checked
        .keySet()
        .removeIf(bucket -> !recordedChecksums.containsKey(bucket) && compareEnd(bucket) >= 0);
    Map<Bucket, Long> actual = checksums.read(checked, bucket -> compareEnd(bucket) != 0);
    return buckets.keySet().stream()
        .filter(checked::containsKey)
        .filter(
            bucket -> {
              Long checksum = actual.get(bucket);
              return checksum == null
                  ? compareEnd(bucket) < 0
                  : !checksum.equals(recordedChecksums.getOrDefault(bucket, checksum));
            })
        .toList();
  }

  private int compareEnd(Bucket bucket) {
    return Long.compare(ends.getOrDefault(bucket, 0L), tiered.getOrDefault(bucket, 0L));
  }
}
