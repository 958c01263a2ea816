package io.flusstiering.lake;

import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.apache.flink.annotation.PublicEvolving;
import org.jspecify.annotations.Nullable;

/** The names that a table gives to snapshots, which keep them readable past their expiry. */
@PublicEvolving
public interface LakeTags {

  /**
   * A named snapshot.
   *
   * @param position orders tags as their snapshots were committed
   * @param expires null if it is kept for ever
   */
  record Tag(String name, LakeSnapshot snapshot, long position, @Nullable Instant expires) {}

  /** The tags as they are now. */
  List<Tag> list() throws IOException;

  /**
   * Tags a snapshot that is in the history or has a tag already.
   *
   * @param retained for how long from now, or null for ever
   * @return false if the name is taken
   * @throws LakeException if the lake cannot have a tag of that name
   */
  boolean create(String name, long snapshotId, @Nullable Duration retained) throws IOException;

  /** Does nothing if there is no such tag. */
  void delete(String name) throws IOException;
}
