package io.flusstiering.completion;

import io.flusstiering.round.Bucket;
import io.flusstiering.round.Outlook;
import io.flusstiering.round.Written;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * How far event time has come in each bucket that is not idle. docs/formats.md has the format.
 *
 * @param highest the latest event time of any bucket, idle ones included
 * @param times each bucket's latest event time
 * @param writes when Fluss took each bucket's last tiered row
 */
record BucketClocks(@Nullable Long highest, Map<Bucket, Long> times, Map<Bucket, Long> writes) {
  static final String PROPERTY = "fluss-tiering.clocks";

  static BucketClocks read(Map<String, String> properties) {
    List<String> fields = Fields.of(properties, PROPERTY);
    return fields.isEmpty()
        ? new BucketClocks(null, Map.of(), Map.of())
        : new BucketClocks(
            fields.get(0).isEmpty() ? null : Long.valueOf(fields.get(0)),
            Bucket.parse(fields.get(1)),
            Bucket.parse(fields.get(2)));
  }

  String format() {
    return Fields.join(
        highest == null ? "" : highest.toString(), Bucket.format(times), Bucket.format(writes));
  }

  /** With a round's rows, and without the buckets that are wholly tiered and have been silent. */
  BucketClocks after(List<Written> written, Outlook outlook, Duration idleTimeout) {
    Map<Bucket, Long> newTimes = new HashMap<>(times);
    Map<Bucket, Long> newWrites = new HashMap<>(writes);
    Long newHighest = highest;
    for (Written split : written) {
      Bucket bucket = split.split().slice().bucket();
      Long time = split.maxEventTime();
      if (time != null) {
        newTimes.merge(bucket, time, Math::max);
        newHighest = newHighest == null ? time : Math.max(newHighest, time);
      }
      // A kv snapshot does not tell when its rows came.
      long taken = split.maxTimestamp() < 0 ? outlook.asOfMillis() : split.maxTimestamp();
      newWrites.merge(bucket, taken, Math::max);
    }
    long silentSince = outlook.asOfMillis() - idleTimeout.toMillis();
    newWrites
        .entrySet()
        .removeIf(
            last -> last.getValue() <= silentSince && !outlook.behind().contains(last.getKey()));
    newTimes.keySet().retainAll(newWrites.keySet());
    return new BucketClocks(newHighest, newTimes, newWrites);
  }

  /** Null if a bucket whose time is unknown has rows waiting, or is expected to. */
  @Nullable Long watermark(Outlook outlook, Duration delay) {
    if (highest == null
        || outlook.awaitsFirstRows()
        || !times.keySet().containsAll(outlook.behind())) {
      return null;
    }
    long slowest = times.values().stream().min(Long::compare).orElse(highest);
    return slowest <= Long.MIN_VALUE + delay.toMillis() ? null : slowest - delay.toMillis();
  }

  /** When the next bucket turns idle if nothing more is written. */
  long nextIdle(Duration idleTimeout) {
    return writes.values().stream()
        .mapToLong(last -> last + idleTimeout.toMillis())
        .min()
        .orElse(Long.MAX_VALUE);
  }
}
