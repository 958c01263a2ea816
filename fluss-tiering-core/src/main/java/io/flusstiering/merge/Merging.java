package io.flusstiering.merge;

import io.flusstiering.lake.LakeTable;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;

/**
 * What a job's merged tables share. A commit takes its table's state out, so no lock is held while
 * it works.
 */
public final class Merging implements AutoCloseable {
  private static final Duration LONGEST_IDLE = Duration.ofHours(6);

  /** Reads a table as it stands now. */
  @FunctionalInterface
  public interface Loader {
    Optional<LakeTable> load() throws IOException;
  }

  private record Idle(TableState state, long sinceNanos) {}

  private final Path tempDirectory;
  private final long memory;
  private final Map<String, Idle> idle = new HashMap<>();
  private boolean closed;

  /** The memory is what the lake's writer may hold during one commit. */
  public Merging(Path tempDirectory, long memory) {
    this.tempDirectory = tempDirectory;
    this.memory = memory;
  }

  /** The keyed table as one whose commits merge. */
  public LakeTable of(LakeTable table, String name, Loader loader) {
    return new MergedTable(table, name, loader, this, "");
  }

  long memory() {
    return memory;
  }

  synchronized TableState take(String table) {
    Idle taken = idle.remove(table);
    return taken == null ? new TableState(tempDirectory) : taken.state();
  }

  synchronized void giveBack(String table, TableState state) {
    Idle other = idle.put(table, new Idle(state, System.nanoTime()));
    if (other != null) {
      other.state().close();
    }
    closeUnwanted();
  }

  @Override
  public synchronized void close() {
    closed = true;
    closeUnwanted();
  }

  private void closeUnwanted() {
    for (var entries = idle.values().iterator(); entries.hasNext(); ) {
      Idle entry = entries.next();
      if (closed || System.nanoTime() - entry.sinceNanos() > LONGEST_IDLE.toNanos()) {
        entries.remove();
        entry.state().close();
      }
    }
  }
}
