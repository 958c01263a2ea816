package io.flusstiering.paimon.store;

import java.io.IOException;
import java.util.List;
import java.util.Optional;
import org.apache.paimon.catalog.Catalog;
import org.apache.paimon.fs.FileIO;
import org.apache.paimon.fs.Path;
import org.apache.paimon.schema.FileSystemSchemaManager;
import org.apache.paimon.schema.Schema;
import org.apache.paimon.schema.SchemaChange;
import org.apache.paimon.schema.TableSchema;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.table.FileStoreTableFactory;

/** A table that is a directory. */
public record PathHome(FileIO io, Path path) implements TableHome {

  @Override
  public Optional<FileStoreTable> load() {
    return schemas().latest().flatMap(this::preview);
  }

  @Override
  public Optional<FileStoreTable> preview(TableSchema schema) {
    CommitSafety.requireByPath(this, schema);
    return Optional.of(FileStoreTableFactory.create(io, path, schema));
  }

  @Override
  public boolean create(Schema schema) throws IOException {
    try {
      schemas().createTable(schema);
      return true;
    } catch (Exception e) {
      if (load().isPresent()) {
        return false;
      }
      throw new IOException("Could not create the Paimon table " + this, e);
    }
  }

  @Override
  public boolean isDirectoryOnly() {
    return true;
  }

  @Override
  public void alter(List<SchemaChange> changes) throws IOException {
    try {
      schemas().commitChanges(changes);
    } catch (Catalog.TableNotExistException
        | Catalog.ColumnAlreadyExistException
        | Catalog.ColumnNotExistException e) {
      throw new IOException("Could not change the Paimon table " + this, e);
    }
  }

  private FileSystemSchemaManager schemas() {
    return new FileSystemSchemaManager(io, path);
  }

  @Override
  public String toString() {
    return Catalogs.shown(path);
  }
}
