package io.flusstiering.engine.inspection;

import io.flusstiering.arrow.RecordBatch;
import io.flusstiering.engine.tiering.Slicer;
import io.flusstiering.fluss.ChangeHandler;
import io.flusstiering.fluss.FlussCatalog;
import io.flusstiering.fluss.FlussClient;
import io.flusstiering.fluss.LogOffsets;
import io.flusstiering.fluss.SliceReader;
import io.flusstiering.round.Bucket;
import io.flusstiering.round.Lag;
import io.flusstiering.round.Slice;
import io.flusstiering.round.SourceTable;
import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.fluss.metadata.TableInfo;
import org.apache.fluss.record.ChangeType;
import org.apache.fluss.row.InternalRow;
import org.apache.fluss.types.RowType;
import org.jspecify.annotations.Nullable;

/** Measures what waits in Fluss beyond the lake's offsets. */
final class LagMeter {
  /** A bucket's age costs a fetch, so it is asked only of those with the most rows waiting. */
  private static final int AGED_BUCKETS = 16;

  private final FlussClient fluss;
  private final FlussCatalog catalog;
  private final LogOffsets logs;

  LagMeter(FlussClient fluss) {
    this.fluss = fluss;
    catalog = new FlussCatalog(fluss);
    logs = new LogOffsets(fluss);
  }

  /** Fails as a round would if the log has lost the next row that the lake needs. */
  Lag measure(TableInfo info, @Nullable Map<Bucket, Long> inLake) throws IOException {
    SourceTable table = FlussCatalog.identify(info);
    Map<Bucket, FlussCatalog.Partition> buckets = catalog.buckets(info);
    Map<Bucket, Long> tiered = inLake == null ? Map.of() : inLake;
    Map<Bucket, Long> ends = logs.latest(table, buckets.keySet());
    Map<Bucket, Long> earliest =
        logs.earliest(
            table,
            buckets.keySet().stream()
                .filter(bucket -> !tiered.containsKey(bucket) && ends.getOrDefault(bucket, 0L) > 0)
                .toList());
    List<Slice> waiting = new ArrayList<>();
    buckets.forEach(
        (bucket, partition) -> {
          long start = tiered.getOrDefault(bucket, earliest.getOrDefault(bucket, 0L));
          long end = ends.getOrDefault(bucket, 0L);
          if (end > start) {
            waiting.add(new Slice(bucket, partition.bucketCount(), true, null, start, end));
          }
        });
    if (waiting.isEmpty()) {
      return Lag.NONE;
    }
    waiting.sort(Comparator.comparingLong(Slice::offsets).reversed());
    return new Lag(
        Slicer.offsets(waiting),
        oldest(info, waiting.subList(0, Math.min(AGED_BUCKETS, waiting.size()))));
  }

  private @Nullable Instant oldest(TableInfo info, List<Slice> waiting) throws IOException {
    SliceReader reader = new SliceReader(fluss, info);
    Earliest earliest = new Earliest();
    try (BufferAllocator allocator = new RootAllocator()) {
      for (Slice slice : waiting) {
        reader.read(slice.between(slice.start(), slice.start() + 1), earliest, allocator);
      }
    }
    return earliest.millis == Long.MAX_VALUE ? null : Instant.ofEpochMilli(earliest.millis);
  }

  private static final class Earliest implements ChangeHandler {
    long millis = Long.MAX_VALUE;

    @Override
    public void schema(RowType columns) {}

    @Override
    public void batch(RecordBatch batch, long baseOffset, long timestamp) {
      millis = Math.min(millis, timestamp);
    }

    @Override
    public void row(ChangeType change, InternalRow row, long offset, long timestamp) {
      millis = Math.min(millis, timestamp);
    }

    @Override
    public void alive() {}
  }
}
