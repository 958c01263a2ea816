package io.flusstiering.engine.tiering;

import io.flusstiering.completion.EventTimes;
import io.flusstiering.engine.columns.ColumnMapping;
import io.flusstiering.engine.columns.KeyPrecision;
import io.flusstiering.engine.columns.WriterFeed;
import io.flusstiering.engine.targets.Targets;
import io.flusstiering.fluss.FlussCatalog;
import io.flusstiering.fluss.FlussClient;
import io.flusstiering.fluss.SliceReader;
import io.flusstiering.lake.Bucketing;
import io.flusstiering.lake.LakeTable;
import io.flusstiering.lake.LakeWriter;
import io.flusstiering.lake.RecordBatchWriter;
import io.flusstiering.lake.WriteContext;
import io.flusstiering.options.JobOptions;
import io.flusstiering.round.Slice;
import io.flusstiering.round.SourceTable;
import io.flusstiering.round.Split;
import io.flusstiering.round.TieringException;
import io.flusstiering.round.Written;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.LongConsumer;
import java.util.function.LongSupplier;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.fluss.metadata.TableInfo;
import org.apache.fluss.types.RowType;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Reads splits from Fluss into lake files. */
public final class SplitWriter {
  private static final Logger LOG = LoggerFactory.getLogger(SplitWriter.class);

  /** More tables than a reader works on at once. */
  private static final int KEPT_TABLES = 64;

  /** What the splits of one round have in common. */
  private record Shared(
      String roundId,
      TableInfo info,
      SliceReader reader,
      LakeTable lake,
      RowType columns,
      ColumnMapping mapping) {}

  private final JobOptions options;
  private final FlussClient fluss;
  private final Role role;
  private final Targets targets;
  private final Path tempDirectory;
  private final Map<SourceTable, Shared> recent =
      Collections.synchronizedMap(
          new LinkedHashMap<>(16, 0.75f, true) {
            @Override
            protected boolean removeEldestEntry(Map.Entry<SourceTable, Shared> eldest) {
              return size() > KEPT_TABLES;
            }
          });

  public SplitWriter(
      JobOptions options, FlussClient fluss, Role role, Targets targets, Path tempDirectory) {
    this.role = role;
    this.options = options;
    this.fluss = fluss;
    this.targets = targets;
    this.tempDirectory = tempDirectory;
  }

  public Written write(Split split, LongConsumer progress, LongSupplier memory) throws IOException {
    Shared shared = shared(split);
    Slice slice = split.slice();
    EventTimes times = new EventTimes(split.timeColumn(), System.currentTimeMillis());
    // Closing the allocator fails if anything has leaked.
    try (BufferAllocator allocator = new RootAllocator();
        LakeWriter writer =
            shared.lake().newWriter(context(shared, slice, allocator, memory, progress));
        WriterFeed feed =
            new WriterFeed(
                writer,
                batchWriter(split, writer),
                shared.mapping(),
                new KeyPrecision(shared.mapping().rowType(), shared.lake()),
                slice.bucket().id(),
                allocator,
                progress)) {
      try {
        shared.reader().read(slice, times.watching(feed), allocator);
        if (times.sawFuture()) {
          LOG.warn(
              "Column '{}' of {} has times over a day ahead, which the watermark ignores",
              split.timeColumn(),
              split.table());
        }
        feed.alive();
        return new Written(
            split, feed.rows(), feed.maxTimestamp(), times.latest(), writer.finish());
      } finally {
        // An interrupt has done its work by now, and would only keep files from being deleted.
        Thread.interrupted();
      }
    }
  }

  private WriteContext context(
      Shared shared,
      Slice slice,
      BufferAllocator allocator,
      LongSupplier memory,
      LongConsumer progress) {
    ColumnMapping mapping = shared.mapping();
    Bucketing bucketing = Targets.bucketing(shared.info(), slice.bucketCount(), shared.columns());
    return new WriteContext(
        mapping.rowType(),
        slice.onePartition() ? mapping.lakeNames(shared.info().getPartitionKeys()) : List.of(),
        new Bucketing(
            mapping.lakeNames(bucketing.keys()), bucketing.count(), bucketing.hashedLike()),
        slice.bucket().id(),
        allocator,
        memory,
        tempDirectory,
        mapping.absentColumns(),
        () -> progress.accept(0));
  }

  private @Nullable RecordBatchWriter batchWriter(Split split, LakeWriter writer) {
    if (!split.batches()) {
      return null;
    }
    if (writer instanceof RecordBatchWriter batches) {
      return batches;
    }
    throw TieringException.permanent(
        ("%s declares supportsRecordBatchWrite, but its writer %s is not a RecordBatchWriter. Make"
                + " it one, or declare false.")
            .formatted(targets.factory().getClass().getName(), writer.getClass().getName()));
  }

  private Shared shared(Split split) throws IOException {
    Shared shared = recent.get(split.table());
    if (shared == null || !shared.roundId().equals(split.roundId())) {
      TableInfo info = shared == null ? new FlussCatalog(fluss).info(split.table()) : shared.info();
      SliceReader reader = shared == null ? new SliceReader(fluss, info) : shared.reader();
      LakeTable lake = prepareTable(targets.open(split.target()), info);
      RowType columns = ColumnMapping.selected(reader.schema(split.schemaId()), options);
      shared =
          new Shared(
              split.roundId(),
              info,
              reader,
              lake,
              columns,
              ColumnMapping.of(columns, lake.columns()));
      recent.put(split.table(), shared);
    }
    return shared;
  }

  private LakeTable prepareTable(LakeTable lake, TableInfo info) throws IOException {
    return switch (role.getEffect()) {
      case APPEND -> lake.writingFor(role.getUser(info));
      case OVERWRITE -> lake.writingFor(role.getUser(info)).forOverwrite();
      case OVERWRITE_PARTITIONS -> lake.writingFor(role.getUser(info)).forPartitionOverwrite();
      // The job's next commit would spend a stamp, and cleanup would then delete the files.
      case REBUILD -> lake.forOverwrite();
    };
  }
}
