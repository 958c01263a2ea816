package io.flusstiering.round;

import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.LongConsumer;
import java.util.function.LongSupplier;

/**
 * All that touches Fluss or a lake. Every method may block, may be called from many threads at
 * once, and fails only with a {@link TieringException}.
 */
public interface Engine extends Inspector {

  /** Reaches Fluss and opens the lake, so that a wrong option shows at once. */
  void check();

  /** The tables that are this job's now. For the service this is also the heartbeat. */
  Set<SourceTable> tables();

  /** Frees the tables that an earlier job of ours still holds, for {@link #tables} to get them. */
  void takeOver();

  /** Plans the table's next round, for so many readers. */
  Plan plan(SourceTable table, int readers);

  /** Lets go of what Fluss has kept for the table's last round. */
  void endRound(SourceTable table);

  /**
   * Reads a split and writes its files.
   *
   * @param progress told of rows as they are written; it throws to cancel the work
   * @param memory the writer's present share, in bytes
   */
  Written write(Split split, LongConsumer progress, LongSupplier memory);

  /**
   * Commits a round's splits, or removes their files if it is certain that they are not in.
   *
   * @param alive called as the work goes on; it throws to cancel it
   */
  Receipt commit(Round round, List<Written> written, Runnable alive);

  default Receipt commit(Round round, List<Written> written) {
    return commit(round, written, () -> {});
  }

  /** Removes the files of splits of one round that will never be committed. */
  void discard(List<Written> written);

  /** What this engine has done to keep up a table that it commits to. */
  UpkeepCounts upkeep(Target target);

  /** Leaves the reason beside the lake table, where {@link #status} in any process finds it. */
  void noteFailure(SourceTable table, TieringException reason);

  /**
   * Brings the lake table and Fluss's record of it back into agreement with Fluss, in this process.
   *
   * @param output gets a line for each step, before the step changes anything
   */
  void resync(SourceTable table, ResyncMode mode, Consumer<String> output);

  /** Hands back this job's tables, and disconnects. */
  @Override
  void close();
}
