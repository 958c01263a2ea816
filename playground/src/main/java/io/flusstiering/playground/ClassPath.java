package io.flusstiering.playground;

import static java.util.stream.Collectors.joining;

import java.io.File;
import java.io.IOException;
import java.net.URISyntaxException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** The class path of a child JVM. Jars are fetched on first use and stay in Maven's repository. */
public record ClassPath(List<Path> entries) {
  public static final String FLINK_2 = Build.property("flink.version");
  public static final String FLINK_1 = "1.20.3";

  public static final String FLUSS_ONE = Build.property("fluss.version");
  public static final String FLUSS_SERVER = Build.property("fluss.server.version");

  public static ClassPath of(Path... entries) {
    return new ClassPath(List.of(entries));
  }

  /** The jar or directory that a class of this JVM came from. */
  public static ClassPath of(Class<?> type) {
    try {
      return of(Path.of(type.getProtectionDomain().getCodeSource().getLocation().toURI()));
    } catch (URISyntaxException e) {
      throw new IllegalArgumentException(type.getName(), e);
    }
  }

  /** A copy of one class in a directory, without those that lie beside it here. */
  public static ClassPath alone(Class<?> type, Path dir) throws IOException {
    String file = type.getName().replace('.', '/') + ".class";
    Files.createDirectories(dir.resolve(file).getParent());
    Files.copy(of(type).entries.get(0).resolve(file), dir.resolve(file));
    return of(dir);
  }

  /** Jars named as {@code group:artifact:version[:classifier]}, without their dependencies. */
  public static ClassPath jars(String... artifacts) {
    return new ClassPath(Maven.jars(artifacts));
  }

  /** Jars named as {@code group:artifact:version}, with their dependencies. */
  public static ClassPath withDependencies(String... artifacts) {
    return new ClassPath(Maven.withDependencies(artifacts));
  }

  public static ClassPath logging() {
    String version = Build.property("log4j.version");
    return jars(
        "org.slf4j:slf4j-api:1.7.36",
        "org.apache.logging.log4j:log4j-slf4j-impl:" + version,
        "org.apache.logging.log4j:log4j-api:" + version,
        "org.apache.logging.log4j:log4j-core:" + version);
  }

  public static ClassPath hadoop() {
    String version = Build.property("hadoop.version");
    return jars(
        "org.apache.hadoop:hadoop-client-api:" + version,
        "org.apache.hadoop:hadoop-client-runtime:" + version,
        "commons-logging:commons-logging:1.2");
  }

  /** ZooKeeper, coordinator and tablet server, with a logger. */
  public static ClassPath flussServer() {
    return logging().plus(jars("org.apache.fluss:fluss-server:" + FLUSS_SERVER));
  }

  /** The servers of Fluss 1.0, with their Paimon plugin. */
  public static ClassPath flussOneServerWithPaimon() {
    return logging()
        .plus(
            jars(
                "org.apache.fluss:fluss-server:" + FLUSS_ONE,
                "org.apache.fluss:fluss-lake-paimon:" + FLUSS_ONE,
                "org.apache.paimon:paimon-bundle:2.0.0"))
        .plus(hadoop());
  }

  /** Fluss's plugin for a lake and what it needs: for the server, and for union read. */
  public static ClassPath flussLakePlugin(String lake) {
    return flussLakeJar(lake).plus(lake.equals("paimon") ? paimon131() : of()).plus(hadoop());
  }

  /** Fluss's plugin for a lake alone. The one for Iceberg holds an Iceberg of its own. */
  public static ClassPath flussLakeJar(String lake) {
    return jars("org.apache.fluss:fluss-lake-" + lake + ":" + FLUSS_SERVER);
  }

  /** The Paimon that the Fluss server and union read use, without Hadoop. */
  public static ClassPath paimon131() {
    return jars("org.apache.paimon:paimon-bundle:1.3.1");
  }

  /** What Fluss's servers and clients need for remote storage in S3. */
  public static ClassPath flussS3Plugin() {
    return jars("org.apache.fluss:fluss-fs-s3:" + FLUSS_SERVER);
  }

  /** What the Paimon of the Fluss server needs for a warehouse in S3. */
  public static ClassPath paimonS3Plugin() {
    return jars("org.apache.paimon:paimon-s3:1.3.1");
  }

  /** What the Iceberg of the Fluss server needs for a warehouse in S3. */
  public static ClassPath icebergS3Plugin() {
    return jars(
        "org.apache.iceberg:iceberg-aws:1.10.1",
        "org.apache.iceberg:iceberg-aws-bundle:1.10.1",
        "dev.failsafe:failsafe:3.3.2");
  }

  /** What a Hive catalog needs. */
  public static ClassPath hiveClient() {
    return jars(
        "org.apache.hive:hive-exec:2.3.10",
        "org.apache.hive:hive-metastore:2.3.10",
        "org.apache.thrift:libfb303:0.9.3");
  }

  /** What Iceberg's {@code S3FileIO} needs. */
  public static ClassPath icebergAws() {
    return jars("org.apache.iceberg:iceberg-aws-bundle:" + Build.property("iceberg.version"));
  }

  /** The driver for JDBC catalogs in a file. */
  public static ClassPath sqlite() {
    return jars("org.xerial:sqlite-jdbc:3.53.4.0");
  }

  /** A lake's own library, in the version that we build on, with Hadoop and a logger. */
  public static ClassPath lakeLibrary(String lake) {
    String version = Build.property(lake + ".version");
    ClassPath library =
        lake.equals("paimon")
            ? withDependencies("org.apache.paimon:paimon-bundle:" + version)
            : withDependencies(
                "org.apache.iceberg:iceberg-data:" + version,
                "org.apache.iceberg:iceberg-parquet:" + version);
    return logging().plus(library).plus(hadoop());
  }

  /** A mini cluster, JobManager, TaskManager or {@code CliFrontend}, with a logger. */
  public static ClassPath flink(String version) {
    return logging()
        .plus(
            withDependencies(
                "org.apache.flink:flink-clients:" + version,
                "org.apache.flink:flink-streaming-java:" + version,
                "org.apache.flink:flink-connector-base:" + version,
                "org.apache.flink:flink-table-api-java-bridge:" + version));
  }

  /** Flink with its SQL planner and Hadoop, for programs that use the Table API. */
  public static ClassPath flinkSql(String version) {
    return flink(version)
        .plus(
            jars(
                "org.apache.flink:flink-table-planner-loader:" + version,
                "org.apache.flink:flink-table-runtime:" + version,
                "org.apache.flink:flink-cep:" + version,
                "org.apache.flink:flink-connector-files:" + version,
                "org.apache.flink:flink-json:" + version))
        .plus(hadoop());
  }

  /** Flink's SQL client with Hadoop and no connector. */
  public static ClassPath sqlClient() {
    return sqlClient(FLINK_2);
  }

  public static ClassPath sqlClient(String version) {
    return flinkSql(version)
        .plus(
            jars(
                "org.apache.flink:flink-sql-client:" + version,
                "org.apache.flink:flink-sql-gateway:" + version,
                "org.apache.flink:flink-python:" + version));
  }

  /** Fluss's own connector for Flink. */
  public static ClassPath flussConnector() {
    return jars("org.apache.fluss:fluss-flink-2.2:" + FLUSS_SERVER);
  }

  /** The SQL client, ready for Fluss's catalog and its union read of a lake. */
  public static ClassPath sqlClientWithFluss(String lake) {
    return sqlClient().plus(flussConnector()).plus(flussLakePlugin(lake));
  }

  /** A lake's own connector for Flink. It clashes with {@link #flussLakePlugin}. */
  public static ClassPath lakeConnector(String lake) {
    return jars(
        lake.equals("paimon")
            ? "org.apache.paimon:paimon-flink-2.2:" + Build.property("paimon.version")
            : "org.apache.iceberg:iceberg-flink-runtime-2.1:" + Build.property("iceberg.version"));
  }

  /** Fluss's own tiering job, in the fastest version that runs against our server, with Flink. */
  public static ClassPath stockTiering(String lake) {
    if (!lake.equals("paimon")) {
      return flink(FLINK_1)
          .plus(jars("org.apache.fluss:fluss-flink-1.20:" + FLUSS_SERVER))
          .plus(flussLakePlugin(lake));
    }
    String version = Build.property("fluss.version");
    return flink(FLINK_1)
        .plus(
            jars(
                "org.apache.fluss:fluss-flink-common:" + version,
                "org.apache.fluss:fluss-client:" + version,
                "org.apache.fluss:fluss-lake-paimon:" + version,
                "org.apache.paimon:paimon-bundle:2.0.0",
                "org.apache.paimon:paimon-arrow:1.0.0"))
        // Without Arrow the stock job silently takes its slower row path.
        .plus(
            withDependencies(
                "org.apache.arrow:arrow-vector:15.0.0",
                "org.apache.arrow:arrow-memory-netty:15.0.0"))
        .plus(hadoop());
  }

  /** Our bundle jar for a lake, as {@code mvn package} left it. */
  public static ClassPath bundle(String lake) {
    String module = "fluss-tiering-" + lake;
    String name = module + "-" + Build.property("project.version") + "-bundle.jar";
    Path jar = Build.root().resolve(module).resolve("target").resolve(name);
    if (!Files.exists(jar)) {
      throw new IllegalStateException(jar + " is missing. Run mvn -DskipTests package.");
    }
    return of(jar);
  }

  public ClassPath plus(ClassPath other) {
    return new ClassPath(
        Stream.concat(entries.stream(), other.entries.stream()).distinct().toList());
  }

  @Override
  public String toString() {
    return entries.stream().map(Path::toString).collect(joining(File.pathSeparator));
  }
}
