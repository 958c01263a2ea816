package io.flusstiering.lake;

import java.io.Closeable;
import java.io.IOException;
import org.apache.flink.annotation.PublicEvolving;
import org.apache.fluss.record.ChangeType;
import org.apache.fluss.row.InternalRow;

/**
 * Writes the changes of one Fluss bucket to files that no reader sees until they are committed. One
 * thread uses it.
 *
 * <p>In a keyed table the last change of a key wins, and an update's after image replaces the row
 * whether or not its before image came. A before image alone changes nothing, since a round may end
 * between the two.
 */
@PublicEvolving
public interface LakeWriter extends Closeable {

  /** Writes a row of {@link WriteContext#rowType}, which is borrowed for the call only. */
  void write(ChangeType change, InternalRow row) throws IOException;

  /** Completes the files and describes them, for {@link Commit#results}, in a versioned format. */
  byte[] finish() throws IOException;

  /** Frees memory and, unless {@link #finish} has returned, deletes the files. */
  @Override
  void close() throws IOException;
}
