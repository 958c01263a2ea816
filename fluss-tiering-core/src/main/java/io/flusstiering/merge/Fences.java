package io.flusstiering.merge;

import io.flusstiering.lake.Commit;
import io.flusstiering.lake.CommitRefusedException;
import io.flusstiering.lake.LakeSnapshot;
import io.flusstiering.lake.LakeTable;
import java.util.Iterator;
import org.jspecify.annotations.Nullable;

/** Keeps merged rows from landing on other rows than those they were merged with. */
final class Fences {
  private Fences() {}

  static @Nullable LakeSnapshot current(LakeTable table) {
    Iterator<LakeSnapshot> history = table.history().iterator();
    return history.hasNext() ? history.next() : null;
  }

  static @Nullable Long head(LakeTable table) {
    LakeSnapshot current = current(table);
    return current == null ? null : current.id();
  }

  /** Any snapshot of the same user counts as a change, since it spends the new files' stamp. */
  static Commit.Fence rowsUnchangedSince(@Nullable LakeSnapshot head, String user) {
    return history -> {
      if (!areUnchanged(history, head, user)) {
        throw new CommitRefusedException("Other writers kept changing rows during the merge");
      }
    };
  }

  private static boolean areUnchanged(
      Iterable<LakeSnapshot> history, @Nullable LakeSnapshot head, String user) {
    boolean empty = true;
    for (LakeSnapshot snapshot : history) {
      if (snapshot.equals(head)) {
        return true;
      }
      if (snapshot.changesRows() || snapshot.user().equals(user)) {
        return false;
      }
      if (head == null && snapshot.parentId() == null) {
        return true;
      }
      empty = false;
    }
    return empty && head == null;
  }
}
