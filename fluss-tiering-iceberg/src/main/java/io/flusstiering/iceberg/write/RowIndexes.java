package io.flusstiering.iceberg.write;

import io.flusstiering.iceberg.table.LiveFiles;
import io.flusstiering.iceberg.table.TableState;
import io.flusstiering.lake.WriteContext;
import java.io.IOException;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.DataFile;
import org.jspecify.annotations.Nullable;

/**
 * Keeps row indexes between rounds. A writer takes its index out, so only idle ones are evicted,
 * and no lock is held while files are read.
 */
public final class RowIndexes implements AutoCloseable {
  private static final int MOST_INDEXES = 8192;
  private static final long MOST_BYTES = 32L << 30;
  private static final Duration LONGEST_IDLE = Duration.ofHours(6);

  private record Idle(RowIndex index, long sinceNanos) {}

  /** The longest idle comes first. */
  private final Map<String, Idle> idle = new LinkedHashMap<>();

  private long bytes;
  private boolean closed;

  /** An index that agrees with this state of the table. */
  RowIndex borrow(TableState table, KeyScope scope, WriteContext context) throws IOException {
    LiveFiles live = table.liveFiles();
    List<DataFile> inScope = scope.filesIn(live);
    RowIndex index = take(scope.id());
    if (index != null && !index.canCatchUp(live, inScope)) {
      index.close();
      index = null;
    }
    if (index == null) {
      index = new RowIndex(scope.id(), context.tempDirectory());
    }
    try (StoredKeys keys = new StoredKeys(table, context.allocator(), context.alive())) {
      index.catchUp(live, inScope, keys);
      return index;
    } catch (IOException | RuntimeException e) {
      index.close();
      throw e;
    }
  }

  private synchronized @Nullable RowIndex take(String id) {
    Idle taken = idle.remove(id);
    if (taken == null) {
      return null;
    }
    bytes -= taken.index().bytes();
    return taken.index();
  }

  synchronized void giveBack(RowIndex index) {
    if (closed) {
      index.close();
      return;
    }
    evict(index.id());
    long now = System.nanoTime();
    while (!idle.isEmpty()) {
      Idle oldest = idle.values().iterator().next();
      if (idle.size() < MOST_INDEXES
          && bytes + index.bytes() <= MOST_BYTES
          && now - oldest.sinceNanos() < LONGEST_IDLE.toNanos()) {
        break;
      }
      evict(oldest.index().id());
    }
    idle.put(index.id(), new Idle(index, now));
    bytes += index.bytes();
  }

  private void evict(String id) {
    RowIndex index = take(id);
    if (index != null) {
      index.close();
    }
  }

  @Override
  public synchronized void close() {
    closed = true;
    List.copyOf(idle.keySet()).forEach(this::evict);
  }
}
