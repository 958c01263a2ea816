package io.flusstiering.iceberg;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import org.apache.hadoop.conf.Configuration;
import org.apache.iceberg.jdbc.JdbcCatalog;
import org.apache.iceberg.rest.HTTPRequest;
import org.apache.iceberg.rest.ParserContext;
import org.apache.iceberg.rest.RESTCatalogAdapter;
import org.apache.iceberg.rest.RESTCatalogServlet;
import org.apache.iceberg.rest.RESTResponse;
import org.apache.iceberg.rest.responses.ErrorResponse;
import org.eclipse.jetty.ee10.servlet.ServletContextHandler;
import org.eclipse.jetty.server.Server;

/** Iceberg's reference REST catalog, on loopback. */
final class RestServer implements AutoCloseable {
  private final JdbcCatalog catalog = new JdbcCatalog();
  private final AtomicReference<Runnable> beforeCommit = new AtomicReference<>(() -> {});
  private final Server server =
      new Server(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0));

  RestServer(Path directory) throws IOException {
    catalog.setConf(new Configuration());
    catalog.initialize(
        "rest",
        Map.of(
            "uri",
            "jdbc:sqlite:" + directory.resolve("rest.db"),
            "warehouse",
            "file://" + directory,
            "jdbc.schema-version",
            "V1"));
    ServletContextHandler context = new ServletContextHandler();
    context.addServlet(
        new RESTCatalogServlet(
            new RESTCatalogAdapter(catalog) {
              @Override
              protected <T extends RESTResponse> T execute(
                  HTTPRequest request,
                  Class<T> responseType,
                  Consumer<ErrorResponse> errorHandler,
                  Consumer<Map<String, String>> responseHeaders,
                  ParserContext parser) {
                if (request.method() == HTTPRequest.HTTPMethod.POST
                    && request.path().matches(".*/tables/[^/]+")) {
                  beforeCommit.getAndSet(() -> {}).run();
                }
                return super.execute(request, responseType, errorHandler, responseHeaders, parser);
              }
            }),
        "/*");
    server.setHandler(context);
    try {
      server.start();
    } catch (Exception e) {
      throw new IOException(e);
    }
  }

  JdbcCatalog getCatalog() {
    return catalog;
  }

  void runBeforeNextCommit(Runnable action) {
    beforeCommit.set(action);
  }

  String uri() {
    return server.getURI().toString();
  }

  @Override
  public void close() throws Exception {
    try (catalog) {
      server.stop();
    }
  }
}
