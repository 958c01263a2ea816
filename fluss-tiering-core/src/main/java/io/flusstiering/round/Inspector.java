package io.flusstiering.round;

import java.util.List;

/** Questions about how far tables have got. Asking changes nothing in Fluss or the lake. */
public interface Inspector extends StatusReader {
  /** The tables that option {@code tables} names, or else all of the service's, sorted by name. */
  List<SourceTable> tiered();

  Lag lag(SourceTable table);

  /** Of each tiered table. What is wrong with one is part of the answer, and is not thrown. */
  @Override
  List<TableStatus> status();

  /** Compares the lake table with what Fluss still holds of the rows that were tiered. */
  Verdict verify(SourceTable table);
}
