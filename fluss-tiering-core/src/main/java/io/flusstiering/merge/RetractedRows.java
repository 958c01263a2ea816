package io.flusstiering.merge;

import io.flusstiering.engine.snapshot.Marks;
import io.flusstiering.lake.LakeTable;
import io.flusstiering.lake.TableFiles;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The rows that retractions have removed and that an after image may restore. A checkpoint can fall
 * between the two, so those of a sink's commit are stored until its next commit with rows.
 */
final class RetractedRows implements AutoCloseable {
  /** The snapshot property that names their file. */
  static final String PROPERTY = "fluss-tiering.merge.retracted";

  private static final Logger LOG = LoggerFactory.getLogger(RetractedRows.class);

  private final List<String> columns;
  private final RowStore ofPreviousCommit;
  private final RowStore ofThisCommit;

  RetractedRows(Rules rules, Path directory) throws IOException {
    columns = rules.columns.getFieldNames();
    ofPreviousCommit = new RowStore(rules.key, directory);
    ofThisCommit = new RowStore(rules.key, directory);
  }

  /** The file that the last commit of {@code user} has left, if any. */
  static Optional<String> findFile(LakeTable table, String user) throws IOException {
    return Marks.newest(table, user).map(snapshot -> snapshot.properties().get(PROPERTY));
  }

  void load(TableFiles files, String name) throws IOException {
    try {
      RowFile.read(files, name, columns, ofPreviousCommit::put);
    } catch (FileNotFoundException e) {
      // A later commit has deleted it, and the table was then rolled back.
      LOG.warn("The file {} is missing, so the retractions of the last commit stay final.", name);
    }
  }

  void put(Row row) throws IOException {
    ofThisCommit.put(row);
  }

  /** Loads the row with the key of {@code change} into {@code target}, and removes it. */
  boolean take(Row change, Row target) throws IOException {
    boolean isFound = ofThisCommit.find(change, target) || ofPreviousCommit.find(change, target);
    if (isFound) {
      remove(change);
    }
    return isFound;
  }

  void remove(Row change) throws IOException {
    ofThisCommit.remove(change);
    ofPreviousCommit.remove(change);
  }

  boolean hasNewRows() {
    return ofThisCommit.size() > 0;
  }

  void writeNewRows(TableFiles files, String name) throws IOException {
    try (RowFile file = new RowFile(files, name, columns)) {
      ofThisCommit.forEach(file::write);
      file.finish();
    }
  }

  @Override
  public void close() {
    try (ofPreviousCommit) {
      ofThisCommit.close();
    }
  }
}
