package io.flusstiering.paimon.store;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.paimon.fs.FileIO;
import org.apache.paimon.io.CompactIncrement;
import org.apache.paimon.io.DataFileMeta;
import org.apache.paimon.operation.FileStoreCommit;
import org.apache.paimon.options.Options;
import org.apache.paimon.schema.TableSchema;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.table.FileStoreTableFactory;
import org.apache.paimon.table.sink.CommitMessage;
import org.apache.paimon.table.sink.CommitMessageImpl;

/** Small things that Paimon's tables do not offer. */
public final class Tables {
  /** For Paimon's calls that want a commit user and never commit. */
  public static final String NO_USER = "fluss-tiering";

  private static final String CREATION_TIME_PREFIX = "created-";

  private Tables() {}

  /** Paimon's own id, without a catalog's, is a file's time, which a copy of the table changes. */
  public static String id(FileStoreTable table) {
    String assigned = table.catalogEnvironment().uuid();
    if (assigned != null) {
      return assigned;
    }
    TableSchema first = table.schema().id() == 0 ? table.schema() : table.schemaManager().schema(0);
    return CREATION_TIME_PREFIX + first.timeMillis();
  }

  /** Whether {@code id} is derived from the table's files, and so is the same in every catalog. */
  public static boolean isCreationTime(String id) {
    return id.startsWith(CREATION_TIME_PREFIX);
  }

  /** The schema with other options, also ones that Paimon lets no job change. */
  public static TableSchema schemaWith(FileStoreTable table, Map<String, String> changes) {
    Map<String, String> options = new HashMap<>(table.schema().options());
    options.putAll(changes);
    return table.schema().copy(options);
  }

  /**
   * Deletes the files that uncommitted {@code messages} have created. A compaction that only moves
   * a live file to another level lists it as both input and output, and Paimon's {@code abort}
   * would delete it.
   */
  public static void deleteCreatedFiles(
      FileStoreTable table, List<? extends CommitMessage> messages) {
    try (FileStoreCommit commit = table.store().newCommit(NO_USER, table)) {
      commit.abort(messages.stream().map(Tables::removeUpgradedFiles).toList());
    }
  }

  private static CommitMessage removeUpgradedFiles(CommitMessage message) {
    CommitMessageImpl files = (CommitMessageImpl) message;
    CompactIncrement compaction = files.compactIncrement();
    Set<String> inputNames =
        compaction.compactBefore().stream().map(DataFileMeta::fileName).collect(Collectors.toSet());
    return new CommitMessageImpl(
        files.partition(),
        files.bucket(),
        files.totalBuckets(),
        files.newFilesIncrement(),
        new CompactIncrement(
            compaction.compactBefore(),
            compaction.compactAfter().stream()
                .filter(file -> !inputNames.contains(file.fileName()))
                .toList(),
            compaction.changelogFiles(),
            compaction.newIndexFiles(),
            compaction.deletedIndexFiles()));
  }

  /** Fluss copies its own properties to the tables that it makes. */
  public static boolean isMadeByFluss(FileStoreTable table) {
    return table.schema().options().keySet().stream().anyMatch(key -> key.startsWith("fluss."));
  }

  /** The same table on {@code io}. */
  public static FileStoreTable withFileIo(FileStoreTable table, FileIO io) {
    return FileStoreTableFactory.createWithoutFallbackBranch(
        io, table.location(), table.schema(), new Options(), table.catalogEnvironment());
  }
}
