package io.flusstiering.testing;

import io.flusstiering.round.Bucket;
import io.flusstiering.round.Round;
import io.flusstiering.round.Slice;
import io.flusstiering.round.SourceTable;
import io.flusstiering.round.Target;
import io.flusstiering.round.WritePath;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Rounds and slices of which a test cares for little. */
public final class Rounds {
  private Rounds() {}

  /** A round that was planned while the lake's current snapshot was {@code head}. */
  public static Round round(String id, int splits, @Nullable Long head) {
    Target target = new Target("db", "t", "lake-id", head, 0, null);
    return new Round(
        id,
        new SourceTable(1, "db", "t"),
        1,
        target,
        WritePath.BATCHES,
        splits,
        Map.of(),
        null,
        Map.of());
  }

  public static Slice slice(int bucket, long start, long stop) {
    return new Slice(new Bucket(null, bucket), 8, true, null, start, stop);
  }
}
