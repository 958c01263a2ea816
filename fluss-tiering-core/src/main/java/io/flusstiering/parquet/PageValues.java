package io.flusstiering.parquet;

import org.apache.arrow.vector.FieldVector;
import org.apache.parquet.column.statistics.Statistics;
import org.jspecify.annotations.Nullable;

/** The values of a page or dictionary, without nulls, already converted to their Parquet type. */
abstract class PageValues {
  int count;

  abstract void append(FieldVector vector, Selection selection);

  /** Keeps only the first values. */
  abstract void truncate(int kept);

  /** Frees the room for further values. */
  abstract void trim();

  abstract long plainBytes();

  abstract void writePlain(Bytes out);

  /**
   * Widens the statistics to cover the values, of which there is at least one.
   *
   * @param ids the values' dictionary ids, if they have any
   * @param distinct how many ids there are
   */
  abstract void addBounds(Statistics<?> statistics, int @Nullable [] ids, int distinct);

  /** Whether readers can rely on the bounds of all pages so far. */
  abstract boolean hasUsableBounds();

  /** Covers all pages so far, if these are floats. */
  FloatBounds floatBounds() {
    return FloatBounds.EMPTY;
  }

  abstract void hashInto(BloomBuilder bloom);

  /** An empty dictionary for whatever values this object holds at the time. */
  abstract Dictionary newDictionary();

  abstract long memory();
}
