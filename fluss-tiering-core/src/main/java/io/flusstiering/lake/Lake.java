package io.flusstiering.lake;

import java.io.Closeable;
import java.io.IOException;
import java.util.Optional;
import org.apache.flink.annotation.PublicEvolving;

/**
 * An open catalog, with whatever its writers keep between rounds. Many threads use it at once, and
 * a call that hangs on one table must not hold up calls on another.
 */
@PublicEvolving
public interface Lake extends Closeable {

  /** Reads the table as it stands now, past any cache. Empty if it does not exist. */
  Optional<LakeTable> load(TableAddress address) throws IOException;

  /**
   * Describes a table that does not exist yet, without making it visible.
   *
   * @return bytes for {@link #openDraft}, which may be called in another process
   * @throws LakeException if this lake cannot hold such a table
   */
  byte[] draft(TableAddress address, TableDefinition definition) throws IOException;

  /**
   * Opens a drafted table. It has no history and can be written to. Its first commit creates it,
   * and is refused if another writer has created it first.
   */
  LakeTable openDraft(byte[] draft) throws IOException;
}
