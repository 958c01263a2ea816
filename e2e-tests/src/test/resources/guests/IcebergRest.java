import java.net.InetSocketAddress;
import java.util.HashMap;
import java.util.Map;
import org.apache.iceberg.jdbc.JdbcCatalog;
import org.apache.iceberg.rest.RESTCatalogAdapter;
import org.apache.iceberg.rest.RESTCatalogServlet;
import org.eclipse.jetty.ee10.servlet.ServletContextHandler;
import org.eclipse.jetty.server.Server;

/** Iceberg's reference REST catalog. */
public class IcebergRest {
  /** Takes the port, and the options of the JDBC catalog behind it as key=value. */
  public static void main(String[] args) throws Exception {
    Map<String, String> options = new HashMap<>(Map.of("jdbc.schema-version", "V1"));
    for (int i = 1; i < args.length; i++) {
      String[] option = args[i].split("=", 2);
      options.put(option[0], option[1]);
    }
    JdbcCatalog catalog = new JdbcCatalog();
    catalog.initialize("rest", options);
    ServletContextHandler context = new ServletContextHandler();
    context.addServlet(new RESTCatalogServlet(new RESTCatalogAdapter(catalog)), "/*");
    Server server = new Server(new InetSocketAddress("127.0.0.1", Integer.parseInt(args[0])));
    server.setHandler(context);
    server.start();
  }
}
