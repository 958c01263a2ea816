package io.flusstiering.write;

import io.flusstiering.arrow.ColumnCopier;
import io.flusstiering.arrow.RecordBatch;
import io.flusstiering.lake.WriteContext;
import java.io.IOException;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.Map;

/** Holds rows of mixed destinations, and hands them on one destination after the other. */
final class HeldRows<K> implements AutoCloseable {
  private static final int BATCH_ROWS = 4096;
  private static final long BATCH_BYTES = 4 << 20;

  @FunctionalInterface
  interface Receiver<K> {
    void write(K key, RecordBatch rows) throws IOException;
  }

  /** The rows of one destination, linked through {@code next}. */
  private static final class Chain {
    int first;
    int last;
    int size;
  }

  private final ColumnCopier held;
  private final ColumnCopier gathered;
  private final Map<K, Chain> chains = new LinkedHashMap<>();
  private int[] next = new int[0];
  private byte[] changes = new byte[0];

  HeldRows(WriteContext context) {
    held = new ColumnCopier(context.rowType(), context.allocator());
    gathered = new ColumnCopier(context.rowType(), context.allocator());
  }

  void add(RecordBatch batch, FanOut.Router<K> router) {
    int at = held.size();
    if (next.length < at + batch.size()) {
      next = Arrays.copyOf(next, Math.max(2 * at, at + batch.size()));
      changes = Arrays.copyOf(changes, next.length);
    }
    for (int row = batch.from(); row < batch.to(); row++, at++) {
      Chain chain = chains.computeIfAbsent(router.route(batch, row), key -> new Chain());
      if (chain.size++ == 0) {
        chain.first = at;
      } else {
        next[chain.last] = at;
      }
      chain.last = at;
      changes[at] = batch.change(row).toByteValue();
    }
    held.append(batch.columns(), batch.from(), batch.to());
  }

  boolean isEmpty() {
    return held.size() == 0;
  }

  long memory() {
    return held.memory() + 5L * next.length;
  }

  void drainTo(Receiver<K> receiver) throws IOException {
    if (isEmpty()) {
      return;
    }
    int[] rows = new int[(int) Math.min(BATCH_ROWS, 1 + BATCH_BYTES * held.size() / memory())];
    byte[] gatheredChanges = new byte[rows.length];
    for (Map.Entry<K, Chain> destination : chains.entrySet()) {
      int row = destination.getValue().first;
      for (int left = destination.getValue().size; left > 0; left -= rows.length) {
        int count = Math.min(left, rows.length);
        for (int i = 0; i < count; i++, row = next[row]) {
          rows[i] = row;
          gatheredChanges[i] = changes[row];
        }
        gathered.clear();
        gathered.gather(held.columns(), rows, 0, count);
        receiver.write(
            destination.getKey(), new RecordBatch(gathered.columns(), gatheredChanges, 0, count));
      }
    }
    chains.clear();
    held.release();
    gathered.release();
    next = new int[0];
    changes = new byte[0];
  }

  @Override
  public void close() {
    try (held) {
      gathered.close();
    }
  }
}
