package io.flusstiering.playground;

import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.util.Map;

/** Keeps every server of the playground off the network. */
public final class Loopback {
  public static final String HOST = "127.0.0.1";

  /** The Flink settings that bind a cluster to loopback. */
  public static final Map<String, String> FLINK_SETTINGS =
      Map.of(
          "rest.address", HOST,
          "rest.bind-address", HOST,
          "jobmanager.rpc.address", HOST,
          "jobmanager.bind-host", HOST,
          "taskmanager.host", HOST,
          "taskmanager.bind-host", HOST);

  /** Keeps AWS's clients from asking the machine for credentials and a region. */
  static final Map<String, String> ENVIRONMENT = Map.of("AWS_EC2_METADATA_DISABLED", "true");

  private Loopback() {}

  public static boolean isListening(int port) {
    try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), port)) {
      return socket.isConnected();
    } catch (IOException e) {
      return false;
    }
  }
}
