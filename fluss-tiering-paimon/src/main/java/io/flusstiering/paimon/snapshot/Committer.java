package io.flusstiering.paimon.snapshot;

import io.flusstiering.lake.Commit;
import io.flusstiering.lake.CommitRefusedException;
import io.flusstiering.lake.LakeSnapshot;
import io.flusstiering.lake.PartitionOverwrite;
import io.flusstiering.paimon.store.Tables;
import io.flusstiering.paimon.write.Results;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.paimon.io.DataFileMeta;
import org.apache.paimon.io.DataIncrement;
import org.apache.paimon.manifest.ManifestCommittable;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.table.sink.CommitMessage;
import org.apache.paimon.table.sink.CommitMessageImpl;
import org.jspecify.annotations.Nullable;

/** One commit: a snapshot with the round's files, then one that shows them if they are hidden. */
public final class Committer {
  /** The identifier of Paimon's batch jobs, and of the stock tiering job. */
  private static final long IDENTIFIER = Long.MAX_VALUE;

  /** A compaction is lost only to a job that compacts or writes at the same moment. */
  private static final int COMPACTION_ATTEMPTS = 3;

  private final FileStoreTable table;
  private final ManifestDigests digests;
  private final Commit commit;

  public Committer(FileStoreTable table, ManifestDigests digests, Commit commit) {
    this.table = table;
    this.digests = digests;
    this.commit = commit;
  }

  public long run() throws IOException {
    return showHiddenRows(addFiles());
  }

  private long addFiles() throws IOException {
    List<CommitMessageImpl> written = Results.read(commit.results());
    PartitionOverwrite overwrite = commit.partitionOverwrite();
    if (!commit.overwrite() && overwrite == null) {
      return publish(written, null);
    }
    ReplacedPartitions partitions =
        overwrite == null ? null : new ReplacedPartitions(table, overwrite, written);
    OverwriteFiles files = OverwriteFiles.prepare(table, written, commit.tempDirectory());
    long snapshotId;
    try {
      snapshotId = publish(files.messages(), partitions);
    } catch (CommitRefusedException e) {
      files.deleteAfterRefusal();
      throw e;
    }
    files.deleteAfterCommit();
    return snapshotId;
  }

  private long publish(List<CommitMessageImpl> written, @Nullable ReplacedPartitions partitions)
      throws IOException {
    ManifestDigests.Digest existing = digests.of(table);
    ManifestCommittable files = committable(prepare(written, existing.maxSequence() + 1));
    Set<Integer> bucketCounts =
        written.stream()
            .map(message -> Objects.requireNonNullElse(message.totalBuckets(), -1))
            .collect(Collectors.toSet());
    bucketCounts.addAll(existing.bucketCounts());
    // Paimon's check that a partition keeps its bucket count reads manifests, so spare it if we
    // can.
    boolean checkBuckets = bucketCounts.size() > 1;
    return FencedSnapshot.make(
        commit.overwrite() || partitions != null ? OverwriteFiles.configure(table, written) : table,
        commit.user(),
        history -> {
          commit.fence().check(history);
          if (partitions != null) {
            partitions.checkUnchanged(history);
          }
        },
        paimon -> {
          if (partitions != null) {
            partitions.commit(paimon, files);
          } else if (commit.overwrite()) {
            paimon.overwritePartition(Map.of(), files);
          } else {
            paimon.ignoreEmptyCommit(false).commit(files, checkBuckets);
          }
        });
  }

  /**
   * An append table's files are read in the order of their sequence numbers, and only here is it
   * known how the results of one bucket follow each other. With row tracking Paimon numbers them.
   */
  private List<CommitMessage> prepare(List<CommitMessageImpl> messages, long firstSequence) {
    boolean renumber = table.primaryKeys().isEmpty() && !table.coreOptions().rowTrackingEnabled();
    long next = firstSequence;
    List<CommitMessage> prepared = new ArrayList<>();
    for (CommitMessageImpl message : messages) {
      DataIncrement given = message.newFilesIncrement();
      List<DataFileMeta> files = new ArrayList<>();
      for (DataFileMeta file : given.newFiles()) {
        files.add(renumber ? file.assignSequenceNumber(next, next + file.rowCount() - 1) : file);
        next += file.rowCount();
      }
      DataIncrement increment =
          new DataIncrement(
              files,
              given.deletedFiles(),
              given.changelogFiles(),
              given.newIndexFiles(),
              given.deletedIndexFiles());
      prepared.add(
          new CommitMessageImpl(
              message.partition(),
              message.bucket(),
              message.totalBuckets(),
              increment,
              message.compactIncrement()));
    }
    return prepared;
  }

  /** A snapshot is out by now, so nothing here may count as a refusal. */
  private long showHiddenRows(long added) throws IOException {
    long newest = added;
    CommitRefusedException refusal = null;
    for (int i = 0; i < COMPACTION_ATTEMPTS && !HiddenRows.noneIn(table, newest); i++) {
      long ours = newest;
      if (isOvertaken(new History(table, table.latestSnapshot().orElse(null)), ours)) {
        return ours;
      }
      List<CommitMessage> compacted = HiddenRows.compact(table, commit.tempDirectory());
      try {
        newest =
            FencedSnapshot.make(
                table,
                commit.user(),
                history -> {
                  if (isOvertaken(history, ours)) {
                    throw new CommitRefusedException("A later round has been committed.");
                  }
                },
                // If another job has compacted already, an empty snapshot says so under our name.
                paimon ->
                    paimon
                        .ignoreEmptyCommit(!compacted.isEmpty())
                        .commit(committable(compacted), false));
        refusal = null;
      } catch (CommitRefusedException e) {
        Tables.deleteCreatedFiles(table, compacted);
        refusal = e;
      }
    }
    if (refusal != null) {
      throw new IOException(
          "Snapshot %d of %s is committed, but not the compaction that shows its rows: %s"
              .formatted(added, table.fullName(), refusal.getMessage()),
          refusal.getCause());
    }
    return newest;
  }

  /** Whether our properties, if committed again, could turn back the progress of a later round. */
  private boolean isOvertaken(Iterable<LakeSnapshot> history, long ours) {
    for (LakeSnapshot snapshot : history) {
      if (snapshot.id() == ours) {
        return false;
      }
      if (snapshot.user().startsWith(commit.user())) {
        return true;
      }
    }
    return true;
  }

  private ManifestCommittable committable(List<CommitMessage> messages) {
    return new ManifestCommittable(IDENTIFIER, commit.watermark(), messages, commit.properties());
  }
}
