package io.flusstiering.fluss;

import io.flusstiering.round.Bucket;
import io.flusstiering.round.SourceTable;
import io.flusstiering.round.TieringException;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Function;
import java.util.function.Supplier;
import org.apache.fluss.client.ConnectionFactory;
import org.apache.fluss.client.FlussConnection;
import org.apache.fluss.client.admin.Admin;
import org.apache.fluss.client.metadata.MetadataUpdater;
import org.apache.fluss.cluster.Cluster;
import org.apache.fluss.cluster.ServerNode;
import org.apache.fluss.config.ConfigOptions;
import org.apache.fluss.config.Configuration;
import org.apache.fluss.exception.ApiException;
import org.apache.fluss.exception.LeaderNotAvailableException;
import org.apache.fluss.exception.NetworkException;
import org.apache.fluss.exception.NotCoordinatorLeaderException;
import org.apache.fluss.metadata.TableBucket;
import org.apache.fluss.metadata.TablePath;
import org.apache.fluss.rpc.gateway.CoordinatorGateway;
import org.apache.fluss.rpc.gateway.TabletServerGateway;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A connection whose calls all have a deadline, and which finds servers again after they move. */
public final class FlussClient implements Closeable {
  private static final Logger LOG = LoggerFactory.getLogger(FlussClient.class);

  private final Configuration configuration;
  private final Duration timeout;

  /** Where each server was when this connection first heard of it. */
  private final Map<String, ServerNode> firstSeen = new ConcurrentHashMap<>();

  private volatile FlussConnection connection;
  private boolean closed;

  public FlussClient(Map<String, String> options, Path tempDirectory) {
    Map<String, String> settings = new HashMap<>(options);
    // Fluss's own default outlasts the patience of someone who has mistyped an address.
    settings.putIfAbsent(ConfigOptions.CLIENT_CONNECT_TIMEOUT.key(), "3 s");
    settings.putIfAbsent(ConfigOptions.CLIENT_SCANNER_IO_TMP_DIR.key(), tempDirectory.toString());
    configuration = Configuration.fromMap(settings);
    timeout = configuration.get(ConfigOptions.CLIENT_REQUEST_TIMEOUT);
    connection = (FlussConnection) ConnectionFactory.createConnection(configuration);
    noteServers();
  }

  static TablePath path(SourceTable table) {
    return TablePath.of(table.database(), table.name());
  }

  static TableBucket tableBucket(SourceTable table, Bucket bucket) {
    return new TableBucket(table.id(), bucket.partitionId(), bucket.id());
  }

  FlussConnection connection() {
    return connection;
  }

  MetadataUpdater metadata() {
    return connection.getMetadataUpdater();
  }

  <T> T admin(Function<Admin, CompletableFuture<T>> call) throws IOException {
    return await(() -> call.apply(connection.getAdmin()));
  }

  <T> T coordinator(Function<CoordinatorGateway, CompletableFuture<T>> call) throws IOException {
    if (metadata().getCoordinatorServer() == null) {
      findServers();
    }
    if (metadata().getCoordinatorServer() == null) {
      throw TieringException.passing("The Fluss cluster has no coordinator at the moment.");
    }
    return await(() -> call.apply(metadata().newCoordinatorServerClient()));
  }

  /** The id of the bucket's leader as last heard. After a failure, call {@link #findLeaders}. */
  int leader(SourceTable table, Bucket bucket) {
    return metadata().leaderFor(path(table), tableBucket(table, bucket));
  }

  /** False also if the last that was heard is that there is none, or that it is down. */
  boolean knowsLeader(SourceTable table, Bucket bucket) {
    Cluster cluster = metadata().getCluster();
    Integer leader = cluster.leaderFor(tableBucket(table, bucket));
    return leader != null && cluster.getTabletServer(leader) != null;
  }

  TabletServerGateway tabletServer(int id) {
    TabletServerGateway gateway = metadata().newTabletServerClientForNode(id);
    if (gateway == null) {
      // As a refusal, which makes the caller ask for the leader again.
      throw new LeaderNotAvailableException(
          id < 0 ? "A bucket has no leader." : "Fluss's tablet server " + id + " is down.");
    }
    return gateway;
  }

  void findLeaders(SourceTable table, Collection<Bucket> buckets) {
    List<Long> partitions =
        buckets.stream().map(Bucket::partitionId).filter(Objects::nonNull).distinct().toList();
    metadata().updateMetadata(Set.of(path(table)), null, partitions.isEmpty() ? null : partitions);
  }

  /** Waits for a reply. What the server refused is thrown as Fluss's own {@link ApiException}. */
  <T> T await(Supplier<CompletableFuture<T>> call) throws IOException {
    FlussConnection used = connection;
    try {
      return send(call).get(timeout.toMillis(), TimeUnit.MILLISECONDS);
    } catch (InterruptedException e) {
      throw new IOException("Interrupted while waiting for Fluss", e);
    } catch (TimeoutException e) {
      findServers();
      reconnectIfMoved();
      throw new IOException("Fluss did not answer within " + timeout.toSeconds() + " s", e);
    } catch (ExecutionException e) {
      if (e.getCause() instanceof NotCoordinatorLeaderException) {
        // All coordinators share one connection key, so the socket to the standby must go too.
        reconnect(used);
        throw new IOException("The Fluss coordinator has changed", e.getCause());
      }
      if (e.getCause() instanceof ApiException refusal && !(refusal instanceof NetworkException)) {
        throw refusal;
      }
      findServers();
      throw new IOException("A call to Fluss failed", e.getCause());
    }
  }

  void findServers() {
    metadata().updateMetadata(null, null, null);
    noteServers();
  }

  /** A call cannot even be sent while no server of its kind is known to be up. */
  private <T> CompletableFuture<T> send(Supplier<CompletableFuture<T>> call) {
    try {
      return call.get();
    } catch (RuntimeException e) {
      findServers();
      throw e;
    }
  }

  /** Fluss keeps its socket to a server that has gone silent, also once it has a successor. */
  private synchronized void reconnectIfMoved() {
    if (!firstSeen.values().containsAll(noteServers())) {
      reconnect(connection);
    }
  }

  /** Does nothing if another thread has replaced {@code old} already. */
  private synchronized void reconnect(FlussConnection old) {
    if (!closed && connection.equals(old)) {
      connection = (FlussConnection) ConnectionFactory.createConnection(configuration);
      firstSeen.clear();
      noteServers();
      close(old);
    }
  }

  private List<ServerNode> noteServers() {
    Cluster cluster = connection.getMetadataUpdater().getCluster();
    List<ServerNode> servers = new ArrayList<>(cluster.getAliveTabletServerList());
    Optional.ofNullable(cluster.getCoordinatorServer()).ifPresent(servers::add);
    servers.forEach(server -> firstSeen.putIfAbsent(server.uid(), server));
    return servers;
  }

  @Override
  public synchronized void close() {
    closed = true;
    close(connection);
  }

  /** Netty idles for two seconds before it ends, which no commit or command should wait for. */
  private static void close(FlussConnection connection) {
    Runnable closing =
        () -> {
          try {
            connection.close();
          } catch (Exception e) {
            LOG.warn("Closing the connection to Fluss failed: {}", e.toString());
          }
        };
    Thread thread = new Thread(closing, "fluss-tiering-disconnecting");
    thread.setDaemon(true);
    thread.start();
  }
}
