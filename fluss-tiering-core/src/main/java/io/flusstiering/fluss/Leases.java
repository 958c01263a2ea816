package io.flusstiering.fluss;

import io.flusstiering.round.SourceTable;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.fluss.rpc.messages.LakeTieringHeartbeatRequest;
import org.apache.fluss.rpc.messages.LakeTieringHeartbeatResponse;
import org.apache.fluss.rpc.messages.PbHeartbeatReqForTable;
import org.apache.fluss.rpc.messages.PbHeartbeatRespForTable;
import org.apache.fluss.rpc.messages.PbLakeTieringTableInfo;
import org.apache.fluss.rpc.protocol.ApiError;
import org.apache.fluss.rpc.protocol.Errors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The tables that the Fluss coordinator has leased to this job. A table is kept between rounds:
 * once handed back, it would come again only a whole freshness later, too late to be fresh.
 */
public final class Leases {
  private static final Logger LOG = LoggerFactory.getLogger(Leases.class);

  /** Tells one grant of a table from every other. */
  public record Epoch(int coordinator, long tiering) {
    public static Epoch parse(String text) {
      int colon = text.indexOf(':');
      return new Epoch(
          Integer.parseInt(text.substring(0, colon)), Long.parseLong(text.substring(colon + 1)));
    }

    /** A coordinator counts a table's grants from 1, and starts anew when it restarts. */
    boolean isGranted() {
      return tiering > 0;
    }

    @Override
    public String toString() {
      return coordinator + ":" + tiering;
    }
  }

  private final FlussClient client;
  private final Map<SourceTable, Epoch> held = new ConcurrentHashMap<>();
  private boolean released;

  public Leases(FlussClient client) {
    this.client = client;
  }

  /** Renews the leases, forgets those that are lost, and takes every table that is waiting. */
  public synchronized Set<SourceTable> heartbeat() throws IOException {
    if (released) {
      return Set.of();
    }
    LakeTieringHeartbeatResponse reply = renew();
    // A reply grants one table at most.
    while (reply.hasTieringTable()) {
      PbLakeTieringTableInfo grant = reply.getTieringTable();
      held.put(
          new SourceTable(
              grant.getTableId(),
              grant.getTablePath().getDatabaseName(),
              grant.getTablePath().getTableName()),
          new Epoch(reply.getCoordinatorEpoch(), grant.getTieringEpoch()));
      reply = send(new LakeTieringHeartbeatRequest().setRequestTable(true));
    }
    return Set.copyOf(held.keySet());
  }

  public Optional<Epoch> epoch(SourceTable table) {
    return Optional.ofNullable(held.get(table)).filter(Epoch::isGranted);
  }

  /** Ends another job's lease. Fluss ignores this if the table has been granted anew since. */
  public synchronized void revoke(SourceTable table, Epoch epoch) throws IOException {
    if (!held.containsKey(table)) {
      handBack(Map.of(table, epoch));
    }
  }

  /** Hands every table back, for the next job to get at once. */
  public synchronized void release() throws IOException {
    released = true;
    held.values().removeIf(epoch -> !epoch.isGranted());
    if (!held.isEmpty()) {
      handBack(held);
      held.clear();
    }
  }

  private void handBack(Map<SourceTable, Epoch> tables) throws IOException {
    LakeTieringHeartbeatRequest request = new LakeTieringHeartbeatRequest();
    tables.forEach(
        (table, epoch) -> {
          describe(request.addFinishedTable(), table, epoch);
          request.addForceFinishedTable(table.id());
        });
    send(request);
  }

  /**
   * A restarted coordinator grants nothing for a whole freshness. Commits are fenced, so a table
   * stays ours for as long as the coordinator confirms that it is yet to be granted to anybody.
   */
  private LakeTieringHeartbeatResponse renew() throws IOException {
    LakeTieringHeartbeatRequest renewal = new LakeTieringHeartbeatRequest().setRequestTable(true);
    Map<Long, SourceTable> byId = new HashMap<>();
    held.forEach(
        (table, epoch) -> {
          byId.put(table.id(), table);
          describe(renewal.addTieringTable(), table, epoch);
        });
    LakeTieringHeartbeatResponse reply = send(renewal);
    Epoch ungranted = new Epoch(reply.getCoordinatorEpoch(), 0);
    for (PbHeartbeatRespForTable answer : reply.getTieringTableRespsList()) {
      SourceTable table = byId.get(answer.getTableId());
      if (table != null && answer.hasError()) {
        Errors error = ApiError.fromErrorMessage(answer.getError()).error();
        boolean asked = ungranted.equals(held.put(table, ungranted));
        // If the epoch is 0 indeed, the complaint is that there is no grant to renew.
        if ((error == Errors.TABLE_NOT_EXIST && !isStillTiered(table))
            || (asked && error == Errors.FENCED_TIERING_EPOCH_EXCEPTION)) {
          held.remove(table);
          LOG.info("Fluss has ended the lease on {}: {}", table, error);
        }
      }
    }
    return reply;
  }

  /** A coordinator that has only just started denies every table for a moment. */
  private boolean isStillTiered(SourceTable table) throws IOException {
    return new FlussCatalog(client)
        .find(table.database(), table.name())
        .filter(info -> info.getTableId() == table.id())
        .filter(info -> info.getTableConfig().isDataLakeEnabled())
        .isPresent();
  }

  private LakeTieringHeartbeatResponse send(LakeTieringHeartbeatRequest request)
      throws IOException {
    return client.coordinator(coordinator -> coordinator.lakeTieringHeartbeat(request));
  }

  private static void describe(PbHeartbeatReqForTable entry, SourceTable table, Epoch epoch) {
    entry
        .setTableId(table.id())
        .setCoordinatorEpoch(epoch.coordinator())
        .setTieringEpoch(epoch.tiering());
  }
}
