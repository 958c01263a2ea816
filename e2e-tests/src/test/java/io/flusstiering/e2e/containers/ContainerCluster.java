package io.flusstiering.e2e.containers;

import static org.assertj.core.api.Assertions.assertThat;

import io.flusstiering.playground.ClassPath;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.testcontainers.containers.BindMode;
import org.testcontainers.containers.Container;
import org.testcontainers.containers.GenericContainer;
import org.testcontainers.containers.Network;
import org.testcontainers.containers.wait.strategy.Wait;
import org.testcontainers.utility.MountableFile;

/** Fluss and Flink from their official images, on a network of their own. */
final class ContainerCluster implements AutoCloseable {
  static final String BOOTSTRAP_SERVERS = "coordinator:9123";

  private static final String FLUSS = "apache/fluss:" + ClassPath.FLUSS_SERVER;
  private static final String FLINK = "flink:" + ClassPath.FLINK_2 + "-java17";

  private final Network network = Network.newNetwork();
  private final List<GenericContainer<?>> containers = new ArrayList<>();
  private final Path shared;
  private final GenericContainer<?> jobManager;

  /** Every container has the shared directory at the path that it has here. */
  ContainerCluster(Path shared, ClassPath lib) {
    this.shared = shared;
    add("zookeeper:3.9.2", "zookeeper", 2181);
    fluss("coordinator", "coordinatorServer");
    fluss("tablet", "tabletServer");
    jobManager = flink("jobmanager", 8081, lib);
    flink("taskmanager", 6122, lib)
        .waitingFor(Wait.forLogMessage(".*Successful registration at resource manager.*", 1));
  }

  void start() {
    containers.forEach(GenericContainer::start);
  }

  /** Runs a command beside the JobManager, and returns its output. */
  String run(String... command) throws IOException, InterruptedException {
    Container.ExecResult result = jobManager.execInContainer(command);
    assertThat(result.getExitCode()).as(result.getStderr()).isZero();
    return result.getStdout();
  }

  @Override
  public void close() {
    containers.forEach(GenericContainer::stop);
    network.close();
  }

  private void fluss(String host, String command) {
    String settings =
        """
        zookeeper.address: zookeeper:2181
        bind.listeners: FLUSS://%s:9123
        tablet-server.id: 0
        remote.data.dir: %s/remote
        """;
    add(FLUSS, host, 9123)
        .withCommand(command)
        .withEnv("FLUSS_PROPERTIES", settings.formatted(host, shared));
  }

  private GenericContainer<?> flink(String role, int port, ClassPath lib) {
    GenericContainer<?> flink =
        add(FLINK, role, port)
            .withCommand(role)
            .withEnv("FLINK_PROPERTIES", "jobmanager.rpc.address: jobmanager");
    for (Path jar : lib.entries()) {
      flink.withCopyToContainer(
          MountableFile.forHostPath(jar), "/opt/flink/lib/" + jar.getFileName());
    }
    return flink;
  }

  private GenericContainer<?> add(String image, String host, int port) {
    GenericContainer<?> container = new GenericContainer<>(image);
    containers.add(container);
    return container
        .withNetwork(network)
        .withNetworkAliases(host)
        .withExposedPorts(port)
        .withFileSystemBind(shared.toString(), shared.toString(), BindMode.READ_WRITE);
  }
}
