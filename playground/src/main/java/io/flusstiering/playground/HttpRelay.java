package io.flusstiering.playground;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.locks.LockSupport;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Passes HTTP on to another loopback port. It notes each request, and can hold each back. */
public final class HttpRelay implements AutoCloseable {
  private static final Pattern REQUEST =
      Pattern.compile("((?:GET|HEAD|PUT|POST|DELETE) /\\S*) HTTP/");
  private static final int LONGEST_REQUEST_LINE = 1024;

  private final ServerSocket listener;
  private final int target;
  private final Queue<String> requests = new ConcurrentLinkedQueue<>();
  private volatile Duration delay = Duration.ZERO;

  @FunctionalInterface
  private interface Work {
    void run() throws IOException;
  }

  public HttpRelay(int target) {
    this.target = target;
    try {
      listener = new ServerSocket(0, 0, InetAddress.getLoopbackAddress());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    aside(this::accept);
  }

  public int port() {
    return listener.getLocalPort();
  }

  public void delayEachRequest(Duration by) {
    delay = by;
  }

  /** The method and target of each request since the last call. */
  public List<String> takeRequests() {
    List<String> taken = new ArrayList<>();
    for (String request = requests.poll(); request != null; request = requests.poll()) {
      taken.add(request);
    }
    return taken;
  }

  @Override
  public void close() {
    try {
      listener.close();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private void accept() throws IOException {
    while (!listener.isClosed()) {
      Socket client = listener.accept();
      Socket server = new Socket(InetAddress.getLoopbackAddress(), target);
      aside(() -> pump(client, server));
      aside(() -> pump(server, client));
    }
  }

  /** A client waits for a reply before its next request, which therefore begins a read. */
  private void pump(Socket from, Socket to) throws IOException {
    try (from;
        to) {
      to.setTcpNoDelay(true);
      byte[] buffer = new byte[1 << 18];
      for (int length; (length = from.getInputStream().read(buffer)) > 0; ) {
        Matcher request =
            REQUEST.matcher(
                new String(buffer, 0, Math.min(length, LONGEST_REQUEST_LINE), ISO_8859_1));
        if (request.lookingAt()) {
          requests.add(request.group(1));
          LockSupport.parkNanos(delay.toNanos());
        }
        to.getOutputStream().write(buffer, 0, length);
      }
    }
  }

  private static void aside(Work work) {
    Thread thread =
        new Thread(
            () -> {
              try {
                work.run();
              } catch (IOException expected) {
                // One side has closed its socket.
              }
            },
            "http-relay");
    thread.setDaemon(true);
    thread.start();
  }
}
