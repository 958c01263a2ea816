package io.flusstiering.iceberg.store;

import io.flusstiering.lake.LakeException;
import io.flusstiering.lake.LakeTieringFactory.Addressing;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.iceberg.CatalogProperties;
import org.apache.iceberg.CatalogUtil;
import org.apache.iceberg.catalog.Catalog;

/** Turns the lake's options into the store that they describe. */
public final class TableStores {
  static final String PREFIX = "datalake.iceberg.";

  /** The stock job's default. A JDBC catalog files its tables under this name. */
  private static final String DEFAULT_NAME = "fluss-iceberg-catalog";

  private static final Pattern HADOOP_OPTION = Pattern.compile("(?:iceberg\\.)?hadoop\\.(.+)");
  private static final Pattern SECRET_OPTION =
      Pattern.compile("(?i).*(uri|secret|password|token|credential|key|header).*");

  private TableStores() {}

  public static TableStore open(Map<String, String> given, Addressing addressing)
      throws IOException {
    Map<String, String> options = new HashMap<>(given);
    Configuration hadoop = hadoopConfiguration(options);
    if (addressing == Addressing.PATH) {
      return new DirectoryStore(options, hadoop, null);
    }
    String type = type(options);
    String warehouse = options.getOrDefault(CatalogProperties.WAREHOUSE_LOCATION, "");
    if (warehouse.isBlank() && (type.equals("hadoop") || type.equals("jdbc"))) {
      throw new LakeException(
          "Set " + PREFIX + "warehouse to the directory that holds the Iceberg tables.");
    }
    if (type.equals("hadoop")) {
      DirectoryStore store = new DirectoryStore(options, hadoop, warehouse);
      store.checkWarehouse(addressing == Addressing.EXISTING_CATALOG);
      return store;
    }
    if (type.equals("jdbc") || type.equals("hive")) {
      options.putIfAbsent(CatalogProperties.FILE_IO_IMPL, NioLocalFileIO.class.getName());
    }
    if ((type.equals("jdbc") || type.equals("rest")) && !options.containsKey("uri")) {
      throw new LakeException("Set " + PREFIX + "uri to the address of the " + type + " catalog.");
    }
    return new CatalogStore(catalog(options, hadoop), options);
  }

  private static String type(Map<String, String> options) {
    String type = options.get(CatalogUtil.ICEBERG_CATALOG_TYPE);
    if (type != null) {
      return type.toLowerCase(Locale.ROOT);
    }
    String implementation = options.getOrDefault(CatalogProperties.CATALOG_IMPL, "");
    return switch (implementation) {
      case CatalogUtil.ICEBERG_CATALOG_HADOOP -> "hadoop";
      case CatalogUtil.ICEBERG_CATALOG_JDBC -> "jdbc";
      case CatalogUtil.ICEBERG_CATALOG_REST -> "rest";
      default -> "other";
    };
  }

  /** Causes are left out, because their messages may quote a URI with its password. */
  private static Catalog catalog(Map<String, String> options, Configuration hadoop)
      throws IOException {
    try {
      return CatalogUtil.buildIcebergCatalog(
          options.getOrDefault("name", DEFAULT_NAME), options, hadoop);
    } catch (IllegalArgumentException | UnsupportedOperationException e) {
      throwIfLinkageFailed(e);
      throw new LakeException(
          "Cannot set up the Iceberg catalog. Check %stype (hadoop, jdbc, rest, ...) and %swarehouse: %s"
              .formatted(PREFIX, PREFIX, describe(e, options)));
    } catch (RuntimeException e) {
      throwIfLinkageFailed(e);
      throw new IOException(
          "Cannot open the Iceberg catalog at "
              + PREFIX
              + "uri: "
              + describe(e.getCause() instanceof SQLException sql ? sql : e, options));
    }
  }

  /** Iceberg loads catalogs and file IOs by reflection, which buries the class that is missing. */
  static void throwIfLinkageFailed(Throwable failure) {
    if (failure instanceof LinkageError error) {
      throw error;
    }
    Stream.concat(Stream.ofNullable(failure.getCause()), Stream.of(failure.getSuppressed()))
        .forEach(TableStores::throwIfLinkageFailed);
  }

  /** The first line of a failure's message, without the values of secret options. */
  static String describe(Throwable failure, Map<String, String> options) {
    String text = String.valueOf(failure.getMessage()).lines().findFirst().orElse("");
    List<String> secrets =
        options.keySet().stream()
            .filter(SECRET_OPTION.asMatchPredicate())
            .map(options::get)
            .filter(value -> !value.isEmpty())
            .sorted(Comparator.comparingInt(String::length).reversed())
            .toList();
    for (String secret : secrets) {
      text = text.replace(secret, "***");
    }
    return text;
  }

  private static Configuration hadoopConfiguration(Map<String, String> options) {
    Configuration hadoop = new Configuration();
    hadoop.setClassLoader(TableStores.class.getClassLoader());
    hadoop.addResource("hdfs-site.xml");
    addSiteFiles(hadoop, "HADOOP_HOME", "conf");
    addSiteFiles(hadoop, "HADOOP_HOME", "etc/hadoop");
    addSiteFiles(hadoop, "HADOOP_CONF_DIR", "");
    options.forEach(
        (key, value) -> {
          Matcher option = HADOOP_OPTION.matcher(key);
          if (option.matches()) {
            hadoop.set(option.group(1), value);
          }
        });
    return hadoop;
  }

  private static void addSiteFiles(Configuration hadoop, String variable, String subdirectory) {
    String root = System.getenv(variable);
    if (root != null) {
      Stream.of("core-site.xml", "hdfs-site.xml")
          .map(name -> Path.of(root, subdirectory, name))
          .filter(Files::exists)
          .forEach(file -> hadoop.addResource(new org.apache.hadoop.fs.Path(file.toUri())));
    }
  }
}
