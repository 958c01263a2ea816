package io.flusstiering.merge;

import io.flusstiering.lake.TableFiles;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.UUID;

/** The kinds of files that merging keeps beside a table. */
enum Folder {
  /** Changes that wait for their commit. */
  STAGED,
  /** The rows that a commit has written, by which other jobs keep up. */
  JOURNAL,
  /** What the table's rows do not show: deletes that still hold, and gaps. */
  NOTES,

  /** The rows that a sink has retracted in its last commit, for after images in its next. */
  RETRACTED,
  /** Tickets of commits that others have overtaken. */
  TURNS;

  String file(Object name) {
    return directory() + "/" + name;
  }

  String newFile(String prefix) {
    return file(prefix + UUID.randomUUID());
  }

  List<String> list(TableFiles files) throws IOException {
    return files.list(directory()).stream().map(entry -> file(entry.name())).toList();
  }

  List<String> olderThan(Duration age, TableFiles files) throws IOException {
    long limit = System.currentTimeMillis() - age.toMillis();
    return files.list(directory()).stream()
        .filter(entry -> entry.modifiedMillis() < limit)
        .map(entry -> file(entry.name()))
        .toList();
  }

  private String directory() {
    return "merge-" + name().toLowerCase(Locale.ROOT);
  }
}
