package io.flusstiering.playground;

import java.io.File;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletionException;
import org.apache.fluss.client.Connection;
import org.apache.fluss.client.ConnectionFactory;
import org.apache.fluss.client.metadata.LakeSnapshot;
import org.apache.fluss.config.Configuration;
import org.apache.fluss.exception.LakeTableSnapshotNotExistException;
import org.apache.fluss.metadata.DatabaseDescriptor;
import org.apache.fluss.metadata.TablePath;
import org.jspecify.annotations.Nullable;

/** A real ZooKeeper, Fluss coordinator and tablet server, as child processes on loopback. */
public final class FlussCluster implements AutoCloseable {
  /** Server options with which a server is killed and comes back as soon as ZooKeeper allows. */
  public static final Map<String, String> QUICK_TO_KILL =
      Map.of(
          "zookeeper.client.session-timeout", "6s",
          "log.replica.high-watermark.checkpoint-interval", "100ms");

  private static final String PROTOCOLS = "security.protocol.map";
  private static final Duration START_TIMEOUT = Duration.ofMinutes(3);
  private static final String ZOOKEEPER_MAIN =
      "org.apache.fluss.shaded.zookeeper3.org.apache.zookeeper.server.ZooKeeperServerMain";

  private final Path dir;
  private final @Nullable String lakeFormat;
  private final Map<String, String> settings = new HashMap<>();
  private final List<String> tuning;
  private final String version;
  private final List<JavaProcess> started = new ArrayList<>();
  private final int zooKeeperPort = Ports.free();
  private final int tabletPort = Ports.free();
  private final int saslPort = Ports.free();
  private int coordinatorPort = Ports.free();
  private @Nullable JavaProcess coordinator;
  private @Nullable JavaProcess tabletServer;
  private @Nullable Connection connection;

  private FlussCluster(Path dir, @Nullable String lakeFormat, List<String> tuning, String version) {
    this.version = version;
    this.dir = dir.toAbsolutePath();
    this.lakeFormat = lakeFormat;
    this.tuning = tuning;
  }

  /**
   * Starts a cluster that keeps its data, logs and warehouse in {@code dir}. The server options
   * override ours; giving any {@code datalake.<format>.*} option replaces the local warehouse.
   */
  public static FlussCluster start(
      Path dir, @Nullable String lakeFormat, Map<String, String> serverOptions) {
    return start(dir, lakeFormat, serverOptions, JavaProcess.QUICK_START);
  }

  /** The same, with other JVM flags for the tablet server. */
  public static FlussCluster start(
      Path dir,
      @Nullable String lakeFormat,
      Map<String, String> serverOptions,
      List<String> tuning) {
    return start(new FlussCluster(dir, lakeFormat, tuning, ClassPath.FLUSS_SERVER), serverOptions);
  }

  /** A cluster of Fluss 1.0 with Paimon as its lake. */
  public static FlussCluster startVersionOne(Path dir) {
    // By default its tablet server rejects writes on a disk that is 85% full.
    return start(
        new FlussCluster(dir, "paimon", JavaProcess.QUICK_START, ClassPath.FLUSS_ONE),
        Map.of("server.data-disk.write-limit-ratio", "1.0"));
  }

  private static FlussCluster start(FlussCluster cluster, Map<String, String> serverOptions) {
    try {
      cluster.configure(serverOptions);
      cluster.startAll();
      return cluster;
    } catch (RuntimeException e) {
      cluster.close();
      throw e;
    }
  }

  /** Server options for a second listener, which asks for these passwords and applies ACLs. */
  public static Map<String, String> withSasl(Map<String, String> passwords) {
    StringBuilder users = new StringBuilder();
    passwords.forEach((user, word) -> users.append(" user_%s=\"%s\"".formatted(user, word)));
    return Map.of(
        PROTOCOLS,
        "SASL:SASL,FLUSS:PLAINTEXT",
        "security.sasl.enabled.mechanisms",
        "PLAIN",
        "security.sasl.plain.jaas.config",
        "org.apache.fluss.security.auth.sasl.plain.PlainLoginModule required" + users + ";",
        "authorizer.enabled",
        "true");
  }

  public Path dir() {
    return dir;
  }

  /** The tablet server and the coordinator, so that the list outlasts a move of the latter. */
  public String bootstrapServers() {
    return address(tabletPort) + "," + address(coordinatorPort);
  }

  /** The listener of {@link #withSasl}. */
  public String saslServers() {
    return address(saslPort);
  }

  public String zooKeeperAddress() {
    return address(zooKeeperPort);
  }

  /** A shared client, which the cluster closes. Ask again after restarting a server. */
  public synchronized Connection connection() {
    if (connection == null) {
      connection =
          ConnectionFactory.createConnection(
              Configuration.fromMap(Map.of("bootstrap.servers", bootstrapServers())));
    }
    return connection;
  }

  public boolean hasLake() {
    return lakeFormat != null;
  }

  public String lakeFormat() {
    return Objects.requireNonNull(lakeFormat, "This cluster has no lake");
  }

  public Path warehouse() {
    return dir.resolve("warehouse");
  }

  /** The lake's catalog options, without the {@code datalake.<format>.} prefix. */
  public Map<String, String> lakeOptions() {
    String prefix = "datalake." + lakeFormat() + ".";
    Map<String, String> options = new HashMap<>();
    settings.forEach(
        (key, value) -> {
          if (key.startsWith(prefix)) {
            options.put(key.substring(prefix.length()), value);
          }
        });
    return options;
  }

  /** The sum over a table's buckets of the log offsets that Fluss knows to be in the lake. */
  public long tieredOffsets(TablePath table) {
    try {
      LakeSnapshot snapshot = connection().getAdmin().getLatestLakeSnapshot(table).join();
      return snapshot.getTableBucketsOffset().values().stream().mapToLong(Long::longValue).sum();
    } catch (CompletionException e) {
      if (e.getCause() instanceof LakeTableSnapshotNotExistException) {
        return 0;
      }
      throw e;
    }
  }

  public JavaProcess coordinator() {
    return Objects.requireNonNull(coordinator);
  }

  public JavaProcess tabletServer() {
    return Objects.requireNonNull(tabletServer);
  }

  /** Stops the coordinator if it still runs, and starts it at the same address. */
  public void restartCoordinator() {
    restartCoordinator(coordinatorPort);
  }

  public void restartCoordinatorAtNewPort() {
    restartCoordinator(Ports.free());
  }

  /** Starts a coordinator at a new port, which takes over from one that is frozen or dead. */
  public void startSuccessorOfCoordinator() {
    startCoordinatorAt(Ports.free());
  }

  /**
   * Hands leadership to a new coordinator. The old one returns as a standby, which needs Fluss 1.0.
   */
  public void failOverCoordinator() {
    int oldPort = coordinatorPort;
    restartCoordinatorAtNewPort();
    launch("standby", server("coordinator.CoordinatorServer", oldPort, Ports.free()))
        .await("its port", START_TIMEOUT, () -> Loopback.isListening(oldPort));
  }

  /**
   * Sends SIGKILL once the server has saved its high watermarks, so nobody may write meanwhile. A
   * sole replica of Fluss 0.9.1 cuts its log back to them when it restarts, and so loses rows that
   * it has acknowledged and served.
   */
  public void killTabletServer() {
    File saved = dir.resolve("data/high-watermark-checkpoint").toFile();
    // The first to be saved from now may have been gathered before.
    for (int times = 0; times < 2; times++) {
      long before = saved.lastModified();
      tabletServer().await("a checkpoint", START_TIMEOUT, () -> saved.lastModified() != before);
    }
    tabletServer().kill();
  }

  /** Stops the tablet server if it still runs, and starts it on the same data and address. */
  public void restartTabletServer() {
    closeConnection();
    tabletServer().stop();
    startTabletServer();
    awaitReady();
  }

  @Override
  public void close() {
    try {
      closeConnection();
    } finally {
      started.forEach(JavaProcess::kill);
    }
  }

  private void restartCoordinator(int port) {
    coordinator().stop();
    startCoordinatorAt(port);
  }

  private void startCoordinatorAt(int port) {
    closeConnection();
    coordinatorPort = port;
    startCoordinator();
    awaitReady();
  }

  private void configure(Map<String, String> serverOptions) {
    settings.put("zookeeper.address", zooKeeperAddress());
    // A killed server can come back only once its session has expired.
    settings.put("zookeeper.client.session-timeout", "20s");
    settings.put("data.dir", dir.resolve("data").toString());
    settings.put("remote.data.dir", dir.resolve("remote").toString());
    settings.put("tablet-server.id", "0");
    settings.putAll(serverOptions);
    if (lakeFormat != null) {
      settings.put("datalake.format", lakeFormat);
      if (lakeOptions().isEmpty()) {
        settings.putAll(
            new Warehouse(lakeFormat, Directories.create(warehouse())).prefixedOptions());
      }
    }
    Directories.writeSettings(dir.resolve("conf/server.yaml"), settings);
  }

  private void startAll() {
    Path config =
        Directories.write(
            dir.resolve("conf/zoo.cfg"),
            "dataDir=%s\nclientPortAddress=%s\nclientPort=%d\nforceSync=no\n"
                .formatted(dir.resolve("zookeeper"), Loopback.HOST, zooKeeperPort));
    JavaProcess zooKeeper =
        launch(
            "zookeeper",
            JavaProcess.of(ClassPath.flussServer(), ZOOKEEPER_MAIN)
                .jvmFlags("-Dzookeeper.admin.enableServer=false", "-Dzookeeper.preAllocSize=1024")
                .args(config.toString()));
    zooKeeper.await("its port", START_TIMEOUT, () -> Loopback.isListening(zooKeeperPort));
    startCoordinator();
    startTabletServer();
    awaitReady();
  }

  private void startCoordinator() {
    coordinator =
        launch(
            "coordinator", server("coordinator.CoordinatorServer", coordinatorPort, Ports.free()));
  }

  private void startTabletServer() {
    tabletServer =
        launch("tablet", server("tablet.TabletServer", tabletPort, saslPort).tuning(tuning));
  }

  private JavaProcess.Builder server(String mainClass, int port, int portWithSasl) {
    String sasl = settings.containsKey(PROTOCOLS) ? ",SASL://" + address(portWithSasl) : "";
    return JavaProcess.of(serverClassPath(), "org.apache.fluss.server." + mainClass)
        .jvmFlags("-Dplayground.log.level=INFO")
        .args("--configDir", dir.resolve("conf").toString())
        .args("-Dbind.listeners=FLUSS://" + address(port) + sasl);
  }

  private ClassPath serverClassPath() {
    if (version.equals(ClassPath.FLUSS_ONE)) {
      return ClassPath.flussOneServerWithPaimon();
    }
    ClassPath all = ClassPath.flussServer();
    if (isInS3("remote.data.dir")) {
      all = all.plus(ClassPath.flussS3Plugin());
    }
    if (isInS3("datalake.paimon.warehouse")) {
      all = all.plus(ClassPath.paimonS3Plugin());
    }
    if (isInS3("datalake.iceberg.warehouse")) {
      all = all.plus(ClassPath.icebergS3Plugin()).plus(ClassPath.sqlite());
    }
    return lakeFormat == null ? all : all.plus(ClassPath.flussLakePlugin(lakeFormat));
  }

  private boolean isInS3(String setting) {
    return settings.getOrDefault(setting, "").startsWith("s3:");
  }

  private JavaProcess launch(String name, JavaProcess.Builder builder) {
    JavaProcess process = builder.start(dir.resolve(name + "-" + started.size() + ".log"));
    started.add(process);
    return process;
  }

  private void awaitReady() {
    coordinator().await("its port", START_TIMEOUT, () -> Loopback.isListening(coordinatorPort));
    tabletServer().await("its port", START_TIMEOUT, () -> Loopback.isListening(tabletPort));
    coordinator().await("both servers to register", START_TIMEOUT, this::bothRegistered);
  }

  private boolean bothRegistered() {
    List<Integer> ports = new ArrayList<>();
    try {
      connection().getAdmin().getServerNodes().join().forEach(node -> ports.add(node.port()));
      if (version.equals(ClassPath.FLUSS_ONE)) {
        // Its coordinator listens before it is elected, and rejects this call until then.
        connection().getAdmin().createDatabase("fluss", DatabaseDescriptor.EMPTY, true).join();
      }
    } catch (RuntimeException notYet) {
      ports.clear();
    }
    if (ports.containsAll(List.of(coordinatorPort, tabletPort))) {
      return true;
    }
    // The client keeps the servers that it saw first.
    closeConnection();
    return false;
  }

  /** Makes the next {@link #connection} a new one, which knows the servers as they are now. */
  public synchronized void closeConnection() {
    try {
      if (connection != null) {
        connection.close();
      }
    } catch (Exception e) {
      throw new IllegalStateException("Could not close the Fluss client", e);
    } finally {
      connection = null;
    }
  }

  private static String address(int port) {
    return Loopback.HOST + ":" + port;
  }
}
