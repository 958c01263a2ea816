package io.flusstiering.upkeep;

import io.flusstiering.lake.TableUpkeep;
import io.flusstiering.round.Target;
import io.flusstiering.round.UpkeepCounts;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** When one table's next pass of upkeep is due, and what it is to do. Callers hold a lock. */
final class UpkeepPlan {
  /** A table has gone quiet after this many of its usual gaps between commits. */
  private static final int QUIET_GAPS = 5;

  private static final Duration LEAST_QUIET = Duration.ofSeconds(30);

  /** Settling rewrites whole buckets, which a few commits do not pay for. */
  private static final int COMMITS_TO_SETTLE = 10;

  private static final Duration LONGEST_BREAK = Duration.ofSeconds(10);
  private static final Duration LONGEST_BACK_OFF = Duration.ofMinutes(10);

  /** How long the last snapshots of one user are spared once only others commit. */
  private static final Duration CLAIM = Duration.ofHours(1);

  /** A commit, and the snapshots that its user still needs. */
  record Notice(
      Target target,
      TableUpkeep.@Nullable Policy ofFluss,
      long snapshotId,
      Collection<Long> kept,
      Instant time) {}

  private final Duration cleanupInterval;
  private final Map<String, Notice> byUser = new HashMap<>();
  private Notice last;
  private Instant firstUnsettled;
  private int unsettledCommits;
  private boolean changed;
  private boolean settling;
  private boolean uncleaned;
  private Instant nextCleanup = Instant.EPOCH;
  private Instant notBefore = Instant.EPOCH;
  private Instant lastStart = Instant.EPOCH;
  private Duration backOff = LONGEST_BREAK;
  private boolean running;
  private UpkeepCounts counts = UpkeepCounts.NONE;

  UpkeepPlan(Notice first, Duration cleanupInterval) {
    this.cleanupInterval = cleanupInterval;
    last = first;
    firstUnsettled = first.time();
  }

  void committed(String user, Notice notice) {
    byUser.values().removeIf(old -> old.time().plus(CLAIM).isBefore(notice.time()));
    byUser.put(user, notice);
    last = notice;
    if (unsettledCommits++ == 0) {
      firstUnsettled = notice.time();
    }
    changed = true;
    uncleaned = true;
    settling = false;
  }

  /** Begins a pass if one is due. */
  Optional<Chores.Order> start(Instant now) {
    if (running || now.isBefore(notBefore)) {
      return Optional.empty();
    }
    if (isQuiet(now)) {
      unsettledCommits = 0;
      settling = true;
      changed = true;
    }
    boolean cleans = uncleaned && !now.isBefore(nextCleanup);
    if (!changed && !cleans) {
      return Optional.empty();
    }
    Set<Long> kept = new HashSet<>();
    for (Notice notice : byUser.values()) {
      kept.add(notice.snapshotId());
      kept.addAll(notice.kept());
      Optional.ofNullable(notice.target().head()).ifPresent(kept::add);
    }
    TableUpkeep.Effort effort = settling ? TableUpkeep.Effort.SETTLE : TableUpkeep.Effort.ROUTINE;
    Chores.Order order =
        new Chores.Order(
            last.target(), last.ofFluss(), last.snapshotId(), kept, effort, cleans, lastStart);
    running = true;
    lastStart = now;
    changed = false;
    uncleaned &= !cleans;
    return Optional.of(order);
  }

  void finished(Chores.Order order, UpkeepCounts done, Instant now) {
    running = false;
    counts = counts.plus(done);
    // A compaction is one step of perhaps several, and ends the chance of those that died before.
    boolean again = done.compactions() > 0 || done.failures() > 0;
    changed |= again;
    uncleaned |= again;
    if (order.cleans()) {
      nextCleanup =
          now.plus(done.failures() > 0 ? min(cleanupInterval, LONGEST_BACK_OFF) : cleanupInterval);
    }
    if (done.failures() > 0) {
      notBefore = now.plus(backOff);
      backOff = min(backOff.multipliedBy(2), LONGEST_BACK_OFF);
    } else {
      // A table that is slow to plan lets several commits gather, also on an idle machine.
      notBefore = now.plus(min(Duration.between(lastStart, now), LONGEST_BREAK));
      backOff = LONGEST_BREAK;
    }
  }

  boolean isRunning() {
    return running;
  }

  Instant lastStart() {
    return lastStart;
  }

  UpkeepCounts counts() {
    return counts;
  }

  private boolean isQuiet(Instant now) {
    if (unsettledCommits < COMMITS_TO_SETTLE) {
      return false;
    }
    Duration gap = Duration.between(firstUnsettled, last.time()).dividedBy(unsettledCommits - 1);
    Duration silence = Duration.between(last.time(), now);
    return silence.compareTo(LEAST_QUIET) >= 0
        && silence.compareTo(gap.multipliedBy(QUIET_GAPS)) >= 0;
  }

  private static Duration min(Duration one, Duration other) {
    return one.compareTo(other) <= 0 ? one : other;
  }
}
