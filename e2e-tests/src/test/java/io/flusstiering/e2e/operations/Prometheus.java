package io.flusstiering.e2e.operations;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import io.flusstiering.e2e.harness.TestLake;
import io.flusstiering.e2e.harness.TestTable;
import io.flusstiering.playground.Directories;
import io.flusstiering.playground.JavaProcess;
import io.flusstiering.playground.Loopback;
import io.flusstiering.playground.Ports;
import io.flusstiering.playground.Programs;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.URLEncoder;
import java.nio.file.Path;
import java.util.Map;

/**
 * A real Prometheus. Flink's own endpoint would listen on every interface, so Flink pushes the same
 * text to a relay on loopback, which Prometheus scrapes.
 */
final class Prometheus implements AutoCloseable {
  private final HttpServer relay = HttpServer.create(new InetSocketAddress(Loopback.HOST, 0), 0);
  private final String address = Loopback.HOST + ":" + Ports.free();
  private final JavaProcess server;
  private volatile byte[] pushed = {'\n'};

  Prometheus(Path rules) throws IOException {
    relay.createContext("/", this::serve);
    relay.start();
    Path dir = TestLake.scratch("prometheus");
    Path config =
        Directories.write(
            dir.resolve("prometheus.yaml"),
            """
            global: {scrape_interval: 1s, evaluation_interval: 1s}
            rule_files: ["%s"]
            scrape_configs: [{job_name: flink, static_configs: [{targets: ["%s"]}]}]
            """
                .formatted(rules.toAbsolutePath(), relayAddress()));
    server =
        JavaProcess.program(
            new ProcessBuilder(
                Programs.path("prometheus/bin/prometheus").toString(),
                "--config.file=" + config,
                "--storage.tsdb.path=" + dir.resolve("data"),
                "--web.listen-address=" + address),
            dir.resolve("prometheus.log"));
    server.awaitOutput("ready to receive web requests", TestTable.PATIENCE);
  }

  Map<String, String> flinkOptions() {
    return Map.of(
        "metrics.reporter.prom.factory.class",
        "org.apache.flink.metrics.prometheus.PrometheusPushGatewayReporterFactory",
        "metrics.reporter.prom.hostUrl",
        "http://" + relayAddress(),
        "metrics.reporter.prom.interval",
        "500 ms");
  }

  /** The series that the expression has now. It throws if the expression is wrong. */
  JsonNode query(String expression) {
    String url =
        "http://" + address + "/api/v1/query?query=" + URLEncoder.encode(expression, UTF_8);
    try (var in = URI.create(url).toURL().openStream()) {
      return new ObjectMapper().readTree(in).at("/data/result");
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  void await(String expression) {
    server.await(expression, TestTable.PATIENCE, () -> !query(expression).isEmpty());
  }

  private String relayAddress() {
    return Loopback.HOST + ":" + relay.getAddress().getPort();
  }

  private void serve(HttpExchange exchange) throws IOException {
    try (exchange) {
      if (exchange.getRequestMethod().equals("GET")) {
        exchange.sendResponseHeaders(200, 0);
        exchange.getResponseBody().write(pushed);
      } else {
        pushed = exchange.getRequestBody().readAllBytes();
        exchange.sendResponseHeaders(202, -1);
      }
    }
  }

  @Override
  public void close() {
    server.close();
    relay.stop(0);
  }
}
