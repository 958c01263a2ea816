package io.flusstiering.paimon.snapshot;

import io.flusstiering.paimon.store.Tables;
import io.flusstiering.paimon.write.Destination;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.paimon.CoreOptions;
import org.apache.paimon.iceberg.IcebergOptions;
import org.apache.paimon.io.CompactIncrement;
import org.apache.paimon.io.DataFileMeta;
import org.apache.paimon.io.DataIncrement;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.table.sink.CommitMessageImpl;

/**
 * The files that an overwrite commits. It has no changelog. Iceberg readers of a keyed Paimon table
 * see only its highest level, and take every record there for a row, so for them each bucket is
 * compacted into that level first.
 *
 * @param written the writers' files
 * @param messages the files to commit
 */
record OverwriteFiles(
    FileStoreTable table, List<CommitMessageImpl> written, List<CommitMessageImpl> messages) {
  static OverwriteFiles prepare(
      FileStoreTable table, List<CommitMessageImpl> written, Path tempDirectory)
      throws IOException {
    OverwriteFiles files = new OverwriteFiles(table, written, new ArrayList<>());
    if (table.primaryKeys().isEmpty()
        || table.coreOptions().toConfiguration().get(IcebergOptions.METADATA_ICEBERG_STORAGE)
            == IcebergOptions.StorageType.DISABLED) {
      written.forEach(
          message ->
              files.messages.add(
                  withFiles(message, message.newFilesIncrement().newFiles(), List.of())));
      return files;
    }
    Map<Destination, List<CommitMessageImpl>> buckets =
        written.stream()
            .collect(
                Collectors.groupingBy(
                    message ->
                        new Destination(
                            message.partition(),
                            message.bucket(),
                            Objects.requireNonNull(message.totalBuckets()))));
    try {
      for (Map.Entry<Destination, List<CommitMessageImpl>> bucket : buckets.entrySet()) {
        List<DataFileMeta> compacted =
            Compaction.compactUncommitted(
                table, bucket.getKey(), listFiles(bucket.getValue()), tempDirectory);
        files.messages.add(withFiles(bucket.getValue().get(0), compacted, List.of()));
      }
    } catch (Exception e) {
      files.deleteAfterRefusal();
      throw new IOException("Could not compact the files that overwrite " + table.fullName(), e);
    }
    return files;
  }

  /** Paimon would move the files to the highest level, where readers expect no delete records. */
  static FileStoreTable configure(FileStoreTable table, List<CommitMessageImpl> messages) {
    boolean hasDeletes =
        listFiles(messages).stream().anyMatch(file -> file.deleteRowCount().orElse(0L) > 0);
    return hasDeletes
        ? table.copy(Tables.schemaWith(table, Map.of(CoreOptions.OVERWRITE_UPGRADE.key(), "false")))
        : table;
  }

  void deleteAfterCommit() {
    deleteExcept(written, messages);
  }

  void deleteAfterRefusal() {
    deleteExcept(messages, written);
  }

  private void deleteExcept(List<CommitMessageImpl> candidates, List<CommitMessageImpl> retained) {
    Set<String> retainedNames =
        listFiles(retained).stream().map(DataFileMeta::fileName).collect(Collectors.toSet());
    List<CommitMessageImpl> obsolete = new ArrayList<>();
    for (CommitMessageImpl message : candidates) {
      DataIncrement files = message.newFilesIncrement();
      obsolete.add(
          withFiles(
              message,
              files.newFiles().stream()
                  .filter(file -> !retainedNames.contains(file.fileName()))
                  .toList(),
              files.changelogFiles()));
    }
    Tables.deleteCreatedFiles(table, obsolete);
  }

  private static List<DataFileMeta> listFiles(List<CommitMessageImpl> messages) {
    return messages.stream()
        .flatMap(message -> message.newFilesIncrement().newFiles().stream())
        .toList();
  }

  private static CommitMessageImpl withFiles(
      CommitMessageImpl message, List<DataFileMeta> files, List<DataFileMeta> changelog) {
    return new CommitMessageImpl(
        message.partition(),
        message.bucket(),
        message.totalBuckets(),
        new DataIncrement(files, List.of(), changelog),
        CompactIncrement.emptyIncrement());
  }
}
