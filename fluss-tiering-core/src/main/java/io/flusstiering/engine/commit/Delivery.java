package io.flusstiering.engine.commit;

import io.flusstiering.completion.Progress;
import io.flusstiering.engine.snapshot.Marks;
import io.flusstiering.engine.targets.Lineage;
import io.flusstiering.engine.targets.Overwrite;
import io.flusstiering.lake.Commit;
import io.flusstiering.lake.LakeSnapshot;
import io.flusstiering.lake.LakeTable;
import io.flusstiering.lake.TableUpkeep;
import io.flusstiering.round.Target;
import java.util.List;
import java.util.Map;

/**
 * Files that are to become one snapshot.
 *
 * @param id recorded in the snapshot, by which a commit of unknown outcome is found
 * @param target the state that the files were planned on
 * @param oldestFileMillis the earliest time at which a file may have been written
 * @param guard runs with the fence, and throws a {@code CommitRefusedException} to refuse
 */
public record Delivery(
    String id,
    Target target,
    String user,
    Map<String, String> properties,
    List<byte[]> results,
    Overwrite overwrite,
    Progress progress,
    long oldestFileMillis,
    Isolation isolation,
    Runnable guard) {
  /** What a later commit of the same user means for a delivery. */
  public enum Isolation {
    /** It has taken the same offsets, and refuses the delivery. */
    SEQUENTIAL,
    /** It is another job's, and counts as a commit of any other user. */
    CONCURRENT,
    /** The delivery overwrites its rows and its progress. */
    SUPERSEDING
  }

  Commit.Fence fence() {
    Commit.Fence lineage = Lineage.createFence(target);
    Commit.Fence conflicts =
        switch (isolation) {
          case SEQUENTIAL -> Marks.fence(target.head(), user, overwrite.replacesTable());
          case CONCURRENT ->
              Marks.fence(target.head(), this::isSame, snapshot -> overwrite.replacesTable());
          case SUPERSEDING ->
              Marks.fence(
                  target.head(),
                  this::isSame,
                  snapshot ->
                      !Marks.isBy(snapshot, user) && !Marks.isBy(snapshot, TableUpkeep.USER));
        };
    return history -> {
      lineage.check(history);
      conflicts.check(history);
    };
  }

  Marks.Fate fateIn(LakeTable lake) {
    Marks.Fate fate = Marks.fate(id, target.head(), user, lake);
    return isolation != Isolation.SEQUENTIAL && fate == Marks.Fate.BEATEN
        ? Marks.Fate.ABSENT
        : fate;
  }

  private boolean isSame(LakeSnapshot snapshot) {
    return Marks.isOf(snapshot, id);
  }
}
