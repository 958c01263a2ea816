package io.flusstiering.lake;

import java.io.IOException;
import java.io.InterruptedIOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.flink.annotation.PublicEvolving;

/**
 * Keeps one table healthy. Every call works on the table as it stands then, and is safe while
 * rounds and other engines commit.
 */
@PublicEvolving
public interface TableUpkeep {

  /** Under whose name upkeep commits. */
  String USER = "fluss-tiering-upkeep";

  /** A compaction commits after reading about this many bytes, so that little work can be lost. */
  long STEP_BYTES = 512L << 20;

  /** The largest bucket that is rewritten whole only because its table has gone quiet. */
  long SETTLE_BYTES = 128L << 20;

  /** Which kinds of upkeep a table gets. */
  record Policy(boolean compacts, boolean expires) {}

  /** How far a compaction goes. */
  enum Effort {
    /** Keeps the number of files low, and rewrites each row seldom. */
    ROUTINE,
    /** Also leaves each bucket of up to {@link #SETTLE_BYTES} as if it had been written once. */
    SETTLE
  }

  /** Lets tiering go first. */
  @FunctionalInterface
  interface Pace {
    /**
     * Is cheap, and sleeps while others need the processors. Any thread may call it that no round
     * needs.
     */
    void giveWay() throws InterruptedIOException;
  }

  /** What the table's own options, or its lake's habits, ask of whoever writes to it. */
  Policy defaults();

  /**
   * Makes one step of compaction, as {@link #USER}, with files that bear a {@link FileStamp}.
   *
   * @param pace to be called often while rows are rewritten, and never within the commit
   * @return false if there was nothing to do
   * @throws CommitRefusedException if somebody else changed the same files first
   */
  boolean compact(Effort effort, Path tempDirectory, Pace pace) throws IOException;

  /** The same, at full speed. */
  default boolean compact(Effort effort, Path tempDirectory) throws IOException {
    return compact(effort, tempDirectory, () -> {});
  }

  /**
   * Expires what the table's own retention options let go.
   *
   * @param oldestKept stays, with every snapshot after it
   * @param lastTime when this was last called, for work that has an interval
   * @return the number of expired snapshots
   */
  int expire(long oldestKept, Instant lastTime) throws IOException;

  /** Lists the files that bear a stamp of this table, by location. */
  Map<String, FileStamp> stampedFiles() throws IOException;

  /**
   * Those of the files that no snapshot, tag or branch refers to. It fails rather than overlook a
   * reference.
   */
  Set<String> unreferenced(Collection<String> locations) throws IOException;

  void delete(String location) throws IOException;

  /** The locations of the files behind results of {@link LakeWriter#finish}. */
  default List<String> listFiles(List<byte[]> results) throws IOException {
    return List.of();
  }

  /** Whether a location from {@link #listFiles} holds a file. */
  default boolean exists(String location) throws IOException {
    return true;
  }
}
