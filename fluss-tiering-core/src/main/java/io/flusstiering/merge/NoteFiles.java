package io.flusstiering.merge;

import io.flusstiering.lake.LakeException;
import io.flusstiering.lake.LakeTable;
import io.flusstiering.lake.TableFiles;
import io.flusstiering.merge.MergeMark.NoteFile;
import io.flusstiering.options.MergeOptions;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Decides what happens to notes files that cannot be read. Without their deletes a late record
 * would bring a key back, so merging stops until the user has discarded them by name.
 */
final class NoteFiles {
  private static final String DISCARDED = "fluss-tiering.merge.discarded-notes";

  private NoteFiles() {}

  static List<NoteFile> listInForce(MergeMark mark, LakeTable table) {
    Set<String> discarded =
        Stream.of(table.options().getOrDefault(DISCARDED, "").split(","))
            .map(String::strip)
            .collect(Collectors.toSet());
    return mark.notes().stream().filter(file -> !discarded.contains(file.name())).toList();
  }

  static void checkReadable(List<NoteFile> notes, LakeTable table) throws IOException {
    List<String> unreadable = listUnreadable(notes, table);
    if (!unreadable.isEmpty()) {
      throw new LakeException(
          ("The deletes that hold against late records cannot be read: a file under %s is missing, as after Trino's remove_orphan_files, or a key or ordering column was renamed."
                  + " Restore the file or the name. To go on without those deletes, run 'resync --accept-gap' with the mirror's flags, or set the table property '%s' to '%s'.")
              .formatted(TableFiles.DIRECTORY, DISCARDED, String.join(",", unreadable)));
    }
  }

  /** Returns the names of the files that are newly discarded. */
  static List<String> discardUnreadable(LakeTable table) throws IOException {
    MergeMark mark = MergeMark.newest(table);
    List<String> names = listUnreadable(listInForce(mark, table), table);
    if (!names.isEmpty()) {
      table
          .merging()
          .orElseThrow()
          .setOptions(Map.of(DISCARDED, String.join(",", listUnreadable(mark.notes(), table))));
    }
    return names;
  }

  private static List<String> listUnreadable(List<NoteFile> notes, LakeTable table)
      throws IOException {
    List<String> required = new ArrayList<>(table.primaryKey());
    new MergeProperties(table.options())
        .find(MergeOptions.ORDERING_COLUMN)
        .ifPresent(
            name ->
                required.add(
                    Rules.columnNamed(MergeOptions.ORDERING_COLUMN, name, table.columns())));
    List<String> unreadable = new ArrayList<>();
    for (NoteFile file : notes) {
      try {
        if (!RowFile.readColumnNames(table.files().orElseThrow(), file.name())
            .containsAll(required)) {
          unreadable.add(file.name());
        }
      } catch (FileNotFoundException e) {
        unreadable.add(file.name());
      }
    }
    return unreadable;
  }
}
