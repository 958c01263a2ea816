package io.flusstiering.iceberg.upkeep;

import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Map;
import org.apache.iceberg.DataFile;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/** Where the latest compactions have put the rows of the files that they replaced. */
public final class Moves {
  private static final long MOST_BYTES = 32 << 20;
  private static final long BYTES_OF_AN_ENTRY = 1024;

  /**
   * The rows of one file, less the dropped ones, lie in the same order in another.
   *
   * @param to null if no row of the whole group was left
   */
  public record Move(RoaringBitmap dropped, @Nullable DataFile to, int firstPosition) {

    /** The new positions of those rows that were not dropped. */
    RoaringBitmap follow(RoaringBitmap rows) {
      RoaringBitmap moved = new RoaringBitmap();
      RoaringBitmap.andNot(rows, dropped)
          .forEach((int row) -> moved.add(firstPosition + row - dropped.rank(row)));
      return moved;
    }

    private long bytes() {
      return BYTES_OF_AN_ENTRY + dropped.getLongSizeInBytes();
    }
  }

  private final Map<String, Move> bySource = new LinkedHashMap<>();
  private long bytes;

  /** Must come before the commit. If that fails, the move leads to a file that is never live. */
  public synchronized void note(String source, Move move) {
    Move earlier = bySource.remove(source);
    bySource.put(source, move);
    bytes += move.bytes() - (earlier == null ? 0 : earlier.bytes());
    for (Iterator<Move> oldest = bySource.values().iterator();
        bytes > MOST_BYTES;
        oldest.remove()) {
      bytes -= oldest.next().bytes();
    }
  }

  synchronized @Nullable Move of(String source) {
    return bySource.get(source);
  }
}
