package io.flusstiering.options;

import java.util.Locale;

/** How a job may change the columns of an existing target. */
public enum SchemaEvolution {
  NONE,
  ADD_COLUMNS,
  /** Also adds columns. */
  WIDEN;

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }
}
