package io.flusstiering.engine.commit;

import io.flusstiering.lake.CommitRefusedException;
import io.flusstiering.lake.FileStamp;
import io.flusstiering.lake.FileSystems;
import io.flusstiering.lake.LakeTable;
import io.flusstiering.lake.TableUpkeep;
import io.flusstiering.merge.MergedTable;
import io.flusstiering.round.Target;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.List;

/** Checks of a delivery's files against the table. */
final class UncommittedFiles {
  /** In an object store each check is a request, which only a long round is worth. */
  private static final Duration REMOTE_CHECK_AGE = Duration.ofSeconds(30);

  private UncommittedFiles() {}

  /**
   * Refuses the commit if a file is missing. Orphan file removal deletes uncommitted files, and so
   * does cleanup if the commit that has fenced them off is rolled back later.
   */
  static void checkExist(LakeTable lake, Delivery delivery) {
    TableUpkeep upkeep = lake.upkeep().orElse(null);
    if (upkeep == null || MergedTable.areStaged(delivery.results())) {
      return;
    }
    boolean isRecent =
        System.currentTimeMillis() - delivery.oldestFileMillis() < REMOTE_CHECK_AGE.toMillis();
    try {
      for (String location : upkeep.listFiles(delivery.results())) {
        if ((!isRecent || FileSystems.isLocal(location)) && !upkeep.exists(location)) {
          throw new CommitRefusedException(
              "The file %s was deleted before its commit".formatted(FileStamp.nameOf(location)));
        }
      }
    } catch (IOException | UncheckedIOException e) {
      throw new CommitRefusedException("The files of the commit could not be checked: " + e, e);
    }
  }

  /**
   * Whether the metadata of {@code lake} proves the files unreferenced. A commit that is not in the
   * history may have been rolled back, and a tag, a branch or a renamed table may still have it.
   */
  static boolean areUnreferenced(LakeTable lake, Delivery delivery) throws IOException {
    Target target = delivery.target();
    if (target.draft() == null && !lake.id().equals(target.tableId())) {
      return false;
    }
    TableUpkeep upkeep = lake.upkeep().orElse(null);
    if (upkeep == null || MergedTable.areStaged(delivery.results())) {
      return true;
    }
    List<String> locations = upkeep.listFiles(delivery.results());
    return upkeep.unreferenced(locations).containsAll(locations);
  }
}
