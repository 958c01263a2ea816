package io.flusstiering.e2e.harness;

import java.util.stream.LongStream;
import java.util.stream.Stream;

/** The seeds of a property test. */
public final class Seeds {
  private Seeds() {}

  /** Parses seeds and inclusive ranges, such as {@code 0-7,47}. */
  public static LongStream parse(String ranges) {
    return Stream.of(ranges.split(","))
        .map(range -> range.split("-"))
        .flatMapToLong(
            bounds ->
                LongStream.rangeClosed(
                    Long.parseLong(bounds[0]), Long.parseLong(bounds[bounds.length - 1])));
  }
}
