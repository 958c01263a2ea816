package io.flusstiering.fluss;

import io.flusstiering.round.Bucket;
import io.flusstiering.round.Slice;
import io.flusstiering.round.SourceTable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.OptionalLong;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.fluss.exception.ApiException;
import org.apache.fluss.exception.LogOffsetOutOfRangeException;
import org.apache.fluss.record.LogRecordBatchFormat;
import org.apache.fluss.rpc.messages.FetchLogRequest;
import org.apache.fluss.rpc.messages.FetchLogResponse;
import org.apache.fluss.rpc.messages.PbFetchLogRespForBucket;
import org.apache.fluss.rpc.protocol.ApiError;
import org.apache.fluss.shaded.netty4.io.netty.buffer.ByteBuf;

/**
 * Reads the checksum of the log batch that ends a tiered range. A log that was truncated and has
 * grown again has other batches at the same offsets. One request to each leader fetches only
 * headers.
 */
public final class BatchChecksums {
  /** Covers the checksum in every version of the batch header. */
  private static final int HEADER_BYTES = 64;

  private final FlussClient client;
  private final SourceTable table;
  private final Map<Bucket, FlussCatalog.Partition> buckets;

  public BatchChecksums(
      FlussClient client, SourceTable table, Map<Bucket, FlussCatalog.Partition> buckets) {
    this.client = client;
    this.table = table;
    this.buckets = buckets;
  }

  /**
   * For each bucket, the checksum of the batch that holds the offset before its entry in {@code
   * offsets}. A bucket whose log does not hold that offset is left out.
   *
   * @param readsRemote whether to download a batch that only remote storage has
   */
  public Map<Bucket, Long> read(Map<Bucket, Long> offsets, Predicate<Bucket> readsRemote)
      throws IOException {
    Map<Integer, List<Bucket>> byLeader =
        offsets.keySet().stream()
            .filter(bucket -> offsets.getOrDefault(bucket, 0L) > 0)
            .collect(Collectors.groupingBy(bucket -> client.leader(table, bucket)));
    Map<Bucket, Long> checksums = new HashMap<>();
    try {
      for (Map.Entry<Integer, List<Bucket>> group : byLeader.entrySet()) {
        FetchLogRequest request = createRequest(group.getValue(), offsets);
        FetchLogResponse reply =
            client.await(() -> client.tabletServer(group.getKey()).fetchLog(request));
        try {
          for (PbFetchLogRespForBucket answer : reply.getTablesRespAt(0).getBucketsRespsList()) {
            Bucket bucket =
                new Bucket(
                    answer.hasPartitionId() ? answer.getPartitionId() : null, answer.getBucketId());
            OptionalLong checksum =
                !answer.hasRemoteLogFetchInfo()
                    ? parseReply(answer)
                    : readsRemote.test(bucket)
                        ? readRemote(bucket, offsets.getOrDefault(bucket, 0L))
                        : OptionalLong.empty();
            checksum.ifPresent(value -> checksums.put(bucket, value));
          }
        } finally {
          LogFetcher.release(reply);
        }
      }
    } catch (ApiException | IOException e) {
      client.findLeaders(table, offsets.keySet());
      throw e;
    }
    return checksums;
  }

  private FetchLogRequest createRequest(List<Bucket> group, Map<Bucket, Long> offsets) {
    FetchLogRequest request = LogFetcher.createRequest(table, Integer.MAX_VALUE);
    for (Bucket bucket : group) {
      LogFetcher.addBucket(
          request,
          bucket,
          getBucketCount(bucket),
          offsets.getOrDefault(bucket, 0L) - 1,
          HEADER_BYTES);
    }
    return request;
  }

  private static OptionalLong parseReply(PbFetchLogRespForBucket reply) {
    if (reply.hasErrorCode()) {
      ApiException error = ApiError.fromErrorMessage(reply).exception();
      if (error instanceof LogOffsetOutOfRangeException) {
        return OptionalLong.empty();
      }
      throw error;
    }
    if (!reply.hasRecords() || reply.getRecordsSize() == 0) {
      return OptionalLong.empty();
    }
    ByteBuf records = reply.getRecordsSlice();
    return parseHeader(
        records
            .nioBuffer(records.readerIndex(), Math.min(HEADER_BYTES, records.readableBytes()))
            .slice());
  }

  private OptionalLong readRemote(Bucket bucket, long offset) throws IOException {
    Slice slice = new Slice(bucket, getBucketCount(bucket), true, null, offset - 1, offset);
    try (BufferAllocator allocator = new RootAllocator();
        LogFetcher fetcher = new LogFetcher(client, table, slice, allocator)) {
      LogChunk chunk = fetcher.next(offset - 1);
      // A segment is opened at an index entry, which may be some batches earlier.
      while (chunk.nextOffset() < offset && fetcher.hasRemoteBatches()) {
        chunk = fetcher.next(offset - 1);
      }
      ByteBuffer bytes = chunk.bytes();
      for (int position = 0;
          position < chunk.length();
          position += LogChunk.batchSize(bytes, position)) {
        if (LogChunk.getNextOffset(bytes, position) >= offset) {
          return parseHeader(bytes.slice(position, chunk.length() - position));
        }
      }
      return OptionalLong.empty();
    } catch (LogGapException e) {
      return OptionalLong.empty();
    }
  }

  private static OptionalLong parseHeader(ByteBuffer header) {
    int position = LogRecordBatchFormat.crcOffset(header.get(LogRecordBatchFormat.MAGIC_OFFSET));
    return OptionalLong.of(
        Integer.toUnsignedLong(header.order(ByteOrder.LITTLE_ENDIAN).getInt(position)));
  }

  private int getBucketCount(Bucket bucket) {
    return Objects.requireNonNull(buckets.get(bucket)).bucketCount();
  }
}
