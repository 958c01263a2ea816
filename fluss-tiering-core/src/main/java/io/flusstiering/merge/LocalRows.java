package io.flusstiering.merge;

import io.flusstiering.lake.LakeMerging;
import io.flusstiering.lake.LakeSnapshot;
import io.flusstiering.lake.LakeTable;
import io.flusstiering.lake.TableFiles;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A copy of a table's rows on local disk, so that a merge costs what its changes do. It is read
 * from the lake once, as far as keys are asked for, and then follows the merging commits.
 * Compactions change no rows, and so mean nothing to it.
 */
final class LocalRows implements AutoCloseable {
  final Notes notes;

  private final Rules rules;
  private final Merger merger;
  private final RowStore rows;

  /** The keys whose rows are here. Null stands for none. */
  private @Nullable KeyBox covered;

  /** The copy stands at our own commit with this mark or, without one, at this snapshot. */
  private String markId = "";

  private @Nullable LakeSnapshot snapshot;

  /** The rows of our own commit. They are taken in later, as many jobs commit only once. */
  private @Nullable RowStore committed;

  /** A copy of a table at this snapshot, or of an empty table. */
  LocalRows(Rules rules, @Nullable LakeSnapshot snapshot, Path directory) throws IOException {
    this.rules = rules;
    this.snapshot = snapshot;
    merger = new Merger(rules);
    rows = new RowStore(rules.key, directory);
    notes = new Notes(rules, directory);
    covered = snapshot == null ? KeyBox.everything(rules) : null;
  }

  /** False if it cannot be told how the table has come to its rows. The copy is then useless. */
  boolean catchUp(LakeTable table, TableFiles files, Runnable alive) throws IOException {
    Optional<Deque<String>> journals = journalsSince(table.history());
    if (journals.isEmpty()) {
      return false;
    }
    RowFile.Receiver apply =
        row -> {
          alive.run();
          apply(row);
        };
    try (RowStore own = committed) {
      committed = null;
      if (own != null) {
        own.forEach(apply);
      }
      for (String journal : journals.get()) {
        RowFile.read(files, journal, rules.columns.getFieldNames(), apply);
      }
    } catch (FileNotFoundException swept) {
      return false;
    }
    markId = "";
    snapshot = Fences.current(table);
    return true;
  }

  boolean coversEverything() {
    return covered != null && covered.isEverything();
  }

  /** Reads from the lake what the copy lacks of these keys. */
  void cover(KeyBox keys, LakeMerging lake, Runnable alive) throws IOException {
    List<KeyBox> missing = covered == null ? List.of(keys) : covered.openTo(keys);
    covered = covered == null ? keys : covered;
    Row row = new Row();
    for (KeyBox box : missing) {
      lake.scan(
          box.ranges(),
          row.start(Row.AFTER),
          () -> {
            alive.run();
            if (box.contains(row)) {
              rows.put(row);
            }
            row.start(Row.AFTER);
          });
    }
  }

  boolean find(Row like, Row into) {
    return rows.find(like, into);
  }

  /** Takes over the rows of a commit that has landed on the snapshot that the copy stood at. */
  void landed(MergeMark mark, @Nullable RowStore written) {
    markId = mark.id();
    committed = written;
  }

  @Override
  public void close() {
    try (rows;
        notes) {
      if (committed != null) {
        committed.close();
      }
    }
  }

  private void apply(Row row) throws IOException {
    if (row.kind() == Row.DELETE) {
      rows.remove(row);
    } else if (row.kind() != Row.BEFORE) {
      row.setKind(Row.AFTER);
      rows.put(merger.withoutGaps(row));
    }
  }

  /** The oldest comes first. */
  private Optional<Deque<String>> journalsSince(Iterable<LakeSnapshot> history) {
    Deque<String> journals = new ArrayDeque<>();
    for (LakeSnapshot next : history) {
      // An id alone may come again, after a rollback or in a table that is made anew.
      if (markId.isEmpty() && next.equals(snapshot)) {
        return Optional.of(journals);
      }
      if (next.resetsTable()) {
        // Its journal property is a copy of an earlier snapshot's.
        break;
      }
      if (next.changesRows()) {
        MergeMark mark = MergeMark.of(next).orElse(MergeMark.FIRST);
        if (!markId.isEmpty() && mark.id().equals(markId)) {
          return Optional.of(journals);
        }
        if (mark.journal().equals(MergeMark.UNTOLD)) {
          break;
        }
        if (!mark.journal().equals(MergeMark.NO_ROWS)) {
          journals.addFirst(mark.journal());
        }
      }
    }
    return Optional.empty();
  }
}
