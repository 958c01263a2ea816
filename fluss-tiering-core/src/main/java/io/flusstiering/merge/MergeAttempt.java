package io.flusstiering.merge;

import io.flusstiering.lake.Bucketing;
import io.flusstiering.lake.Commit;
import io.flusstiering.lake.CommitRefusedException;
import io.flusstiering.lake.LakeMerging;
import io.flusstiering.lake.LakeTable;
import io.flusstiering.lake.LakeWriter;
import io.flusstiering.lake.TableFiles;
import io.flusstiering.lake.WriteContext;
import io.flusstiering.merge.MergeMark.NoteFile;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.fluss.types.RowType;
import org.jspecify.annotations.Nullable;

/**
 * Merges staged changes with one state of a table, and commits them on that state or not at all.
 */
final class MergeAttempt {
  private static final int ROWS_BETWEEN_SIGNS_OF_LIFE = 4096;

  /** The one writer sees every key. */
  private static final Bucketing ONE_BUCKET = new Bucketing(List.of(), 1, "");

  @FunctionalInterface
  private interface Rows {
    void forEach(RowFile.Receiver receiver) throws IOException;
  }

  private final LakeTable table;
  private final LakeMerging lake;
  private final TableFiles files;
  private final TableState state;
  private final long memory;
  private final Commit commit;
  private final StagedChanges staged;

  /** Whether the stored rows are replaced, in all partitions or in those of the changes. */
  private final boolean overwrites;

  private final Rules rules;
  private final Merger merger;
  private final long now = System.currentTimeMillis();
  private final List<byte[]> results = new ArrayList<>();
  private final List<String> ownFiles = new ArrayList<>();
  private MergeMark mark = MergeMark.FIRST;
  private @Nullable String previousRetractedFile;
  private @Nullable String retractedFile;
  private boolean mayHaveLanded;
  private long steps;

  MergeAttempt(LakeTable table, TableState state, long memory, Commit commit, List<Staged> staged) {
    this.table = table;
    this.state = state;
    this.memory = memory;
    this.commit = commit;
    overwrites = commit.overwrite() || commit.partitionOverwrite() != null;
    lake = table.merging().orElseThrow();
    files = table.files().orElseThrow();
    Row defaults = new Row();
    lake.defaults(defaults);
    rules =
        new Rules(
            new MergeProperties(table.options()), table.columns(), table.primaryKey(), defaults);
    merger = new Merger(rules);
    this.staged = new StagedChanges(staged, files, rules, this::step);
  }

  long run() throws IOException {
    staged.checkColumnsExist();
    state.lookForOthers(table, commit.user());
    if (rules.ordering != Rules.NONE) {
      mark = MergeMark.newest(table);
    }
    List<NoteFile> notes = commit.overwrite() ? List.of() : NoteFiles.listInForce(mark, table);
    previousRetractedFile = RetractedRows.findFile(table, commit.user()).orElse(null);
    if (staged.isEmpty()) {
      retractedFile = previousRetractedFile;
      return publishNoRows(notes);
    }
    if (rules.needStoredRows()
        || (staged.arePartial() && !lake.combinesRows())
        || needsBeforeImages()) {
      return mergeWithStoredRows(notes);
    }
    state.forgetRows();
    return publish(write(this::readUnmerged), notes);
  }

  /** The file of retracted rows that a successful attempt has made obsolete, if any. */
  Optional<String> findObsoleteFile() {
    return Optional.ofNullable(previousRetractedFile).filter(file -> !file.equals(retractedFile));
  }

  MergeMark mark() {
    return mark;
  }

  /** Deletes what a failed attempt has written, unless it may be in the table. */
  void discard() throws IOException {
    if (!mayHaveLanded) {
      table.discard(results);
      for (String file : ownFiles) {
        files.delete(file);
      }
    }
  }

  /** The copy of the rows moves on, or else its place in the history would expire in time. */
  private long publishNoRows(List<NoteFile> notes) throws IOException {
    LocalRows stored = state.hasRows() ? storedRows(notes) : null;
    long snapshotId = publish(overwrites ? MergeMark.UNTOLD : MergeMark.NO_ROWS, notes);
    if (overwrites) {
      state.forgetRows();
    } else if (stored != null) {
      stored.landed(mark, null);
    }
    return snapshotId;
  }

  private long mergeWithStoredRows(List<NoteFile> notes) throws IOException {
    MergedTable.checkHasNoOwnRules(table);
    LocalRows stored = storedRows(notes);
    RowStore merged = new RowStore(rules.key, state.directory());
    try {
      merge(stored, merged);
      String journal = write(receiver -> readMerged(stored, merged, receiver));
      long snapshotId = publish(journal, writeNotes(stored.notes, merged));
      stored.landed(mark, merged);
      if (commit.partitionOverwrite() != null) {
        // The copy lacks the rows of the other partitions.
        state.forgetRows();
      }
      return snapshotId;
    } catch (FileNotFoundException e) {
      merged.close();
      // A notes file that was loaded earlier has gone before it could be folded.
      NoteFiles.checkReadable(notes, table);
      throw e;
    } catch (IOException | RuntimeException | Error e) {
      merged.close();
      throw e;
    }
  }

  private LocalRows storedRows(List<NoteFile> notes) throws IOException {
    try {
      LocalRows stored = state.rows(table, rules, files, overwrites, this::step);
      NoteFiles.checkReadable(stored.notes.listUnloaded(notes), table);
      stored.notes.load(notes, files, this::step);
      if (!staged.isEmpty() && !stored.coversEverything()) {
        stored.cover(staged.computeKeyBounds(), lake, this::step);
      }
      return stored;
    } catch (IOException | RuntimeException | Error e) {
      // A copy that is half brought up to date is of no use.
      state.forgetRows();
      throw e;
    }
  }

  private void merge(LocalRows stored, RowStore merged) throws IOException {
    try (RetractedRows retracted = new RetractedRows(rules, state.directory())) {
      if (previousRetractedFile != null) {
        retracted.load(files, previousRetractedFile);
      }
      ChangeApplier applier = new ChangeApplier(rules, retracted);
      Row found = new Row();
      staged.forEach(
          (change, source) -> {
            if (change.kind() == Row.BEFORE && !source.retractions().appliesBeforeImages()) {
              return;
            }
            Row current = merged.find(change, found) ? found : storedRow(stored, change, found);
            Row result = applier.apply(current, change, source);
            if (current == null || !result.sameAs(current)) {
              merged.put(result);
            }
          });
      if (retracted.hasNewRows() && staged.anyHas(RetractionMode::continues)) {
        retractedFile = newFile(Folder.RETRACTED);
        retracted.writeNewRows(files, retractedFile);
      }
    }
  }

  private @Nullable Row storedRow(LocalRows stored, Row like, Row buffer) {
    if (overwrites) {
      return null;
    }
    if (stored.find(like, buffer)) {
      return rules.ordering == Rules.NONE ? buffer : stored.notes.withGaps(buffer);
    }
    return stored.notes.findDelete(like, buffer, now) ? buffer : null;
  }

  /** Whether the merge must supply the stored row of each change, for the table's changelog. */
  private boolean needsBeforeImages() {
    return lake.recordsChangelog() && !lake.hasOwnRules() && !overwrites;
  }

  private void readUnmerged(RowFile.Receiver receiver) throws IOException {
    boolean isPartial = staged.arePartial();
    boolean hasOwnRules = lake.hasOwnRules();
    staged.forEach(
        (change, source) -> {
          if (rules.isMarkedDeleted(change)
              || (change.kind() == Row.BEFORE
                  && source.retractions().appliesBeforeImages()
                  && !hasOwnRules)) {
            change.setKind(Row.DELETE);
          }
          receiver.accept(isPartial ? merger.withoutGaps(change) : change);
        });
  }

  private void readMerged(LocalRows stored, RowStore merged, RowFile.Receiver receiver)
      throws IOException {
    if (!needsBeforeImages()) {
      merged.forEach(row -> receiver.accept(merger.withoutGaps(row)));
      return;
    }
    Row before = new Row();
    merged.forEach(
        row -> {
          boolean isDelete = row.kind() == Row.DELETE;
          boolean exists = stored.find(row, before);
          if (exists) {
            before.setKind(isDelete ? Row.DELETE : Row.BEFORE);
            receiver.accept(before);
          }
          if (!isDelete) {
            row.setKind(exists ? Row.AFTER : Row.INSERT);
            receiver.accept(merger.withoutGaps(row));
          }
        });
  }

  /** Writes the lake's files, and returns what the mark is to say of a journal. */
  private String write(Rows rows) throws IOException {
    boolean tells = !overwrites && state.isShared();
    String name = tells ? newFile(Folder.JOURNAL) : MergeMark.UNTOLD;
    RowType type = RowWriter.typeFor(rules.columns);

    try (BufferAllocator allocator = new RootAllocator();
        LakeWriter writer = createWriter(context(type, allocator));
        RowWriter batches = new RowWriter(type, writer, allocator);
        RowFile journal = tells ? new RowFile(files, name, type.getFieldNames()) : null) {
      rows.forEach(
          row -> {
            step();
            batches.write(row);
            if (journal != null) {
              journal.write(row);
            }
          });
      results.add(batches.finish());
      if (journal != null) {
        journal.finish();
      }
    }
    return name;
  }

  private LakeWriter createWriter(WriteContext context) throws IOException {
    LakeTable target =
        commit.overwrite()
            ? table.forOverwrite()
            : overwrites ? table.forPartitionOverwrite() : table;
    LakeMerging stamped = target.writingFor(commit.user()).merging().orElseThrow();
    return lake.hasOwnRules() && staged.anyHas(RetractionMode::appliesBeforeImages)
        ? stamped.newRetractingWriter(context)
        : stamped.newWriter(context);
  }

  private WriteContext context(RowType type, BufferAllocator allocator) {
    return new WriteContext(
        type,
        List.of(),
        ONE_BUCKET,
        0,
        allocator,
        () -> memory,
        state.directory(),
        List.of(),
        commit.alive());
  }

  private List<NoteFile> writeNotes(Notes notes, RowStore merged) throws IOException {
    if (rules.ordering == Rules.NONE) {
      return List.of();
    }
    try (RowStore changed = new RowStore(rules.key, state.directory())) {
      merged.forEach(
          row -> {
            step();
            notes.describe(row, now, changed);
          });
      return notes.write(changed, newFile(Folder.NOTES), files, now, this::step);
    }
  }

  private long publish(String journal, List<NoteFile> notes) throws IOException {
    MergeMark next = mark.next(journal, notes, state.hasRows());
    Commit.Fence unchanged = Fences.rowsUnchangedSince(Fences.current(table), commit.user());
    mark = next;
    mayHaveLanded = true;
    try {
      return table.commit(
          new Commit(
              commit.user(),
              written -> {
                Map<String, String> properties = next.addTo(commit.describe().apply(written));
                if (retractedFile != null) {
                  properties.put(RetractedRows.PROPERTY, retractedFile);
                }
                return properties;
              },
              results,
              commit.overwrite(),
              commit.partitionOverwrite(),
              history -> {
                commit.fence().check(history);
                unchanged.check(history);
              },
              commit.alive(),
              commit.tempDirectory()));
    } catch (CommitRefusedException e) {
      mayHaveLanded = false;
      throw e;
    }
  }

  private String newFile(Folder folder) {
    ownFiles.add(folder.newFile(""));
    return ownFiles.get(ownFiles.size() - 1);
  }

  private void step() {
    if (++steps % ROWS_BETWEEN_SIGNS_OF_LIFE == 0) {
      commit.alive().run();
    }
  }
}
