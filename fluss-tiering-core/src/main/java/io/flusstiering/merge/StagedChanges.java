package io.flusstiering.merge;

import io.flusstiering.lake.LakeException;
import io.flusstiering.lake.TableFiles;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;

/** The staged changes of one commit, in the order of their arrival and in the table's columns. */
record StagedChanges(List<Staged> parts, TableFiles files, Rules rules, Runnable onRow) {
  /** Gets each change, which is borrowed for the call only. */
  @FunctionalInterface
  interface ChangeConsumer {
    void accept(Row change, Staged source) throws IOException;
  }

  void checkColumnsExist() {
    for (Staged part : parts) {
      for (String column : part.columns()) {
        if (rules.columns.getFieldIndex(column) < 0) {
          throw new LakeException(
              "The lake table has lost column '%s', for which changes are waiting. Add it again."
                  .formatted(column));
        }
      }
    }
  }

  boolean isEmpty() {
    return parts.isEmpty();
  }

  /** Whether some changes lack columns of the table. */
  boolean arePartial() {
    return parts.stream().anyMatch(part -> part.columns().size() < rules.columnCount());
  }

  boolean anyHas(Predicate<RetractionMode> property) {
    return parts.stream().map(Staged::retractions).anyMatch(property);
  }

  void forEach(ChangeConsumer consumer) throws IOException {
    for (Staged part : parts) {
      try {
        RowFile.read(
            files,
            part.file(),
            rules.columns.getFieldNames(),
            change -> {
              onRow.run();
              consumer.accept(change, part);
            });
      } catch (FileNotFoundException e) {
        if (!part.retractions().continues()) {
          throw e;
        }
        throw new LakeException(
            "The file %s of the sink's state was deleted before its commit. Restore a state that is younger than 'sink.state-retention', or start without the sink's state."
                .formatted(part.file()),
            e);
      }
    }
  }

  /** The range of the keys. There must be a change. */
  KeyBox computeKeyBounds() throws IOException {
    List<KeyBox> bounds = new ArrayList<>();
    forEach(
        (change, source) -> {
          if (bounds.isEmpty()) {
            bounds.add(KeyBox.around(change, rules));
          }
          bounds.get(0).include(change);
        });
    return bounds.get(0);
  }
}
