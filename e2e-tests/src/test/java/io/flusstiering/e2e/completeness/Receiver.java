package io.flusstiering.e2e.completeness;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;

/** Takes HTTP reports on loopback. */
final class Receiver implements AutoCloseable {
  enum Mood {
    ACCEPTS,
    REFUSES,
    HANGS
  }

  final List<String> accepted = new CopyOnWriteArrayList<>();
  final AtomicInteger hanging = new AtomicInteger();
  volatile Mood mood = Mood.ACCEPTS;

  private final CountDownLatch closed = new CountDownLatch(1);
  private final ExecutorService threads = Executors.newCachedThreadPool();
  private final HttpServer server;

  Receiver() throws IOException {
    server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    server.createContext("/done", this::answer);
    server.setExecutor(threads);
    server.start();
  }

  String url() {
    return "http://127.0.0.1:" + server.getAddress().getPort() + "/done";
  }

  private void answer(HttpExchange exchange) throws IOException {
    try (exchange) {
      String body = new String(exchange.getRequestBody().readAllBytes(), StandardCharsets.UTF_8);
      Mood now = mood;
      if (now == Mood.HANGS) {
        hanging.incrementAndGet();
        closed.await();
      } else if (now == Mood.ACCEPTS) {
        accepted.add(body);
      }
      byte[] reply =
          (now == Mood.ACCEPTS ? "{\"result\":\"success\"}" : "{\"result\":\"BUSY\"}")
              .getBytes(StandardCharsets.UTF_8);
      exchange.sendResponseHeaders(200, reply.length);
      exchange.getResponseBody().write(reply);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  @Override
  public void close() {
    closed.countDown();
    server.stop(0);
    threads.shutdown();
  }
}
