package io.flusstiering.playground;

import static java.util.Objects.requireNonNull;

import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** SeaweedFS as a real S3 on loopback, with one bucket. */
public final class S3Server implements AutoCloseable {
  public static final String BUCKET = "lake";
  public static final String REGION = "us-east-1";
  public static final String ACCESS_KEY = "playground-key";
  public static final String SECRET_KEY = "playground-secret";

  private static final Duration START_TIMEOUT = Duration.ofMinutes(3);
  private static final String IDENTITIES =
      """
      {"identities": [{"name": "playground", "actions": ["Admin", "Read", "Write", "List"],
                       "credentials": [{"accessKey": "%s", "secretKey": "%s"}]}]}
      """
          .formatted(ACCESS_KEY, SECRET_KEY);

  private final Map<String, Integer> ports = new HashMap<>();
  private final JavaProcess process;
  private @Nullable HttpServer tokens;

  public S3Server(Path dir) {
    List<String> command = new ArrayList<>();
    command.add(Programs.path("seaweedfs/bin/weed").toString());
    command.addAll(List.of("server", "-s3", "-dir=" + Directories.create(dir.resolve("data"))));
    command.addAll(List.of("-ip=" + Loopback.HOST, "-ip.bind=" + Loopback.HOST));
    command.addAll(List.of("-master.telemetry=false", "-s3.port.iceberg=0"));
    command.addAll(List.of("-master.peers=none", "-volume.max=32"));
    command.add("-s3.config=" + Directories.write(dir.resolve("s3.json"), IDENTITIES));
    for (String part : List.of("master", "volume", "filer", "s3")) {
      ports.put(part, Ports.free());
      command.add("-%s.port=%d".formatted(part, ports.get(part)));
      command.add("-%s.port.grpc=%d".formatted(part, Ports.free()));
    }
    process =
        JavaProcess.program(
            new ProcessBuilder(command).directory(dir.toFile()), dir.resolve("seaweedfs.log"));
    process.await("the bucket", START_TIMEOUT, this::createBucket);
    process.await("the S3 port", START_TIMEOUT, () -> Loopback.isListening(port()));
  }

  public static String endpoint(int port) {
    return "http://" + Loopback.HOST + ":" + port;
  }

  /** The options of Paimon, of Fluss and of Iceberg for this store, or for a relay to it. */
  public static Map<String, String> options(String client, int port) {
    Map<String, String> options = new HashMap<>(Map.of("s3.endpoint", endpoint(port)));
    if (client.equals("iceberg")) {
      options.put("io-impl", "org.apache.iceberg.aws.s3.S3FileIO");
      options.put("client.region", REGION);
      options.put("s3.path-style-access", "true");
      options.put("s3.access-key-id", ACCESS_KEY);
      options.put("s3.secret-access-key", SECRET_KEY);
    } else {
      options.put("s3.region", REGION);
      options.put("s3.path.style.access", "true");
      options.put("s3.access-key", ACCESS_KEY);
      options.put("s3.secret-key", SECRET_KEY);
    }
    return options;
  }

  /** The options with which Fluss's servers keep their remote data here. */
  public synchronized Map<String, String> flussOptions(int port) {
    if (tokens == null) {
      tokens = startTokenService();
    }
    Map<String, String> options = options("fluss", port);
    options.put("remote.data.dir", uri("remote"));
    options.put("s3.assumed.role.sts.endpoint", endpoint(tokens.getAddress().getPort()));
    return options;
  }

  public static String uri(String key) {
    return "s3://" + BUCKET + "/" + key;
  }

  public int port() {
    return requireNonNull(ports.get("s3"));
  }

  @Override
  public synchronized void close() {
    process.kill();
    if (tokens != null) {
      tokens.stop(0);
    }
  }

  /** Stands in for STS, where Fluss gets the credentials that it hands to clients. */
  private static HttpServer startTokenService() {
    byte[] reply =
        """
        <GetSessionTokenResponse><GetSessionTokenResult><Credentials>
          <AccessKeyId>%s</AccessKeyId><SecretAccessKey>%s</SecretAccessKey>
          <SessionToken></SessionToken><Expiration>%s</Expiration>
        </Credentials></GetSessionTokenResult></GetSessionTokenResponse>
        """
            .formatted(
                ACCESS_KEY,
                SECRET_KEY,
                Instant.ofEpochSecond(Instant.now().getEpochSecond()).plus(Duration.ofHours(2)))
            .getBytes(StandardCharsets.UTF_8);
    try {
      HttpServer server =
          HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
      server.createContext(
          "/",
          exchange -> {
            try (exchange) {
              exchange.sendResponseHeaders(200, reply.length);
              exchange.getResponseBody().write(reply);
            }
          });
      server.start();
      return server;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** A bucket is a directory of the filer. The file makes it, and proves that there is a volume. */
  private boolean createBucket() {
    int filer = requireNonNull(ports.get("filer"));
    HttpRequest put =
        HttpRequest.newBuilder(URI.create(endpoint(filer) + "/buckets/" + BUCKET + "/ready"))
            .PUT(HttpRequest.BodyPublishers.ofByteArray(new byte[4096]))
            .build();
    try {
      return Loopback.isListening(filer)
          && HttpClient.newHttpClient()
                  .send(put, HttpResponse.BodyHandlers.discarding())
                  .statusCode()
              < 300;
    } catch (IOException notYet) {
      return false;
    } catch (InterruptedException e) {
      throw new IllegalStateException(e);
    }
  }
}
