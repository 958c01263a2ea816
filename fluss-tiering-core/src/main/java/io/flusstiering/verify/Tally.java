package io.flusstiering.verify;

import io.flusstiering.round.Verdict;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/** What has been counted for one part of a table. */
public final class Tally {
  private static final int MOST_SAMPLES = 5;

  /** The keys of some rows that differ, each with how. */
  private final Map<Fingerprint, String> samples = new LinkedHashMap<>();

  private long flussRows;
  private long flussChecksum;
  private long lakeRows;
  private long lakeChecksum;
  private long missing;
  private long extra;
  private long changed;

  void inFluss(long values, long times) {
    flussRows += times;
    flussChecksum += values * times;
  }

  void inLake(long values) {
    lakeRows++;
    lakeChecksum += values;
  }

  void missing(Fingerprint key, long times) {
    missing += times;
    sample(key, "missing");
  }

  void extra(Fingerprint key, String how) {
    extra++;
    sample(key, how);
  }

  void changed(Fingerprint key) {
    changed++;
    sample(key, "changed");
  }

  private void sample(Fingerprint key, String how) {
    if (samples.size() < MOST_SAMPLES) {
      samples.putIfAbsent(key, how);
    }
  }

  public List<Fingerprint> sampleKeys() {
    return List.copyOf(samples.keySet());
  }

  public Verdict.Part toPart(String name, Function<Fingerprint, String> inWords) {
    return new Verdict.Part(
        name,
        new Verdict.Sum(flussRows, flussChecksum),
        new Verdict.Sum(lakeRows, lakeChecksum),
        missing,
        extra,
        changed,
        samples.entrySet().stream()
            .map(sample -> sample.getValue() + ": " + inWords.apply(sample.getKey()))
            .toList());
  }
}
