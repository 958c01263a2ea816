package io.flusstiering.playground;

import java.util.List;
import java.util.Objects;

/**
 * Tells two bags of rows apart, whatever their order, without keeping them. Values are null, boxed
 * numbers, Boolean, String, BigDecimal, LocalDate, LocalDateTime, Map, or List for arrays and rows.
 * Their hash codes are the same in every JVM.
 */
public record Digest(long rows, long checksum) {
  public static final Digest EMPTY = new Digest(0, 0);

  public Digest plus(List<?> row) {
    return new Digest(rows + 1, checksum + hash(row));
  }

  public Digest minus(List<?> row) {
    return new Digest(rows - 1, checksum - hash(row));
  }

  private static long hash(List<?> row) {
    long hash = 1;
    for (Object value : row) {
      // Not linear, so that values which swap rows do not cancel out.
      hash = (hash + Objects.hashCode(value)) * 0x9E3779B97F4A7C15L;
      hash ^= hash >>> 29;
    }
    return hash;
  }
}
