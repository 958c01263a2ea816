package io.flusstiering.paimon.snapshot;

import io.flusstiering.lake.LakeException;
import io.flusstiering.lake.LakeSnapshot;
import io.flusstiering.lake.PartitionOverwrite;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.apache.paimon.Snapshot;
import org.apache.paimon.data.BinaryRow;
import org.apache.paimon.manifest.IndexManifestEntry;
import org.apache.paimon.manifest.ManifestCommittable;
import org.apache.paimon.operation.FileStoreCommit;
import org.apache.paimon.partition.PartitionPredicate;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.table.sink.CommitMessageImpl;
import org.apache.paimon.table.source.ScanMode;
import org.apache.paimon.types.DataTypeRoot;
import org.apache.paimon.types.RowType;
import org.apache.paimon.utils.InternalRowPartitionComputer;

/** The partitions that one {@link PartitionOverwrite} replaces. */
public final class ReplacedPartitions {
  private final FileStoreTable table;
  private final PartitionOverwrite overwrite;
  private final List<BinaryRow> written;

  ReplacedPartitions(
      FileStoreTable table, PartitionOverwrite overwrite, List<CommitMessageImpl> messages) {
    this.table = table;
    this.overwrite = overwrite;
    written =
        messages.stream()
            .filter(message -> !message.newFilesIncrement().newFiles().isEmpty())
            .map(CommitMessageImpl::partition)
            .distinct()
            .toList();
  }

  /**
   * Matches the partitions with {@code staticValues}, or throws a {@link LakeException} if they
   * cannot be parsed.
   */
  public static PartitionPredicate createFilter(
      FileStoreTable table, Map<String, String> staticValues) {
    RowType type = table.schema().logicalPartitionType();
    Map<String, String> spec = toSpec(table, staticValues);
    try {
      if (spec.keySet().stream()
          .anyMatch(
              key -> type.getField(key).type().is(DataTypeRoot.TIMESTAMP_WITH_LOCAL_TIME_ZONE))) {
        throw new IllegalArgumentException("the time zone of the value is unknown");
      }
      return Objects.requireNonNull(
          PartitionPredicate.fromPredicate(
              type,
              PartitionPredicate.createPartitionPredicate(
                  type,
                  InternalRowPartitionComputer.convertSpecToInternal(
                      spec, type, table.coreOptions().partitionDefaultName()))));
    } catch (RuntimeException e) {
      throw new LakeException(
          "PARTITION %s does not name a partition of type %s: %s. Select the value in the query instead."
              .formatted(staticValues, type, e.getMessage()),
          e);
    }
  }

  void commit(FileStoreCommit paimon, ManifestCommittable files) {
    if (!overwrite.staticValues().isEmpty()) {
      paimon.overwritePartition(toSpec(table, overwrite.staticValues()), files);
    } else if (written.isEmpty()) {
      paimon.ignoreEmptyCommit(false).commit(files, false);
    } else {
      paimon.overwriteStaticPartitions(written, files);
    }
  }

  /**
   * Refuses the commit if a snapshot of {@code history} after the base has changed rows of these
   * partitions.
   */
  void checkUnchanged(Iterable<LakeSnapshot> history) {
    if (overwrite.staticValues().isEmpty() && written.isEmpty()) {
      return;
    }
    PartitionPredicate filter =
        overwrite.staticValues().isEmpty()
            ? PartitionPredicate.fromMultiple(table.schema().logicalPartitionType(), written)
            : createFilter(table, overwrite.staticValues());
    for (LakeSnapshot snapshot : history) {
      if (Objects.equals(snapshot.id(), overwrite.baseSnapshotId())) {
        return;
      }
      if (snapshot.changesRows()
          && (changesDataFiles(snapshot.id(), filter)
              || changesDeletionVectors(snapshot.id(), filter))) {
        throw PartitionOverwrite.createConflict(snapshot.id());
      }
    }
  }

  private boolean changesDataFiles(long snapshotId, PartitionPredicate filter) {
    return !table
        .store()
        .newScan()
        .withSnapshot(snapshotId)
        .withKind(ScanMode.DELTA)
        .withPartitionFilter(filter)
        .readSimpleEntries()
        .isEmpty();
  }

  private boolean changesDeletionVectors(long snapshotId, PartitionPredicate filter) {
    return table.coreOptions().deletionVectorsEnabled()
        && !listIndexFiles(snapshotId, filter).equals(listIndexFiles(snapshotId - 1, filter));
  }

  private Set<IndexManifestEntry> listIndexFiles(long snapshotId, PartitionPredicate filter) {
    Snapshot snapshot = History.find(table.snapshotManager(), snapshotId);
    return snapshot == null
        ? Set.of()
        : Set.copyOf(
            table
                .store()
                .newIndexFileHandler()
                .scan(snapshot, entry -> filter.test(entry.partition())));
  }

  /** The same values under the table's spelling of each column. */
  private static Map<String, String> toSpec(
      FileStoreTable table, Map<String, String> staticValues) {
    Map<String, String> spec = new HashMap<>();
    staticValues.forEach(
        (column, value) ->
            spec.put(
                table.partitionKeys().contains(column)
                    ? column
                    : table.partitionKeys().stream()
                        .filter(column::equalsIgnoreCase)
                        .findFirst()
                        .orElse(column),
                value));
    return spec;
  }
}
