package io.flusstiering.engine.resync;

import io.flusstiering.engine.snapshot.Marks;
import io.flusstiering.engine.tiering.LogContinuity;
import io.flusstiering.engine.tiering.Role;
import io.flusstiering.fluss.FlussCatalog;
import io.flusstiering.fluss.FlussClient;
import io.flusstiering.fluss.LogOffsets;
import io.flusstiering.lake.LakeSnapshot;
import io.flusstiering.round.Bucket;
import io.flusstiering.round.SourceTable;
import java.io.IOException;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.fluss.metadata.TableInfo;

/** Moves a table's offsets past the log records that Fluss no longer has. */
record Gaps(FlussClient fluss, TableInfo info, Consumer<String> output) {
  /** The standing from which tiering can go on. It needs a commit if an offset has moved. */
  Role.Standing skip(Role.Standing standing, String user) throws IOException {
    if (standing.offsets() == null) {
      return standing;
    }
    SourceTable table = FlussCatalog.identify(info);
    LogOffsets logs = new LogOffsets(fluss);
    Map<Bucket, FlussCatalog.Partition> buckets = new FlussCatalog(fluss).buckets(info);
    Map<Bucket, Long> ends = logs.latest(table, buckets.keySet());
    Map<Bucket, Long> earliest = logs.earliest(table, buckets.keySet());
    List<Bucket> truncated =
        new LogContinuity(fluss, table, buckets, ends, standing.offsets(), standing.recorded())
            .findTruncated();
    // What a truncated log has taken since the last commit is new to the lake, whatever its
    // offsets.
    long commitMillis =
        Marks.newest(standing.lake(), user).map(LakeSnapshot::timeMillis).orElse(0L);
    Map<Bucket, Long> sinceCommit = logs.at(table, truncated, Instant.ofEpochMilli(commitMillis));
    Map<Bucket, Long> offsets = new HashMap<>(standing.offsets());
    Map<Bucket, Long> checksums =
        Bucket.parse(standing.recorded().getOrDefault(Marks.CHECKSUMS, ""));
    boolean hasMoved = false;
    for (Bucket bucket : buckets.keySet()) {
      long tiered = offsets.getOrDefault(bucket, 0L);
      long next =
          Math.max(
              earliest.getOrDefault(bucket, 0L),
              Math.min(tiered, sinceCommit.getOrDefault(bucket, tiered)));
      if (next == tiered && !truncated.contains(bucket)) {
        continue;
      }
      hasMoved = true;
      checksums.remove(bucket);
      if (info.hasPrimaryKey()) {
        offsets.remove(bucket);
        output.accept(
            "The rows of %s are upserted again. Keys that the lost records had deleted stay in the lake."
                .formatted(bucket));
      } else {
        offsets.put(bucket, next);
        output.accept(
            "Tiering of %s goes on at offset %d instead of %d.".formatted(bucket, next, tiered));
      }
    }
    Map<String, String> recorded = new HashMap<>(standing.recorded());
    recorded.put(Marks.CHECKSUMS, Bucket.format(checksums));
    return standing.withProgress(offsets, recorded, standing.needsCommit() || hasMoved);
  }
}
