package io.flusstiering.options;

import java.util.Locale;

/** What an export does to a target that exists. A missing one is created in every mode. */
public enum SaveMode {
  APPEND,
  OVERWRITE,
  OVERWRITE_PARTITIONS,
  ERROR_IF_EXISTS,
  IGNORE;

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }

  public boolean isOverwrite() {
    return this == OVERWRITE || this == OVERWRITE_PARTITIONS;
  }
}
