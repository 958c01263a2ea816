package io.flusstiering.engine.commit;

import io.flusstiering.engine.failure.Failures;
import io.flusstiering.engine.snapshot.Marks;
import io.flusstiering.engine.targets.Targets;
import io.flusstiering.lake.Commit;
import io.flusstiering.lake.CommitRefusedException;
import io.flusstiering.lake.LakeSnapshot;
import io.flusstiering.lake.LakeTable;
import io.flusstiering.round.Target;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.apache.flink.util.IterableUtils;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Finds out what has become of commits. Files are deleted only when the lake's history shows that
 * their commit is not there and cannot come any more, whatever the commit has thrown.
 */
final class Outcomes {
  private static final Logger LOG = LoggerFactory.getLogger(Outcomes.class);

  /** How long a request that has failed for us may still be under way to a catalog. */
  private static final Duration IN_FLIGHT = Duration.ofMinutes(10);

  record Landed(long snapshotId, String warning) {}

  private record Doubt(Delivery delivery, Instant since) {}

  private final Targets targets;
  private final boolean discards;
  private final Failures failures;
  private final Queue<Doubt> doubts = new ConcurrentLinkedQueue<>();

  Outcomes(Targets targets, Failures failures, boolean discards) {
    this.targets = targets;
    this.discards = discards;
    this.failures = failures;
  }

  /** The table as it is now, of which what earlier commits have left in doubt is settled. */
  LakeTable open(Target target) throws IOException {
    LakeTable lake = targets.open(target);
    settleDoubts(target, lake);
    return lake;
  }

  /** Throws only if the commit is not known to be in. */
  Landed commit(Delivery delivery, LakeTable lake, Commit commit) throws IOException {
    long snapshotId;
    String warning = "";
    try {
      snapshotId = lake.commit(commit);
    } catch (IOException | RuntimeException | LinkageError e) {
      Optional<LakeSnapshot> landed = resolve(delivery, e instanceof CommitRefusedException);
      if (landed.isEmpty()) {
        throw e;
      }
      snapshotId = landed.get().id();
      warning = "The commit is in, but then failed: " + failures.describe(e);
    }
    try {
      if (!doubts.isEmpty()) {
        settleDoubts(delivery.target(), current(delivery.target()).orElseThrow());
      }
    } catch (IOException | RuntimeException e) {
      warning = "The commit is in, but what follows it failed: " + failures.describe(e);
    }
    return new Landed(snapshotId, warning);
  }

  /** Never fails: files that are left over cost space, and nothing else. */
  void discard(Target target, List<byte[]> results) {
    if (results.isEmpty()) {
      return;
    }
    Thread.interrupted();
    try {
      Optional<LakeTable> lake =
          target.draft() != null ? Optional.of(targets.open(target)) : current(target);
      if (lake.isPresent()) {
        lake.get().discard(results);
      }
    } catch (IOException | RuntimeException e) {
      LOG.warn("Uncommitted files of {} are left behind: {}", name(target), failures.describe(e));
    }
  }

  /** Looks for the snapshot of a commit that has thrown, and sees to its files if there is none. */
  private Optional<LakeSnapshot> resolve(Delivery delivery, boolean refused) {
    Thread.interrupted();
    Doubt doubt = new Doubt(delivery, Instant.now());
    try {
      Optional<LakeTable> lake = current(delivery.target());
      Marks.Fate fate = lake.map(delivery::fateIn).orElse(Marks.Fate.ABSENT);
      if (fate == Marks.Fate.LANDED) {
        return IterableUtils.toStream(lake.orElseThrow().history())
            .filter(snapshot -> Marks.isOf(snapshot, delivery.id()))
            .findFirst();
      }
      if (refused) {
        giveUp(delivery);
        return Optional.empty();
      }
      if (fate == Marks.Fate.BEATEN) {
        discardIfUnreferenced(delivery, lake.orElseThrow());
        return Optional.empty();
      }
    } catch (IOException | RuntimeException e) {
      LOG.warn(
          "The outcome of a commit to {} is unknown: {}",
          name(delivery.target()),
          failures.describe(e));
    }
    if (discards) {
      doubts.add(doubt);
    }
    return Optional.empty();
  }

  private void settleDoubts(Target later, LakeTable lake) {
    for (Doubt doubt : List.copyOf(doubts)) {
      Target target = doubt.delivery().target();
      if (name(target).equals(name(later))) {
        Marks.Fate fate = doubt.delivery().fateIn(lake);
        boolean mayYetLand =
            fate == Marks.Fate.ABSENT && doubt.since().plus(IN_FLIGHT).isAfter(Instant.now());
        // A draft has no history, and so says nothing of the table that a commit may have made.
        boolean visible = Marks.head(lake) != null || later.draft() == null;
        if (visible && !mayYetLand && doubts.remove(doubt)) {
          if (fate == Marks.Fate.ABSENT || fate == Marks.Fate.BEATEN) {
            discardIfUnreferenced(doubt.delivery(), lake);
          }
        }
      }
    }
  }

  private void discardIfUnreferenced(Delivery delivery, LakeTable lake) {
    try {
      if (discards && UncommittedFiles.areUnreferenced(lake, delivery)) {
        discard(delivery.target(), delivery.results());
      }
    } catch (IOException | RuntimeException e) {
      LOG.warn(
          "Uncommitted files of {} are left behind: {}",
          name(delivery.target()),
          failures.describe(e));
    }
  }

  void giveUp(Delivery delivery) {
    if (discards) {
      discard(delivery.target(), delivery.results());
    }
  }

  Optional<LakeTable> current(Target target) throws IOException {
    return targets.find(target.database(), target.name());
  }

  static String name(Target target) {
    return Targets.address(target.database(), target.name()).toString();
  }
}
