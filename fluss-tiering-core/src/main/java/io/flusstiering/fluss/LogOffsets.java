package io.flusstiering.fluss;

import io.flusstiering.round.Bucket;
import io.flusstiering.round.SourceTable;
import io.flusstiering.round.TieringException;
import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.apache.fluss.client.admin.OffsetSpec;
import org.apache.fluss.client.utils.ClientRpcMessageUtils;
import org.apache.fluss.exception.ApiException;
import org.apache.fluss.exception.InvalidTimestampException;
import org.apache.fluss.rpc.messages.ListOffsetsResponse;
import org.apache.fluss.rpc.messages.PbListOffsetsRespForBucket;
import org.apache.fluss.rpc.protocol.ApiError;
import org.jspecify.annotations.Nullable;

/**
 * Where logs start and end. The client's own call makes three more requests for each partition, one
 * after the other, which is too slow for thousands.
 */
public final class LogOffsets {
  private record Group(@Nullable Long partitionId, int leader) {}

  private final FlussClient client;

  public LogOffsets(FlussClient client) {
    this.client = client;
  }

  public Map<Bucket, Long> earliest(SourceTable table, Collection<Bucket> buckets)
      throws IOException {
    return list(table, buckets, new OffsetSpec.EarliestSpec());
  }

  public Map<Bucket, Long> latest(SourceTable table, Collection<Bucket> buckets)
      throws IOException {
    return list(table, buckets, new OffsetSpec.LatestSpec());
  }

  /** The first offsets written at or after the time. */
  public Map<Bucket, Long> at(SourceTable table, Collection<Bucket> buckets, Instant time)
      throws IOException {
    try {
      return list(table, buckets, new OffsetSpec.TimestampSpec(time.toEpochMilli()));
    } catch (InvalidTimestampException e) {
      throw TieringException.permanent(
          "Option 'startup' is %s, which is still to come for Fluss. Wait, or give an earlier time."
              .formatted(time));
    }
  }

  private Map<Bucket, Long> list(SourceTable table, Collection<Bucket> buckets, OffsetSpec spec)
      throws IOException {
    List<Bucket> unknown = buckets.stream().filter(b -> !client.knowsLeader(table, b)).toList();
    if (!unknown.isEmpty()) {
      client.findLeaders(table, unknown);
    }
    try {
      return ask(table, buckets, spec);
    } catch (ApiException | IOException e) {
      client.findLeaders(table, buckets);
      throw e;
    }
  }

  private Map<Bucket, Long> ask(SourceTable table, Collection<Bucket> buckets, OffsetSpec spec)
      throws IOException {
    Map<Group, List<Integer>> groups = new HashMap<>();
    for (Bucket bucket : buckets) {
      groups
          .computeIfAbsent(
              new Group(bucket.partitionId(), client.leader(table, bucket)),
              group -> new ArrayList<>())
          .add(bucket.id());
    }
    Map<Group, CompletableFuture<ListOffsetsResponse>> replies = new HashMap<>();
    groups.forEach(
        (group, ids) ->
            replies.put(
                group,
                client
                    .tabletServer(group.leader())
                    .listOffsets(
                        ClientRpcMessageUtils.makeListOffsetsRequest(
                            table.id(),
                            group.partitionId(),
                            ids,
                            spec,
                            client.metadata().getCluster()))));
    Map<Bucket, Long> offsets = new HashMap<>();
    for (Map.Entry<Group, CompletableFuture<ListOffsetsResponse>> reply : replies.entrySet()) {
      for (PbListOffsetsRespForBucket bucket :
          client.await(reply::getValue).getBucketsRespsList()) {
        if (bucket.hasErrorCode()) {
          throw ApiError.fromErrorMessage(bucket).exception();
        }
        offsets.put(
            new Bucket(reply.getKey().partitionId(), bucket.getBucketId()), bucket.getOffset());
      }
    }
    return offsets;
  }
}
