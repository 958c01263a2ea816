package io.flusstiering.cli;

import io.flusstiering.isolation.Engines;
import io.flusstiering.options.JobOptions;
import io.flusstiering.options.Options;
import io.flusstiering.round.TieringException;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.util.HexFormat;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Tries Fluss and the lake before a job is submitted, while the user is still there to be told. */
final class Preflight {
  private static final Pattern ADDRESS =
      Pattern.compile("(?:\\w+://)?\\[?([^\\s/]+?)]?:(\\d{1,5})");
  private static final int CONNECT_MILLIS = 5_000;
  private static final int REPLY_MILLIS = 12_000;

  /**
   * What every Fluss client says first, even before it logs in: a length, the request for API
   * versions (1000) in version 0, a request id, and an empty client name and version.
   */
  private static final byte[] GREETING =
      HexFormat.of().parseHex("0000000c" + "03e8" + "0000" + "00000000" + "0a00" + "1200");

  private Preflight() {}

  static void check(JobOptions options) {
    knock(options);
    try (var engine = Engines.outsideJob(options)) {
      engine.check();
    }
  }

  /** Fluss's client would find out too, but may take minutes, and logs a stack trace a try. */
  static void knock(JobOptions options) {
    List<String> servers = options.findList(Options.BOOTSTRAP_SERVERS).orElseThrow();
    List<CompletableFuture<Boolean>> answers =
        servers.stream()
            .map(server -> CompletableFuture.supplyAsync(() -> answers(server), Preflight::aside))
            .toList();
    if (answers.stream().noneMatch(CompletableFuture::join)) {
      throw TieringException.passing(
          ("Fluss cannot be reached at %s. Check that option 'fluss.bootstrap.servers' has its"
                  + " host:port, and that Fluss runs.")
              .formatted(String.join(",", servers)));
    }
  }

  private static void aside(Runnable wait) {
    Thread thread = new Thread(wait, "fluss-tiering-preflight");
    thread.setDaemon(true);
    thread.start();
  }

  private static boolean answers(String server) {
    Matcher address = ADDRESS.matcher(server);
    if (!address.matches()) {
      return false;
    }
    try (Socket socket = new Socket()) {
      int port = Integer.parseInt(address.group(2));
      socket.connect(new InetSocketAddress(address.group(1), port), CONNECT_MILLIS);
      socket.setSoTimeout(REPLY_MILLIS);
      socket.getOutputStream().write(GREETING);
      // A reply starts with its length, whose first byte is zero. That of a web server does not.
      return socket.getInputStream().read() == 0;
    } catch (IOException | IllegalArgumentException e) {
      return false;
    }
  }
}
