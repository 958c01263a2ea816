package io.flusstiering.iceberg.store;

import static java.util.Objects.requireNonNull;

import io.flusstiering.lake.FileSystems;
import io.flusstiering.lake.LakeException;
import io.flusstiering.lake.TableAddress;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Pattern;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.iceberg.CatalogProperties;
import org.apache.iceberg.CatalogUtil;
import org.apache.iceberg.LockManager;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableOperations;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.util.LocationUtil;
import org.apache.iceberg.util.LockManagers;
import org.apache.iceberg.util.PropertyUtil;
import org.jspecify.annotations.Nullable;

/** Tables in the Hadoop layout: those given by path, and those of a Hadoop catalog. */
final class DirectoryStore implements TableStore {
  private static final Pattern CATALOG_METADATA =
      Pattern.compile("\\d+-[-0-9a-f]{36}.*\\.metadata\\.json(\\.gz)?");

  private final Map<String, String> options;
  private final Configuration hadoop;
  private final @Nullable String warehouse;
  private final FileIO io;
  private final @Nullable LockManager lock;

  /** Tables that were seen to belong to no catalog. Listing them for each round is too slow. */
  private final Set<String> unowned = ConcurrentHashMap.newKeySet();

  DirectoryStore(Map<String, String> options, Configuration hadoop, @Nullable String warehouse) {
    this.options = options;
    this.hadoop = hadoop;
    this.warehouse =
        warehouse == null ? null : qualified(warehouse, TableStores.PREFIX + "warehouse");
    String ioClass =
        options.getOrDefault(CatalogProperties.FILE_IO_IMPL, NioLocalFileIO.class.getName());
    try {
      io = CatalogUtil.loadFileIO(ioClass, options, hadoop);
      lock = options.containsKey(CatalogProperties.LOCK_IMPL) ? LockManagers.from(options) : null;
    } catch (IllegalArgumentException e) {
      TableStores.throwIfLinkageFailed(e);
      throw new LakeException(
          "Check %sio-impl and %slock-impl: %s"
              .formatted(TableStores.PREFIX, TableStores.PREFIX, TableStores.describe(e, options)));
    }
  }

  void checkWarehouse(boolean mustExist) throws IOException {
    Path root = new Path(requireNonNull(warehouse));
    if (!commitsAtomically(root)) {
      throw new LakeException(
          ("A Hadoop catalog on %s cannot keep two writers from replacing each other's commits. Set"
                  + " %stype to rest, jdbc, hive or glue, or give every writer the same lock-impl.")
              .formatted(root.toUri().getScheme(), TableStores.PREFIX));
    }
    try {
      if (!fileSystem(root).getFileStatus(root).isDirectory()) {
        throw new LakeException(TableStores.PREFIX + "warehouse is not a directory: " + root);
      }
    } catch (FileNotFoundException e) {
      if (mustExist) {
        throw new LakeException(
            TableStores.PREFIX
                + "warehouse does not exist: "
                + root
                + ". Set it to the warehouse that the Fluss cluster uses.");
      }
    } catch (IOException | IllegalArgumentException e) {
      throw new IOException(
          "Cannot read " + TableStores.PREFIX + "warehouse: " + TableStores.describe(e, options),
          e);
    }
  }

  @Override
  public @Nullable TableOperations open(TableAddress address) throws IOException {
    String location = location(address);
    TableOperations operations = operations(location);
    TableMetadata metadata = operations.current();
    if (metadata == null || !unowned.contains(location + metadata.uuid())) {
      refuseIfOwned(location);
    }
    if (metadata == null) {
      return null;
    }
    unowned.add(location + metadata.uuid());
    return operations;
  }

  @Override
  public Staged stage(
      TableAddress address,
      Schema schema,
      PartitionSpec spec,
      Map<String, String> properties,
      @Nullable String stagedLocation)
      throws IOException {
    String location = location(address);
    refuseIfOwned(location);
    Map<String, String> all =
        new HashMap<>(
            PropertyUtil.propertiesWithPrefix(options, CatalogProperties.TABLE_DEFAULT_PREFIX));
    all.putAll(properties);
    all.putAll(PropertyUtil.propertiesWithPrefix(options, CatalogProperties.TABLE_OVERRIDE_PREFIX));
    return new Staged(
        operations(location), TableMetadata.newTableMetadata(schema, spec, location, all));
  }

  private TableOperations operations(String location) throws IOException {
    Path path = new Path(location);
    return new DirectoryOperations(path, io, fileSystem(path), lock);
  }

  private String location(TableAddress address) {
    if (address instanceof TableAddress.InCatalog name) {
      if (warehouse == null) {
        throw new LakeException(
            "The table " + name + " needs a catalog. Set " + TableStores.PREFIX + "warehouse.");
      }
      TableIdentifier identifier = Names.identifier(name);
      return warehouse + "/" + identifier.namespace().level(0) + "/" + identifier.name();
    }
    String location = qualified(((TableAddress.AtPath) address).path(), "path");
    if (!commitsAtomically(new Path(location))) {
      throw new LakeException(
          "An Iceberg table cannot be kept by path on "
              + new Path(location).toUri().getScheme()
              + ", which has no atomic rename, so commits could be lost. Use a catalog: set "
              + TableStores.PREFIX
              + "type to rest or jdbc.");
    }
    return location;
  }

  private String qualified(String location, String option) {
    try {
      Path path = new Path(location);
      return LocationUtil.stripTrailingSlash(
          path.toUri().getScheme() == null
              ? path.getFileSystem(hadoop).makeQualified(path).toString()
              : location);
    } catch (IOException | IllegalArgumentException e) {
      throw new LakeException(option + " is not a valid location: " + e.getMessage(), e);
    }
  }

  /** Iceberg's default lock does not count, as it knows only its own process. */
  private boolean commitsAtomically(Path path) {
    return FileSystems.renamesAtomically(path.toUri().getScheme())
        || (lock != null && lock.getClass() != LockManagers.defaultLockManager().getClass());
  }

  private FileSystem fileSystem(Path path) throws IOException {
    return "file".equals(path.toUri().getScheme())
        ? new LinkingFileSystem(hadoop)
        : path.getFileSystem(hadoop);
  }

  private void refuseIfOwned(String location) throws IOException {
    Path metadata = new Path(location, "metadata");
    FileSystem files = fileSystem(metadata);
    if (files.exists(metadata)
        && Arrays.stream(files.listStatus(metadata))
            .anyMatch(file -> CATALOG_METADATA.matcher(file.getPath().getName()).matches())) {
      throw new LakeException(
          "The Iceberg table at "
              + location
              + " belongs to a catalog, which would not see commits made by path. Name it through"
              + " that catalog, with "
              + TableStores.PREFIX
              + "type and its options.");
    }
  }

  @Override
  public void close() throws IOException {
    try (io) {
      if (lock != null) {
        lock.close();
      }
    } catch (Exception e) {
      throw new IOException("Cannot close the Iceberg catalog", e);
    }
  }

  @Override
  public String getEntryId(TableAddress address) {
    return new Path(location(address)).toString();
  }
}
