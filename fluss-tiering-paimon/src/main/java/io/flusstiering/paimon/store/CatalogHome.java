package io.flusstiering.paimon.store;

import io.flusstiering.lake.LakeException;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import org.apache.paimon.catalog.AbstractCatalog;
import org.apache.paimon.catalog.Catalog;
import org.apache.paimon.catalog.FileSystemCatalog;
import org.apache.paimon.catalog.Identifier;
import org.apache.paimon.fs.FileIO;
import org.apache.paimon.fs.Path;
import org.apache.paimon.schema.Schema;
import org.apache.paimon.schema.SchemaChange;
import org.apache.paimon.schema.TableSchema;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.table.FileStoreTableFactory;

/** A table in a catalog. */
public record CatalogHome(Catalog catalog, Identifier name) implements TableHome {

  @Override
  public Optional<FileStoreTable> load() {
    try {
      if (catalog.getTable(name) instanceof FileStoreTable table) {
        CommitSafety.requireInCatalog(this, table);
        FileIO io = selectFileIo(table.fileIO(), table.location());
        return Optional.of(io.equals(table.fileIO()) ? table : Tables.withFileIo(table, io));
      }
    } catch (Catalog.TableNotExistException e) {
      return Optional.empty();
    }
    throw new LakeException(
        "%s is in the Paimon catalog but has no snapshots to commit to, as it is not of type"
                .formatted(this)
            + " 'table'. Choose another target.");
  }

  @Override
  public Optional<FileStoreTable> preview(TableSchema schema) {
    if (!(catalog instanceof AbstractCatalog known)) {
      return Optional.empty();
    }
    if (!isDirectoryOnly()) {
      try {
        // Hive places a table by its database, which must therefore exist.
        catalog.createDatabase(name.getDatabaseName(), true);
      } catch (Catalog.DatabaseAlreadyExistException expected) {
        // Another writer was first.
      }
    }
    Path location = known.getTableLocation(name);
    return Optional.of(
        FileStoreTableFactory.create(selectFileIo(known.fileIO(), location), location, schema));
  }

  @Override
  public boolean create(Schema schema) throws IOException {
    try {
      catalog.createDatabase(name.getDatabaseName(), true);
      catalog.createTable(name, schema, false);
      return true;
    } catch (Catalog.TableAlreadyExistException e) {
      return false;
    } catch (Catalog.DatabaseAlreadyExistException
        | Catalog.DatabaseNotExistException
        | RuntimeException e) {
      // A race lost at the last moment has no exception of its own.
      if (load().isPresent()) {
        return false;
      }
      throw new IOException("Could not create the Paimon table " + this, e);
    }
  }

  @Override
  public boolean isDirectoryOnly() {
    return catalog instanceof FileSystemCatalog;
  }

  @Override
  public void alter(List<SchemaChange> changes) throws IOException {
    try {
      catalog.alterTable(name, changes, false);
    } catch (Catalog.TableNotExistException
        | Catalog.ColumnAlreadyExistException
        | Catalog.ColumnNotExistException e) {
      throw new IOException("Could not change the Paimon table " + this, e);
    }
  }

  @Override
  public String toString() {
    return name.getDatabaseName() + "." + name.getObjectName();
  }

  /** Catalogs other than {@code filesystem} choose their own file IO, which syncs nothing. */
  private static FileIO selectFileIo(FileIO io, Path location) {
    return LinkingFileIo.isLocal(location) && !(io instanceof LinkingFileIo)
        ? new LinkingFileIo()
        : io;
  }
}
