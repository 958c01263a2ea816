import java.util.Map;
import org.apache.paimon.rest.RESTCatalogServer;
import org.apache.paimon.rest.auth.BearTokenAuthProvider;
import org.apache.paimon.rest.responses.ConfigResponse;

/** The REST catalog that Paimon tests its client against. It listens on loopback. */
public class PaimonRest {
  /** Takes a directory, the warehouse's name and the token. Prints its address. */
  public static void main(String[] args) throws Exception {
    ConfigResponse config = new ConfigResponse(Map.of("prefix", "paimon"), Map.of());
    RESTCatalogServer server =
        new RESTCatalogServer(args[0], new BearTokenAuthProvider(args[2]), config, args[1]);
    server.start();
    System.out.println("Serving " + server.getUrl() + " now");
    Thread.currentThread().join();
  }
}
