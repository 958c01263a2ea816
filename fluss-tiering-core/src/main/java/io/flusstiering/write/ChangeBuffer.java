package io.flusstiering.write;

import io.flusstiering.arrow.ColumnCopier;
import io.flusstiering.arrow.RecordBatch;
import java.io.IOException;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.fluss.record.ChangeType;
import org.apache.fluss.types.RowType;

/**
 * Holds changes back, and passes on the last of each key when it is flushed. Deletes are passed on
 * too, before images never. An insert that replaced another change comes out as an update.
 */
public final class ChangeBuffer<F> implements BatchSink<F> {
  /** Takes runs of changes. In a run no key comes twice, and a later run wins over an earlier. */
  public interface Runs<F> extends BatchSink<F> {
    /** Follows the last batch of each run. */
    void endRun() throws IOException;

    /** Comes before a run in which some key repeats, while {@link #held} still shows all. */
    default void beforeReplacing() throws IOException {}
  }

  private static final int BATCH_ROWS = 4096;
  private static final long BATCH_BYTES = 4 << 20;

  /** Keeps every column clear of Arrow's limit of 2 GiB, however large the budget. */
  private static final long MAX_BYTES = 1 << 30;

  private static final byte BEFORE = ChangeType.UPDATE_BEFORE.toByteValue();
  private static final byte AFTER = ChangeType.UPDATE_AFTER.toByteValue();
  private static final byte DELETE = ChangeType.DELETE.toByteValue();

  private final int[] keyColumns;
  private final boolean inKeyOrder;
  private final Runs<F> runs;
  private final ColumnCopier held;
  private final ColumnCopier gathered;
  private byte[] changes = new byte[0];

  private ChangeBuffer(
      RowType type, int[] keyColumns, BufferAllocator allocator, Runs<F> runs, boolean inKeyOrder) {
    this.keyColumns = keyColumns.clone();
    this.inKeyOrder = inKeyOrder;
    this.runs = runs;
    held = new ColumnCopier(type, allocator);
    gathered = new ColumnCopier(type, allocator);
  }

  /** Each run ascends by key, as {@link KeySorter} defines it. Keys are flat and never null. */
  public static <F> ChangeBuffer<F> sorted(
      RowType type, int[] keyColumns, BufferAllocator allocator, Runs<F> runs) {
    return new ChangeBuffer<>(type, keyColumns, allocator, runs, true);
  }

  /** Each run keeps the order in which its changes came. Keys are flat and never null. */
  public static <F> ChangeBuffer<F> inArrivalOrder(
      RowType type, int[] keyColumns, BufferAllocator allocator, Runs<F> runs) {
    return new ChangeBuffer<>(type, keyColumns, allocator, runs, false);
  }

  @Override
  public void write(RecordBatch batch) throws IOException {
    int size = held.size();
    if (changes.length < size + batch.size()) {
      changes = Arrays.copyOf(changes, Math.max(2 * size, size + batch.size()));
    }
    byte[] incoming = batch.changes();
    int[] kept = new int[batch.size()];
    int count = 0;
    for (int row = batch.from(); row < batch.to(); row++) {
      byte change = incoming == null ? ChangeType.APPEND_ONLY.toByteValue() : incoming[row];
      if (change != BEFORE) {
        changes[size + count] = change;
        kept[count++] = row;
      }
    }
    if (count == batch.size()) {
      held.append(batch.columns(), batch.from(), batch.to());
    } else {
      held.gather(batch.columns(), kept, 0, count);
    }
    if (held.memory() >= MAX_BYTES) {
      writeRun();
    }
  }

  /** The changes that wait, in the order in which they came, until the next call. */
  public RecordBatch held() {
    return new RecordBatch(held.columns(), changes, 0, held.size());
  }

  @Override
  public long memory() {
    return held.memory() + (long) held.size() * KeySorter.BYTES_PER_ROW + runs.memory();
  }

  @Override
  public void flush() throws IOException {
    writeRun();
    runs.flush();
  }

  @Override
  public List<F> finish() throws IOException {
    writeRun();
    return runs.finish();
  }

  @Override
  public void close() throws IOException {
    try (runs;
        held) {
      gathered.close();
    }
  }

  private void writeRun() throws IOException {
    if (held.size() == 0) {
      return;
    }
    int[] survivors = survivors();
    int step = (int) Math.min(BATCH_ROWS, 1 + BATCH_BYTES * held.size() / held.memory());
    for (int from = 0; from < survivors.length; from += step) {
      runs.write(batch(survivors, from, Math.min(from + step, survivors.length)));
    }
    held.release();
    gathered.release();
    changes = new byte[0];
    runs.endRun();
  }

  /** The rows to pass on, in order. */
  private int[] survivors() throws IOException {
    BitSet replaced = new BitSet();
    BitSet replacing = new BitSet();
    int[] order =
        KeySorter.sort(
            Arrays.stream(keyColumns).mapToObj(held.columns()::get).toList(),
            held.size(),
            (earlier, later) -> {
              replaced.set(earlier);
              replacing.set(later);
            });
    if (!replaced.isEmpty()) {
      runs.beforeReplacing();
    }
    replacing.stream().filter(row -> changes[row] != DELETE).forEach(row -> changes[row] = AFTER);
    int count = 0;
    for (int i = 0; i < order.length; i++) {
      int row = inKeyOrder ? order[i] : i;
      if (!replaced.get(row)) {
        order[count++] = row;
      }
    }
    return count == order.length ? order : Arrays.copyOf(order, count);
  }

  private RecordBatch batch(int[] rows, int from, int to) {
    int next = from + 1;
    while (next < to && rows[next] == rows[next - 1] + 1) {
      next++;
    }
    if (next == to) {
      return new RecordBatch(held.columns(), changes, rows[from], rows[to - 1] + 1);
    }
    byte[] gatheredChanges = new byte[to - from];
    for (int i = from; i < to; i++) {
      gatheredChanges[i - from] = changes[rows[i]];
    }
    gathered.clear();
    gathered.gather(held.columns(), rows, from, to);
    return new RecordBatch(gathered.columns(), gatheredChanges, 0, to - from);
  }
}
