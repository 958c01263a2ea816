package io.flusstiering.round;

/** What the {@code resync} command may do to a table. */
public enum ResyncMode {
  /** Only describes the rebuild. */
  DRY_RUN,
  /** Rebuilds the lake table unless it has rows that Fluss does not. */
  REBUILD,
  /** Rebuilds the lake table, whatever it holds. */
  REBUILD_CONFIRMED,
  /** Keeps the lake table's rows, and goes on from the nearest offsets that Fluss holds. */
  ACCEPT_GAP
}
