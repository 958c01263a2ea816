package io.flusstiering.merge;

import io.flusstiering.lake.LakeSnapshot;
import io.flusstiering.lake.LakeTable;
import java.io.IOException;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * What a merging commit records in its snapshot.
 *
 * @param number counts the commits to a table with an ordering column
 * @param journal a file of the rows written, {@link #NO_ROWS} or {@link #UNTOLD}
 * @param notes all of the table's notes, the oldest first
 * @param keepsCopy whether the job has a copy of the rows, and so a use for the journals of others
 */
record MergeMark(String id, long number, String journal, List<NoteFile> notes, boolean keepsCopy) {
  static final String NO_ROWS = "none";
  static final String UNTOLD = "untold";
  static final MergeMark FIRST = new MergeMark("", 0, UNTOLD, List.of(), false);

  private static final String ID = "fluss-tiering.merge.id";
  private static final String NUMBER = "fluss-tiering.merge.number";
  private static final String JOURNAL = "fluss-tiering.merge.journal";
  private static final String NOTES = "fluss-tiering.merge.notes";
  private static final String KEEPS_COPY = "fluss-tiering.merge.keeps-copy";

  record NoteFile(String name, long rows) {}

  MergeMark next(String newJournal, List<NoteFile> newNotes, boolean withCopy) {
    return new MergeMark(UUID.randomUUID().toString(), number + 1, newJournal, newNotes, withCopy);
  }

  Map<String, String> addTo(Map<String, String> properties) {
    Map<String, String> all = new HashMap<>(properties);
    all.put(ID, id);
    all.put(NUMBER, Long.toString(number));
    all.put(JOURNAL, journal);
    all.put(KEEPS_COPY, Boolean.toString(keepsCopy));
    if (!notes.isEmpty()) {
      all.put(
          NOTES,
          notes.stream().map(file -> file.name + "=" + file.rows).collect(Collectors.joining(",")));
    }
    return all;
  }

  static Optional<MergeMark> of(LakeSnapshot snapshot) {
    Map<String, String> properties = snapshot.properties();
    return Optional.ofNullable(properties.get(ID))
        .map(
            id ->
                new MergeMark(
                    id,
                    Long.parseLong(properties.getOrDefault(NUMBER, "0")),
                    properties.getOrDefault(JOURNAL, UNTOLD),
                    Stream.ofNullable(properties.get(NOTES))
                        .flatMap(text -> Stream.of(text.split(",")))
                        .map(file -> file.split("=", 2))
                        .map(file -> new NoteFile(file[0], Long.parseLong(file[1])))
                        .toList(),
                    Boolean.parseBoolean(properties.getOrDefault(KEEPS_COPY, "true"))));
  }

  /** The mark of the table's last merging commit, even if its snapshot has expired. */
  static MergeMark newest(LakeTable table) throws IOException {
    boolean expired = false;
    for (LakeSnapshot snapshot : table.history()) {
      // A compaction may repeat the properties of a commit that is no longer the last.
      Optional<MergeMark> mark = snapshot.changesRows() ? of(snapshot) : Optional.empty();
      if (mark.isPresent()) {
        return mark.get();
      }
      expired = snapshot.parentId() != null;
    }
    List<LakeSnapshot> lastCommits = expired ? table.listLastCommits() : List.of();
    return lastCommits.stream()
        .flatMap(commit -> of(commit).stream())
        .max(Comparator.comparingLong(MergeMark::number))
        .orElse(FIRST);
  }
}
