package io.flusstiering.lake;

import java.math.BigDecimal;
import org.apache.flink.annotation.PublicEvolving;

/** Takes the values of a row one after the other, in forms that no lake has to round for. */
@PublicEvolving
public interface ValueSink {

  void putNull();

  /** An integer, a date as days since 1970, a time as nanoseconds, or a boolean as 0 or 1. */
  void putLong(long value);

  void putDouble(double value);

  /** The value has the scale of its column. */
  void putDecimal(BigDecimal value);

  void putTimestamp(long epochMillis, int nanoOfMilli);

  /** Bytes, or text as UTF-8. */
  void putBytes(byte[] value);

  /**
   * Starts an array, a row, or a map whose keys and values come in turns.
   *
   * @return what {@link #endNested} must be given
   */
  int beginNested();

  void endNested(int begun);
}
