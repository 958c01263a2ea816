package io.flusstiering.round;

import java.util.List;
import java.util.Optional;
import org.apache.flink.table.data.RowData;
import org.jspecify.annotations.Nullable;

/**
 * All of a sink that touches its lake. Every method may block, and fails only with a {@link
 * TieringException}.
 */
public interface SinkEngine extends AutoCloseable {
  /** Turns rows into files. One thread uses it. */
  interface Writer extends AutoCloseable {
    /** The row is borrowed for the call only. */
    void write(RowData row);

    /**
     * Completes the files.
     *
     * @param endsInput whether no row will follow
     */
    SinkFiles finish(boolean endsInput);

    /** Frees memory and, unless {@link #finish} has returned, deletes the files. */
    @Override
    void close();
  }

  /** The target of a run, which appears with its commit. Empty if it is to be left alone. */
  Optional<Target> planRun(int writers);

  /** The target of a stream, which is created now if it is missing. */
  Target createTarget(int writers);

  /**
   * Starts files for the target as it stands now.
   *
   * @param memory what the writer may hold, in bytes
   * @param scope null in a bounded job, whose files no state references
   */
  Writer newWriter(Target target, int index, long memory, @Nullable SinkFileScope scope);

  /** Commits a run, or removes its files if it is certain that they are not in. */
  void commitRun(Target target, List<SinkFiles> files);

  /**
   * Commits as one snapshot those of the checkpoints that the lake does not have yet. It never
   * removes files, so it can be called again after any failure.
   *
   * @param sinkId the same for as long as the sink's state lives
   * @param from the position before the first of the checkpoints
   * @return the rows that it has committed
   */
  long commitCheckpoints(String sinkId, String from, List<SinkCheckpoint> checkpoints);

  /**
   * Stores {@code error} beside the table for {@code status}, if the table can be reached. Never
   * fails.
   */
  void recordFailure(TieringException error);

  /** Removes files that will never be committed. */
  void discard(Target target, List<SinkFiles> files);

  @Override
  void close();
}
