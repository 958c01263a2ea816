package io.flusstiering.engine.targets;

import io.flusstiering.lake.Ancestry;
import io.flusstiering.lake.Commit;
import io.flusstiering.lake.CommitRefusedException;
import io.flusstiering.lake.LakeSnapshot;
import io.flusstiering.lake.LakeTable;
import io.flusstiering.round.Recovery;
import io.flusstiering.round.SourceTable;
import io.flusstiering.round.Target;
import java.io.IOException;
import java.util.Objects;
import java.util.Optional;
import org.apache.flink.util.IterableUtils;

/** Decides, on positive evidence only, whether a lake table descends from an earlier state. */
public final class Lineage {
  private Lineage() {}

  /** The table at its current snapshot, as the base of a commit. */
  public static Target createTarget(String database, String name, LakeTable lake)
      throws IOException {
    Optional<LakeSnapshot> head = IterableUtils.toStream(lake.history()).findFirst();
    return new Target(
        database,
        name,
        lake.id(),
        head.map(LakeSnapshot::id).orElse(null),
        head.map(LakeSnapshot::timeMillis).orElse(0L),
        null);
  }

  /** Whether the rows of {@code commit} are part of the table's current state. */
  public static Ancestry findAncestry(LakeTable lake, LakeSnapshot commit) throws IOException {
    for (LakeSnapshot snapshot : lake.history()) {
      if (snapshot.equals(commit)) {
        return Ancestry.CONFIRMED;
      }
      if (snapshot.resetsTable()) {
        // A rollback to the commit itself copies its properties.
        boolean restoresCommit =
            !commit.properties().isEmpty() && snapshot.properties().equals(commit.properties());
        return restoresCommit ? Ancestry.CONFIRMED : Ancestry.REFUTED;
      }
    }
    return lake.findAncestry(commit);
  }

  /** Pauses {@code source} unless the table descends from {@code commit}. */
  public static void checkAncestry(LakeTable lake, LakeSnapshot commit, SourceTable source)
      throws IOException {
    Ancestry ancestry = findAncestry(lake, commit);
    if (ancestry == Ancestry.REFUTED) {
      throw Recovery.pause(
          source,
          "The lake table was rolled back or replaced after snapshot %d, the last that was tiered."
              .formatted(commit.id()));
    }
    if (ancestry == Ancestry.UNKNOWN) {
      throw Recovery.pause(
          source,
          "Snapshot %d, the last that was tiered, has expired, and nothing shows that the lake table descends from it. It may have been rolled back or replaced."
              .formatted(commit.id()));
    }
  }

  /**
   * Lets a commit land only on a descendant of the very snapshot that {@code target} was planned
   * on.
   */
  public static Commit.Fence createFence(Target target) {
    return history -> {
      for (LakeSnapshot snapshot : history) {
        if (Objects.equals(snapshot.id(), target.head())
            && snapshot.timeMillis() == target.headTimeMillis()) {
          return;
        }
        if (snapshot.resetsTable()) {
          throw new CommitRefusedException(
              "The table has been rolled back or replaced since the round was planned");
        }
      }
      if (target.head() != null) {
        throw new CommitRefusedException(
            "The table's history has been expired or rolled back since the round was planned");
      }
    };
  }
}
