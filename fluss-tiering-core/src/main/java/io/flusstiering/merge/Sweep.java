package io.flusstiering.merge;

import io.flusstiering.lake.FileStamp;
import io.flusstiering.lake.LakeSnapshot;
import io.flusstiering.lake.LakeTable;
import io.flusstiering.lake.TableFiles;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;

/** Removes the files that merging no longer needs, and those that killed jobs have left. */
final class Sweep {
  static final Duration INTERVAL = Duration.ofHours(1);

  /** Another job that commits less often than this reads the table again. */
  static final Duration JOURNAL_LIFE = Duration.ofHours(6);

  /** Longer than any commit takes from writing its notes to landing. */
  private static final Duration IN_FLIGHT = Duration.ofDays(1);

  /** No other table shares the folder, so stamps need not tell tables apart. */
  static final String STAMPED_TABLE = "";

  private Sweep() {}

  /** For staged files that only this user's next commit can take. */
  static FileStamp stamp(LakeTable table, String user) {
    return FileStamp.of(STAMPED_TABLE, user, Fences.head(table));
  }

  static void run(Merging.Loader loader, TableFiles files, MergeMark newest) throws IOException {
    // Listed first, so that the history knows the snapshot of every stamp.
    List<String> staged = Folder.STAGED.list(files);
    LakeTable table = loader.load().orElse(null);
    if (table == null) {
      return;
    }
    Set<String> needless = new HashSet<>(Folder.NOTES.olderThan(IN_FLIGHT, files));
    newest.notes().forEach(file -> needless.remove(file.name()));
    if (!needless.isEmpty()) {
      // The table can be rolled back to any of its snapshots and tags.
      List<LakeSnapshot> snapshots = new ArrayList<>(table.listLastCommits());
      table.history().forEach(snapshots::add);
      if (table.tags().isPresent()) {
        table.tags().get().list().forEach(tag -> snapshots.add(tag.snapshot()));
      }
      snapshots.forEach(
          snapshot ->
              MergeMark.of(snapshot)
                  .ifPresent(mark -> mark.notes().forEach(f -> needless.remove(f.name()))));
    }
    if (!staged.isEmpty()) {

      Predicate<FileStamp> spent = FileStamp.spentIn(table.history());
      staged.stream()
          .filter(file -> FileStamp.find(STAMPED_TABLE, file).filter(spent).isPresent())
          .forEach(needless::add);
    }
    List<String> retracted = new ArrayList<>(Folder.RETRACTED.olderThan(IN_FLIGHT, files));
    if (!retracted.isEmpty()) {
      table
          .listLastCommits()
          .forEach(snapshot -> retracted.remove(snapshot.properties().get(RetractedRows.PROPERTY)));
      needless.addAll(retracted);
    }
    needless.addAll(Folder.JOURNAL.olderThan(JOURNAL_LIFE, files));
    needless.addAll(Folder.TURNS.olderThan(IN_FLIGHT, files));
    for (String file : needless) {
      files.delete(file);
    }
  }
}
