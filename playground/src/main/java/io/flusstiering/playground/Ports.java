package io.flusstiering.playground;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.BindException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.util.ArrayList;
import java.util.List;

/**
 * Gives out loopback ports that stay free while their servers start or restart.
 *
 * <p>They lie below those that the system gives to clients. A JVM claims them in blocks, by holding
 * the first port of each, so that tests in other JVMs keep out.
 */
public final class Ports {
  private static final int FIRST = 20_000;
  private static final int END = 32_000;
  private static final int BLOCK = 100;

  // The garbage collector would close a socket that nothing refers to.
  private static final List<ServerSocket> CLAIMS = new ArrayList<>();
  private static int next = FIRST;

  private Ports() {}

  /** Never the same twice. */
  public static synchronized int free() {
    while (next < END) {
      int port = next++;
      boolean startsBlock = port % BLOCK == 0;
      try {
        ServerSocket socket = new ServerSocket(port, 1, InetAddress.getLoopbackAddress());
        if (!startsBlock) {
          socket.close();
          return port;
        }
        CLAIMS.add(socket);
      } catch (BindException taken) {
        next = startsBlock ? port + BLOCK : next;
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
    throw new IllegalStateException("No port from " + FIRST + " to " + END + " is free");
  }
}
