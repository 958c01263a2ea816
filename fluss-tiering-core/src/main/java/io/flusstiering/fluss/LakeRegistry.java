package io.flusstiering.fluss;

import io.flusstiering.round.Bucket;
import io.flusstiering.round.SourceTable;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.apache.fluss.client.metadata.LakeSnapshot;
import org.apache.fluss.exception.LakeTableSnapshotNotExistException;
import org.apache.fluss.rpc.messages.CommitLakeTableSnapshotRequest;
import org.apache.fluss.rpc.messages.PbBucketOffset;
import org.apache.fluss.rpc.messages.PbCommitLakeTableSnapshotRespForTable;
import org.apache.fluss.rpc.messages.PbLakeTableOffsetForBucket;
import org.apache.fluss.rpc.messages.PbLakeTableSnapshotInfo;
import org.apache.fluss.rpc.messages.PbLakeTableSnapshotMetadata;
import org.apache.fluss.rpc.messages.PbPrepareLakeTableRespForTable;
import org.apache.fluss.rpc.messages.PbTableOffsets;
import org.apache.fluss.rpc.messages.PrepareLakeTableSnapshotRequest;
import org.apache.fluss.rpc.protocol.ApiError;
import org.jspecify.annotations.Nullable;

/** Fluss's record of what the lake holds. Union reads and log retention go by it. */
public final class LakeRegistry {
  private static final long KEEP_ALL = -1;

  /** The newest lake snapshot that Fluss knows of. */
  public record Entry(long snapshotId, Map<Bucket, Long> offsets) {}

  /**
   * A lake snapshot to tell Fluss of.
   *
   * @param offsetsFile from {@link #prepare}
   * @param readable whether union reads may use it
   * @param follows the snapshot that Fluss knew before
   */
  public record Report(
      long snapshotId, String offsetsFile, boolean readable, @Nullable Long follows) {}

  private final FlussClient client;

  public LakeRegistry(FlussClient client) {
    this.client = client;
  }

  public Optional<Entry> latest(SourceTable table) throws IOException {
    LakeSnapshot snapshot;
    try {
      snapshot = client.admin(admin -> admin.getLatestLakeSnapshot(FlussClient.path(table)));
    } catch (LakeTableSnapshotNotExistException none) {
      return Optional.empty();
    }
    Map<Bucket, Long> offsets = new HashMap<>();
    snapshot
        .getTableBucketsOffset()
        .forEach((b, offset) -> offsets.put(new Bucket(b.getPartitionId(), b.getBucket()), offset));
    return Optional.of(new Entry(snapshot.getSnapshotId(), offsets));
  }

  /** Has Fluss write the offsets of all buckets to a file, and returns its path. */
  public String prepare(SourceTable table, Map<Bucket, Long> offsets) throws IOException {
    PrepareLakeTableSnapshotRequest request =
        new PrepareLakeTableSnapshotRequest().setIgnorePreviousTableOffsets(true);
    PbTableOffsets entry = request.addBucketOffset().setTableId(table.id());
    entry.setTablePath().setDatabaseName(table.database()).setTableName(table.name());
    offsets.forEach(
        (bucket, offset) -> {
          PbBucketOffset end =
              entry.addBucketOffset().setBucketId(bucket.id()).setLogEndOffset(offset);
          if (bucket.partitionId() != null) {
            end.setPartitionId(bucket.partitionId());
          }
        });
    PbPrepareLakeTableRespForTable reply =
        client
            .coordinator(coordinator -> coordinator.prepareLakeTableSnapshot(request))
            .getPrepareLakeTableRespAt(0);
    if (reply.hasErrorCode()) {
      throw ApiError.fromErrorMessage(reply).exception();
    }
    return reply.getLakeTableOffsetsPath();
  }

  /**
   * Registers a snapshot. It is safe to repeat, because Fluss is always told to keep the entry
   * before: left to itself it drops every entry, a first copy of this one and its file included.
   *
   * @param advanced new offsets for the tablet servers, which may then drop the log below them
   * @param maxTimestamps for their lag metric, where known
   */
  public void register(
      SourceTable table, Report report, Map<Bucket, Long> advanced, Map<Bucket, Long> maxTimestamps)
      throws IOException {
    CommitLakeTableSnapshotRequest request = new CommitLakeTableSnapshotRequest();
    PbLakeTableSnapshotMetadata snapshot =
        request
            .addLakeTableSnapshotMetadata()
            .setTableId(table.id())
            .setSnapshotId(report.snapshotId())
            .setTieredBucketOffsetsFilePath(report.offsetsFile())
            .setEarliestSnapshotIdToKeep(
                report.readable() && report.follows() != null ? report.follows() : KEEP_ALL);
    if (report.readable()) {
      snapshot.setReadableBucketOffsetsFilePath(report.offsetsFile());
    }
    if (!advanced.isEmpty()) {
      PbLakeTableSnapshotInfo notice =
          request.addTablesReq().setTableId(table.id()).setSnapshotId(report.snapshotId());
      advanced.forEach(
          (bucket, offset) -> {
            PbLakeTableOffsetForBucket end =
                notice.addBucketsReq().setBucketId(bucket.id()).setLogEndOffset(offset);
            if (bucket.partitionId() != null) {
              end.setPartitionId(bucket.partitionId());
            }
            Optional.ofNullable(maxTimestamps.get(bucket)).ifPresent(end::setMaxTimestamp);
          });
    }
    for (PbCommitLakeTableSnapshotRespForTable reply :
        client
            .coordinator(coordinator -> coordinator.commitLakeTableSnapshot(request))
            .getTableRespsList()) {
      if (reply.hasErrorCode()) {
        throw ApiError.fromErrorMessage(reply).exception();
      }
    }
  }
}
