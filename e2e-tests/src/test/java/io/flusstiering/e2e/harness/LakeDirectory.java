package io.flusstiering.e2e.harness;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** What {@link TestLake} needs from a lake's library. */
interface LakeDirectory {
  List<List<Object>> read(Path dir, List<String> columns) throws IOException;

  List<Map<String, String>> snapshots(Path dir) throws IOException;

  List<Path> dataFiles(Path dir) throws IOException;

  Set<String> referencedNames(Path dir) throws IOException;

  /** Whether a path within the table's directory is a place for data, not for metadata. */
  boolean holdsRows(Path relative);
}
