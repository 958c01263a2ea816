package io.flusstiering.e2e.production;

import io.flusstiering.e2e.harness.TestLake;
import io.flusstiering.e2e.harness.TestTable;
import io.flusstiering.playground.Directories;
import io.flusstiering.playground.FlussCluster;
import io.flusstiering.playground.HttpRelay;
import io.flusstiering.playground.S3Server;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.fluss.metadata.Schema;
import org.apache.fluss.security.acl.AccessControlEntry;
import org.apache.fluss.security.acl.AclBinding;
import org.apache.fluss.security.acl.FlussPrincipal;
import org.apache.fluss.security.acl.OperationType;
import org.apache.fluss.security.acl.PermissionType;
import org.apache.fluss.security.acl.Resource;
import software.amazon.awssdk.auth.credentials.AwsBasicCredentials;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.model.S3Object;

/** What the production tests share: an S3, and a Fluss that asks for logins and keeps all in it. */
public final class Site {
  static final Duration PATIENCE = Duration.ofMinutes(5);
  static final String PASSWORD = "open-sesame";
  static final String TIERING = "tiering";
  static final String ONLOOKER = "onlooker";
  static final String WAREHOUSE = "warehouse";

  private static S3Server s3;
  private static HttpRelay remote;
  private static FlussCluster fluss;

  private Site() {}

  public static synchronized S3Server s3() {
    if (s3 == null) {
      s3 = new S3Server(TestLake.scratch("s3"));
    }
    return s3;
  }

  public static String uri(String key) {
    return S3Server.uri(key);
  }

  /** A lake's options for a warehouse in S3, but for those that choose its catalog. */
  public static Map<String, String> inS3(String lake, String warehouse) {
    Map<String, String> options = S3Server.options(lake, s3().port());
    options.put("warehouse", uri(warehouse));
    return options;
  }

  /** Its lake is Paimon. It moves log segments and kv snapshots to S3 all the time. */
  static synchronized FlussCluster fluss() {
    if (fluss == null) {
      Map<String, String> options =
          new HashMap<>(FlussCluster.withSasl(Map.of(TIERING, PASSWORD, ONLOOKER, PASSWORD)));
      remote = new HttpRelay(s3().port());
      options.putAll(s3().flussOptions(remote.port()));
      options.putAll(prefixed("paimon", inS3("paimon", WAREHOUSE)));

      options.put("remote.log.task-interval-duration", "1s");
      options.put("log.segment.file-size", "16kb");
      options.put("kv.snapshot.interval", "2s");
      fluss = FlussCluster.start(TestLake.scratch("site"), "paimon", options);
      allow(TIERING, OperationType.READ, Resource.database("e2e"));
    }
    return fluss;
  }

  /** The requests for Fluss's remote data since the last call. */
  static synchronized List<String> remoteRequests() {
    return remote.takeRequests();
  }

  /** A table that the service leaves alone. */
  static TestTable untiered(Schema schema) {
    return TestTable.create(
        fluss(),
        TestTable.describe(fluss(), schema, Map.of("table.datalake.enabled", "false")).build());
  }

  static void allow(String user, OperationType operation, Resource resource) {
    AccessControlEntry entry =
        new AccessControlEntry(
            new FlussPrincipal(user, "User"), "*", operation, PermissionType.ALLOW);
    fluss()
        .connection()
        .getAdmin()
        .createAcls(List.of(new AclBinding(resource, entry)))
        .all()
        .join();
  }

  /** A job's options, to log in to Fluss and write to a lake. */
  static Map<String, String> job(String user, String lake, Map<String, String> lakeOptions) {
    Map<String, String> options = prefixed(lake, lakeOptions);
    options.put("fluss.bootstrap.servers", fluss().saslServers());
    options.put("fluss.client.security.protocol", "SASL");
    options.put("fluss.client.security.sasl.mechanism", "PLAIN");
    options.put("fluss.client.security.sasl.username", user);
    options.put("fluss.client.security.sasl.password", PASSWORD);
    return options;
  }

  static Map<String, String> job(
      String user, String lake, Map<String, String> lakeOptions, String key, String value) {
    Map<String, String> options = job(user, lake, lakeOptions);
    options.put(key, value);
    return options;
  }

  public static List<String> keys(String prefix) {
    try (S3Client client = client()) {
      return client
          .listObjectsV2Paginator(list -> list.bucket(S3Server.BUCKET).prefix(prefix))
          .contents()
          .stream()
          .map(S3Object::key)
          .filter(key -> !key.endsWith("/"))
          .toList();
    }
  }

  /** Copies a directory out of S3, so that a test reads it with none of the product's code. */
  public static Path download(String directory) {
    Path copy = TestLake.scratch("download");
    try (S3Client client = client()) {
      for (String key : keys(directory + "/")) {
        Path file = copy.resolve(key.substring(directory.length() + 1));
        Directories.create(file.getParent());
        client.getObject(get -> get.bucket(S3Server.BUCKET).key(key), file);
      }
    }
    return copy;
  }

  private static Map<String, String> prefixed(String lake, Map<String, String> options) {
    Map<String, String> prefixed = new HashMap<>(Map.of("datalake.format", lake));
    options.forEach((key, value) -> prefixed.put("datalake." + lake + "." + key, value));
    return prefixed;
  }

  private static S3Client client() {
    return S3Client.builder()
        .endpointOverride(URI.create(S3Server.endpoint(s3().port())))
        .region(Region.of(S3Server.REGION))
        .forcePathStyle(true)
        .credentialsProvider(
            () -> AwsBasicCredentials.create(S3Server.ACCESS_KEY, S3Server.SECRET_KEY))
        .build();
  }
}
