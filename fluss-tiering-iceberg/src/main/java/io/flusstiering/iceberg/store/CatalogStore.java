package io.flusstiering.iceberg.store;

import io.flusstiering.lake.LakeException;
import io.flusstiering.lake.TableAddress;
import java.io.Closeable;
import java.io.IOException;
import java.util.Map;
import org.apache.iceberg.BaseTransaction;
import org.apache.iceberg.CatalogProperties;
import org.apache.iceberg.HasTableOperations;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.TableOperations;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.SupportsNamespaces;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.exceptions.NoSuchNamespaceException;
import org.apache.iceberg.exceptions.NoSuchTableException;
import org.jspecify.annotations.Nullable;

/** The tables of a catalog that commits for them, such as JDBC, REST or Glue. */
final class CatalogStore implements TableStore {
  private final Catalog catalog;
  private final Map<String, String> options;

  CatalogStore(Catalog catalog, Map<String, String> options) {
    this.catalog = catalog;
    this.options = options;
  }

  @Override
  public @Nullable TableOperations open(TableAddress address) throws IOException {
    TableIdentifier identifier = identifier(address);
    try {
      return ((HasTableOperations) catalog.loadTable(identifier)).operations();
    } catch (NoSuchTableException | NoSuchNamespaceException e) {
      return null;
    } catch (RuntimeException e) {
      TableStores.throwIfLinkageFailed(e);
      // The cause is left out, because it may quote a URI with its password.
      throw new IOException(
          "Cannot load the Iceberg table " + address + ": " + TableStores.describe(e, options));
    }
  }

  @Override
  public Staged stage(
      TableAddress address,
      Schema schema,
      PartitionSpec spec,
      Map<String, String> properties,
      @Nullable String location) {
    TableIdentifier identifier = identifier(address);
    createIfMissing(identifier.namespace());
    BaseTransaction creation =
        (BaseTransaction)
            catalog
                .buildTable(identifier, schema)
                .withPartitionSpec(spec)
                .withProperties(properties)
                .withLocation(location)
                .createTransaction();
    return new Staged(creation.underlyingOps(), creation.currentMetadata());
  }

  private void createIfMissing(Namespace namespace) {
    if (catalog instanceof SupportsNamespaces namespaces
        && !namespaces.namespaceExists(namespace)) {
      try {
        namespaces.createNamespace(namespace);
      } catch (RuntimeException e) {
        // Catalogs differ in what they throw when another writer was first.
        if (!namespaces.namespaceExists(namespace)) {
          throw e;
        }
      }
    }
  }

  private static TableIdentifier identifier(TableAddress address) {
    if (address instanceof TableAddress.InCatalog name) {
      return Names.identifier(name);
    }
    throw new LakeException("Give either the path " + address + " or a catalog, not both.");
  }

  @Override
  public void close() throws IOException {
    if (catalog instanceof Closeable closeable) {
      closeable.close();
    }
  }

  @Override
  public String getEntryId(TableAddress address) {
    return String.join(
        "\n",
        catalog.name(),
        options.getOrDefault(CatalogProperties.URI, ""),
        options.getOrDefault(CatalogProperties.WAREHOUSE_LOCATION, ""),
        address.toString());
  }
}
