package io.flusstiering.parquet;

/**
 * What a FLOAT or DOUBLE column holds. The bounds leave NaN out and put -0.0 before 0.0. They are
 * NaN if there is no other value.
 */
public record FloatBounds(long nanCount, double min, double max) {
  static final FloatBounds EMPTY = new FloatBounds(0, Double.NaN, Double.NaN);

  boolean hasRange() {
    return !Double.isNaN(min);
  }

  FloatBounds plus(FloatBounds other) {
    FloatBounds a = hasRange() ? this : other;
    FloatBounds b = other.hasRange() ? other : this;
    return new FloatBounds(
        nanCount + other.nanCount, Math.min(a.min, b.min), Math.max(a.max, b.max));
  }
}
