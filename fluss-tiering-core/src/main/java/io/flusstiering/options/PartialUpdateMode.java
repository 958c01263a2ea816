package io.flusstiering.options;

/** Which values of a change are gaps, to be filled from the row that it meets. */
public enum PartialUpdateMode {
  /** A value equal to the column's default, or null where it has none. */
  IGNORE_DEFAULTS,
  /** A text or bytes equal to a marker. */
  FILL_UNAVAILABLE,
  /** Only the columns that the write does not carry, which are gaps in every mode. */
  KEEP_VALUES
}
