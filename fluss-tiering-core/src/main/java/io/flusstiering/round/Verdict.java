package io.flusstiering.round;

import java.util.List;

/**
 * What came of comparing a lake table with Fluss.
 *
 * @param uncompared a sentence for each thing that was left out, and why
 */
public record Verdict(List<Part> parts, List<String> uncompared) {

  /** So many rows, and the sum of their hashes. */
  public record Sum(long rows, long checksum) {}

  /**
   * One bucket, or those rows of a partition that belong to none of its buckets.
   *
   * @param missing rows that only Fluss has
   * @param extra rows that only the lake has, or has once more
   * @param changed rows whose values differ
   * @param samples some of those rows, in words
   */
  public record Part(
      String name,
      Sum fluss,
      Sum lake,
      long missing,
      long extra,
      long changed,
      List<String> samples) {

    public boolean differs() {
      return missing + extra + changed > 0;
    }
  }

  public static Verdict nothingCompared(String reason) {
    return new Verdict(List.of(), List.of(reason));
  }

  public boolean differs() {
    return parts.stream().anyMatch(Part::differs);
  }
}
