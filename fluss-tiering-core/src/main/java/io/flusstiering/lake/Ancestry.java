package io.flusstiering.lake;

import org.apache.flink.annotation.PublicEvolving;

/** Whether a table's current state descends from a commit. */
@PublicEvolving
public enum Ancestry {
  /** The table's metadata proves it. */
  CONFIRMED,
  /** The table was rolled back to before the commit, or replaced. */
  REFUTED,
  /** The snapshots that would decide it have expired. */
  UNKNOWN
}
