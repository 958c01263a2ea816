package io.flusstiering.write;

import io.flusstiering.arrow.RecordBatch;
import io.flusstiering.lake.WriteContext;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.arrow.util.AutoCloseables;

/**
 * Sends each row to the sink of its destination, such as a partition. A destination's rows keep
 * their order, and so do its files in the result.
 *
 * <p>Runs of rows go straight through. Once destinations change too often, or are more than may be
 * open, rows are held until the next flush and then passed on grouped, so that files stay few.
 *
 * @param <K> names a destination, by {@code equals}
 */
public final class FanOut<K, F> implements BatchSink<F> {
  private static final int MOST_OPEN_SINKS = 64;
  private static final int MOST_RUNS_IN_BATCH = 8;

  /** Keeps every held column clear of Arrow's limit of 2 GiB, however large the budget. */
  private static final long MOST_HELD_BYTES = 1 << 30;

  /** Says where rows go. */
  @FunctionalInterface
  public interface Router<K> {
    /** May be asked twice for a row. The key is kept, so it must not change. */
    K route(RecordBatch batch, int row);
  }

  /** Starts a sink. A destination gets another if its last was finished to free resources. */
  @FunctionalInterface
  public interface Opener<K, F> {
    BatchSink<F> open(K key) throws IOException;
  }

  private final WriteContext context;
  private final Router<K> router;
  private final Opener<K, F> opener;
  private final Map<K, BatchSink<F>> sinks = new LinkedHashMap<>(16, 0.75f, true);
  private final List<F> finished = new ArrayList<>();
  private final HeldRows<K> held;
  private long memory;

  /** The batches must be of the context's row type. */
  public FanOut(WriteContext context, Router<K> router, Opener<K, F> opener) {
    this.context = context;
    this.router = router;
    this.opener = opener;
    held = new HeldRows<>(context);
  }

  @Override
  public void write(RecordBatch batch) throws IOException {
    int start = batch.from();
    for (int runs = 0; start < batch.to() && runs < MOST_RUNS_IN_BATCH && held.isEmpty(); runs++) {
      K key = router.route(batch, start);
      if (sinks.size() == MOST_OPEN_SINKS && !sinks.containsKey(key)) {
        break;
      }
      int end = start + 1;
      while (end < batch.to() && router.route(batch, end).equals(key)) {
        end++;
      }
      write(key, batch.rows(start, end));
      start = end;
    }
    held.add(batch.rows(start, batch.to()), router);
    if (held.memory() >= MOST_HELD_BYTES) {
      passOnHeldRows();
    }
  }

  private void passOnHeldRows() throws IOException {
    held.drainTo(
        (key, rows) -> {
          write(key, rows);
          if (memory > context.memory().getAsLong() / 2) {
            flushLargest();
          }
        });
  }

  private void write(K key, RecordBatch run) throws IOException {
    BatchSink<F> sink = sinks.get(key);
    if (sink == null) {
      if (sinks.size() == MOST_OPEN_SINKS) {
        finish(sinks.keySet().iterator().next());
      }
      sink = opener.open(key);
      sinks.put(key, sink);
    } else {
      memory -= sink.memory();
    }
    sink.write(run);
    memory += sink.memory();
  }

  @Override
  public long memory() {
    return memory + held.memory();
  }

  @Override
  public void flush() throws IOException {
    passOnHeldRows();
    flushLargest();
  }

  /** Frees half of what the sinks hold, and more if that is over the writer's share. */
  private void flushLargest() throws IOException {
    long goal = Math.min(memory, context.memory().getAsLong()) / 2;
    List<BatchSink<F>> bySize = new ArrayList<>(sinks.values());
    bySize.sort(Comparator.comparingLong(sink -> -sink.memory()));
    for (BatchSink<F> sink : bySize) {
      if (memory > goal) {
        memory -= sink.memory();
        sink.flush();
        memory += sink.memory();
      }
    }
  }

  @Override
  public List<F> finish() throws IOException {
    passOnHeldRows();
    for (K key : List.copyOf(sinks.keySet())) {
      finish(key);
    }
    return finished;
  }

  private void finish(K key) throws IOException {
    try (BatchSink<F> sink = sinks.remove(key)) {
      memory -= sink.memory();
      finished.addAll(sink.finish());
    }
  }

  @Override
  public void close() throws IOException {
    try (held) {
      AutoCloseables.close(sinks.values());
    } catch (Exception e) {
      throw new IOException("Could not close a file", e);
    } finally {
      sinks.clear();
      memory = 0;
    }
  }
}
