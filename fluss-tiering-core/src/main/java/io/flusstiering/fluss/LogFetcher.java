package io.flusstiering.fluss;

import io.flusstiering.round.Bucket;
import io.flusstiering.round.Slice;
import io.flusstiering.round.SourceTable;
import java.io.Closeable;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.fluss.config.ConfigOptions;
import org.apache.fluss.exception.ApiException;
import org.apache.fluss.exception.LogOffsetOutOfRangeException;
import org.apache.fluss.rpc.messages.FetchLogRequest;
import org.apache.fluss.rpc.messages.FetchLogResponse;
import org.apache.fluss.rpc.messages.PbFetchLogReqForBucket;
import org.apache.fluss.rpc.messages.PbFetchLogRespForBucket;
import org.apache.fluss.rpc.protocol.ApiError;
import org.apache.fluss.rpc.util.CommonRpcMessageUtils;
import org.apache.fluss.shaded.netty4.io.netty.buffer.ByteBuf;
import org.jspecify.annotations.Nullable;

/** Brings the bytes of a slice's log, from its leader or from remote storage, one fetch ahead. */
final class LogFetcher implements Closeable {
  private final FlussClient client;
  private final SourceTable table;
  private final Slice slice;
  private final int fetchBytes;
  private final ScratchBuffer buffer;
  private @Nullable CompletableFuture<FetchLogResponse> ahead;
  private @Nullable RemoteSegment remote;

  LogFetcher(FlussClient client, SourceTable table, Slice slice, BufferAllocator allocator) {
    this.client = client;
    this.table = table;
    this.slice = slice;
    fetchBytes =
        (int)
            client
                .connection()
                .getConfiguration()
                .get(ConfigOptions.CLIENT_SCANNER_LOG_FETCH_MAX_BYTES_FOR_BUCKET)
                .getBytes();
    buffer = new ScratchBuffer(allocator);
  }

  /** The batches after those of the last call, which ended at this offset. There may be none. */
  LogChunk next(long offset) throws IOException {
    if (remote != null && remote.hasMore()) {
      return remote.next(buffer);
    }
    closeRemote();
    try {
      CompletableFuture<FetchLogResponse> request = ahead == null ? send(offset) : ahead;
      ahead = request;
      FetchLogResponse reply = client.await(() -> request);
      ahead = null;
      try {
        return take(reply.getTablesRespAt(0).getBucketsRespAt(0));
      } finally {
        release(reply);
      }
    } catch (LogOffsetOutOfRangeException e) {
      throw new LogGapException();
    } catch (ApiException | IOException e) {
      client.findLeaders(table, List.of(slice.bucket()));
      throw e;
    }
  }

  private LogChunk take(PbFetchLogRespForBucket reply) throws IOException {
    if (reply.hasErrorCode()) {
      throw ApiError.fromErrorMessage(reply).exception();
    }
    if (reply.hasRemoteLogFetchInfo()) {
      // Asking for the downloader starts the renewal of the storage's access tokens.
      client.connection().getOrCreateRemoteFileDownloader();
      remote =
          new RemoteSegment(
              CommonRpcMessageUtils.getFetchLogResultForBucket(
                      FlussClient.tableBucket(table, slice.bucket()),
                      FlussClient.path(table),
                      reply)
                  .remoteLogFetchInfo());
      return remote.next(buffer);
    }
    if (!reply.hasRecords() || reply.getRecordsSize() == 0) {
      return LogChunk.EMPTY;
    }
    ByteBuf records = reply.getRecordsSlice();
    int length = records.readableBytes();
    buffer.reserve(length);
    records.getBytes(records.readerIndex(), buffer.view().slice(0, length));
    LogChunk chunk = LogChunk.of(buffer.view(), length);
    if (chunk.length() > 0 && chunk.nextOffset() < slice.stop()) {
      ahead = send(chunk.nextOffset());
    }
    return chunk;
  }

  private CompletableFuture<FetchLogResponse> send(long offset) {
    FetchLogRequest request = createRequest(table, fetchBytes);
    addBucket(request, slice.bucket(), slice.bucketCount(), offset, fetchBytes);
    return client.tabletServer(client.leader(table, slice.bucket())).fetchLog(request);
  }

  /** The rows are known to be there, so the server is never asked to wait. */
  static FetchLogRequest createRequest(SourceTable table, int maxBytes) {
    FetchLogRequest request =
        new FetchLogRequest()
            .setFollowerServerId(-1)
            .setMaxBytes(maxBytes)
            .setMinBytes(0)
            .setMaxWaitMs(0);
    request.addTablesReq().setTableId(table.id()).setProjectionPushdownEnabled(false);
    return request;
  }

  static void addBucket(
      FetchLogRequest request, Bucket bucket, int bucketCount, long offset, int maxBytes) {
    PbFetchLogReqForBucket entry =
        request
            .getTablesReqAt(0)
            .addBucketsReq()
            .setBucketId(bucket.id())
            .setFetchOffset(offset)
            .setMaxFetchBytes(maxBytes)
            .setRoutingBucketCount(bucketCount);
    if (bucket.partitionId() != null) {
      entry.setPartitionId(bucket.partitionId());
    }
  }

  boolean hasRemoteBatches() {
    return remote != null && remote.hasMore();
  }

  static void release(FetchLogResponse reply) {
    if (reply.getParsedByteBuf() != null) {
      reply.getParsedByteBuf().release();
    }
  }

  private void closeRemote() throws IOException {
    RemoteSegment open = remote;
    remote = null;
    if (open != null) {
      open.close();
    }
  }

  @Override
  @SuppressWarnings("FutureReturnValueIgnored") // A fetch that fails holds no memory.
  public void close() throws IOException {
    if (ahead != null) {
      ahead.thenAccept(LogFetcher::release);
    }
    buffer.close();
    closeRemote();
  }
}
