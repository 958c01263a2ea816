package io.flusstiering.verify;

import java.util.HashMap;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Pairs each row of the lake with one of Fluss, and counts those that are left over. */
public final class Matcher {
  /** Fluss's rows of one key in one part. Equal rows of a log may be in several. */
  private static final class Held {
    final int part;
    final long values;
    final @Nullable Held next;
    long rows;
    long matched;

    Held(Sighting sighting, long rows, @Nullable Held next) {
      part = sighting.part();
      values = sighting.values();
      this.rows = rows;
      this.next = next;
    }
  }

  private static final long FORGOTTEN = -1;

  private final SortedMap<Integer, Tally> tallies = new TreeMap<>();
  private final Map<Fingerprint, Held> held = new HashMap<>();
  private long unjudged;

  Matcher() {}

  /** By part. */
  public SortedMap<Integer, Tally> tallies() {
    return tallies;
  }

  /** The lake's rows of which Fluss could say nothing. */
  public long unjudged() {
    return unjudged;
  }

  void add(Sighting sighting) {
    Fingerprint key = sighting.key();
    switch (sighting.kind()) {
      case APPENDED -> {
        Held known = held.get(key);
        if (known != null && known.part == sighting.part()) {
          known.rows++;
        } else {
          held.put(key, new Held(sighting, 1, known));
        }
      }
      case PUT -> held.put(key, new Held(sighting, 1, null));
      case DELETED -> held.put(key, new Held(sighting, 0, null));
      case FORGOTTEN -> held.put(key, new Held(sighting, FORGOTTEN, null));
      case STORED, STORED_MAYBE_OLD -> match(sighting, held.get(key));
    }
  }

  private void match(Sighting stored, @Nullable Held first) {
    for (Held twin = first; twin != null; twin = twin.next) {
      if (twin.matched < twin.rows) {
        twin.matched++;
        tally(twin.part).inLake(stored.values());
        if (twin.values != stored.values()) {
          tally(twin.part).changed(stored.key());
        }
        return;
      }
    }
    boolean deleted = first != null && first.rows == 0;
    boolean forgotten = first != null && first.rows == FORGOTTEN;
    if (forgotten || (stored.kind() == Sighting.Kind.STORED_MAYBE_OLD && !deleted)) {
      unjudged++;
      return;
    }
    Tally tally = tally(first == null ? stored.part() : first.part);
    tally.inLake(stored.values());
    tally.extra(stored.key(), first == null || deleted ? "not in Fluss" : "doubled");
  }

  /** No more will be said of the keys that have come so far. */
  void settle() {
    held.forEach(
        (key, first) -> {
          for (Held twin = first; twin != null && twin.rows > 0; twin = twin.next) {
            tally(twin.part).inFluss(twin.values, twin.rows);
            if (twin.matched < twin.rows) {
              tally(twin.part).missing(key, twin.rows - twin.matched);
            }
          }
        });
    held.clear();
  }

  private Tally tally(int part) {
    return tallies.computeIfAbsent(part, unused -> new Tally());
  }
}
