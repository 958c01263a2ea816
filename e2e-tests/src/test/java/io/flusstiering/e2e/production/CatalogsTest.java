package io.flusstiering.e2e.production;

import static org.assertj.core.api.Assertions.assertThat;

import io.flusstiering.e2e.harness.TestLake;
import io.flusstiering.e2e.harness.TestTable;
import io.flusstiering.playground.ClassPath;
import io.flusstiering.playground.JavaProcess;
import io.flusstiering.playground.Loopback;
import io.flusstiering.playground.Ports;
import io.flusstiering.playground.S3Server;
import io.flusstiering.playground.Warehouse;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** In each catalog, the bundle makes a keyed table and then updates it. */
@Tag("production")
class CatalogsTest {
  private static final Path HIVE_WAREHOUSE = TestLake.scratch("hive");
  private static final int HIVE_PORT = Ports.free();
  private static JavaProcess metastore;

  private final Path dir = TestLake.scratch("catalog");
  private final String inS3 = dir.getFileName().toString();
  private final String database = "jdbc:sqlite:" + dir.resolve("catalog.db");

  @AfterAll
  static void stopMetastore() {
    if (metastore != null) {
      metastore.close();
    }
  }

  @Test
  void icebergRestInS3() {
    Map<String, String> options = Site.inS3("iceberg", inS3);
    int port = Ports.free();
    List<String> args = new ArrayList<>(List.of(Integer.toString(port), "uri=" + database));
    args.addAll(Guests.pairs(options));
    ClassPath jars =
        ClassPath.lakeLibrary("iceberg")
            .plus(
                ClassPath.withDependencies(
                    "org.apache.iceberg:iceberg-aws:1.12.0",
                    "org.eclipse.jetty.ee10:jetty-ee10-servlet:12.1.13"))
            .plus(ClassPath.jars("org.apache.iceberg:iceberg-core:1.12.0:tests"))
            .plus(ClassPath.icebergAws())
            .plus(ClassPath.sqlite());
    try (JavaProcess server = Guests.start("IcebergRest", jars, args)) {
      server.await("its port", Site.PATIENCE, () -> Loopback.isListening(port));
      Map<String, String> catalog = Map.of("type", "rest", "uri", S3Server.endpoint(port));
      options.putAll(catalog);
      options.keySet().removeAll(List.of("io-impl", "warehouse"));
      assertAsksFor("iceberg-aws-bundle", "iceberg", options);
      mirror("iceberg", options, ClassPath.icebergAws(), readByPyIceberg(catalog));
    }
  }

  @Test
  void icebergJdbcInS3() {
    Map<String, String> options = Site.inS3("iceberg", inS3);
    options.putAll(Map.of("type", "jdbc", "uri", database));
    mirror(
        "iceberg",
        options,
        ClassPath.icebergAws().plus(ClassPath.sqlite()),
        readByPyIceberg(
            Map.of("type", "sql", "uri", database.replace("jdbc:sqlite:", "sqlite:///"))));
  }

  @Test
  void icebergHive() {
    Map<String, String> catalog = Map.of("type", "hive", "uri", hive());
    Map<String, String> options = new HashMap<>(catalog);
    options.put("warehouse", "file://" + HIVE_WAREHOUSE);
    mirror("iceberg", options, ClassPath.hiveClient(), readByPyIceberg(catalog));
  }

  @Test
  void paimonJdbcInS3() {
    Map<String, String> options = Site.inS3("paimon", inS3);
    // Paimon's lock leaves a cursor open, which in SQLite keeps all other connections from writing.
    options.putAll(Map.of("metastore", "jdbc", "uri", database, "lock.enabled", "false"));
    mirror(
        "paimon", options, ClassPath.sqlite(), table -> assertInPaimon(table, Site.download(inS3)));
  }

  @Test
  void paimonHive() {
    Map<String, String> options =
        Map.of(
            "metastore",
            "hive",
            "uri",
            hive(),
            "lock.enabled",
            "true",
            "warehouse",
            "file://" + HIVE_WAREHOUSE);
    assertAsksFor("hive-exec", "paimon", options);
    mirror(
        "paimon", options, ClassPath.hiveClient(), table -> assertInPaimon(table, HIVE_WAREHOUSE));
  }

  @Test
  void paimonRest() {
    ClassPath jars =
        ClassPath.withDependencies(
                "org.apache.paimon:paimon-bundle:2.0.0",
                "com.squareup.okhttp3:mockwebserver:4.12.1")
            .plus(ClassPath.jars("org.apache.paimon:paimon-core:2.0.0:tests"))
            .plus(ClassPath.hadoop());
    try (JavaProcess server =
        Guests.start("PaimonRest", jars, List.of(dir.toString(), "lake", Site.PASSWORD))) {
      server.awaitOutput(" now", Site.PATIENCE);
      Map<String, String> options =
          Map.of(
              "metastore", "rest",
              "uri", server.output().replaceFirst("(?s).*Serving (\\S+)/ now.*", "$1"),
              "warehouse", "lake",
              "token.provider", "bear",
              "token", Site.PASSWORD);
      mirror("paimon", options, ClassPath.of(), table -> assertInPaimon(table, dir));
    }
  }

  private static void mirror(
      String lake, Map<String, String> catalog, ClassPath added, Consumer<TestTable> check) {
    try (TestTable table = Site.untiered(TestTable.idAndName().primaryKey("id").build())) {
      table.write(0, 100, "first");
      Map<String, String> options =
          Site.job(Site.TIERING, lake, catalog, "tables", table.path().toString());
      options.put("freshness", "500ms");
      try (BundledJob job = BundledJob.start(options, added)) {
        job.awaitCommits(table, 1);
        // So that one round finds all of the changes.
        job.process().freeze();
        table.write(80, 120, "second");
        table.delete(1, 2, 3);
        job.process().thaw();
        job.awaitCommits(table, 2);
        assertThat(job.process().output()).doesNotContain(Site.PASSWORD, S3Server.SECRET_KEY);
      }
      check.accept(table);
    }
  }

  private static void assertAsksFor(String jar, String lake, Map<String, String> catalog) {
    try (TestTable table = Site.untiered(TestTable.idAndName().build())) {
      table.write(0, 1, "first");
      Map<String, String> options =
          Site.job(Site.TIERING, lake, catalog, "tables", table.path().toString());
      options.put("bounded", "true");
      try (BundledJob job = BundledJob.start(options, ClassPath.of())) {
        assertThat(job.process().awaitExit(Site.PATIENCE)).isNotZero();
        assertThat(job.process().output()).contains(jar);
      }
    }
  }

  private static Consumer<TestTable> readByPyIceberg(Map<String, String> catalog) {
    Map<String, String> options = S3Server.options("iceberg", Site.s3().port());
    options.putAll(catalog);
    return table -> PyIceberg.assertReads(table, table.path().toString(), options);
  }

  private static void assertInPaimon(TestTable table, Path warehouse) {
    table.assertLakeEqualsModel(
        TestLake.PAIMON, new Warehouse("paimon", warehouse).directoryOf(table.path()));
  }

  private static synchronized String hive() {
    if (metastore == null) {
      ClassPath jars =
          ClassPath.logging()
              .plus(ClassPath.hadoop())
              .plus(ClassPath.hiveClient())
              .plus(
                  ClassPath.jars(
                      "org.antlr:antlr-runtime:3.5.2",
                      "org.apache.derby:derby:10.14.2.0",
                      "org.datanucleus:datanucleus-api-jdo:4.2.4",
                      "org.datanucleus:datanucleus-core:4.1.17",
                      "org.datanucleus:datanucleus-rdbms:4.1.19",
                      "org.datanucleus:javax.jdo:3.2.0-m3",
                      "javax.transaction:transaction-api:1.1",
                      "com.jolbox:bonecp:0.8.0.RELEASE",
                      "com.zaxxer:HikariCP:2.5.1",
                      "commons-dbcp:commons-dbcp:1.4",
                      "commons-pool:commons-pool:1.5.4",
                      "commons-cli:commons-cli:1.2"));
      metastore =
          Guests.start("HiveMetastore", jars, List.of("" + HIVE_PORT, HIVE_WAREHOUSE.toString()));
    }
    metastore.await("its port", Site.PATIENCE, () -> Loopback.isListening(HIVE_PORT));
    return "thrift://" + Loopback.HOST + ":" + HIVE_PORT;
  }
}
