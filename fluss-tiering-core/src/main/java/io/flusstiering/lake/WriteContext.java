package io.flusstiering.lake;

import java.nio.file.Path;
import java.util.List;
import java.util.function.LongSupplier;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.flink.annotation.PublicEvolving;
import org.apache.fluss.types.RowType;

/**
 * What a writer will be given, and what it may use.
 *
 * @param rowType the lake table's columns in the lake's order, with the types that the values come
 *     in. Each fits its lake column but may be narrower, or finer in time. No null comes for a
 *     column that the lake requires.
 * @param constantColumns columns that hold one value throughout: the Fluss partition's keys
 * @param bucket the Fluss bucket of all rows. A key is only ever written through one bucket, and a
 *     keyed bucket has one writer a round.
 * @param memory the bytes that the writer may hold on and off the heap. The share shrinks when
 *     other writers start, so ask often, and flush or spill when over it.
 * @param tempDirectory local space for spilling
 * @param absentColumns columns that the source does not have. They come as nulls.
 * @param alive to be called during long work that takes no rows, so that it counts as progress
 */
@PublicEvolving
public record WriteContext(
    RowType rowType,
    List<String> constantColumns,
    Bucketing bucketing,
    int bucket,
    BufferAllocator allocator,
    LongSupplier memory,
    Path tempDirectory,
    List<String> absentColumns,
    Runnable alive) {

  /** For a source that has every column, and work that nobody watches. */
  public WriteContext(
      RowType rowType,
      List<String> constantColumns,
      Bucketing bucketing,
      int bucket,
      BufferAllocator allocator,
      LongSupplier memory,
      Path tempDirectory) {
    this(
        rowType,
        constantColumns,
        bucketing,
        bucket,
        allocator,
        memory,
        tempDirectory,
        List.of(),
        () -> {});
  }
}
