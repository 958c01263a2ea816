package io.flusstiering.paimon.store;

import java.io.IOException;
import java.util.List;
import java.util.Optional;
import org.apache.paimon.schema.Schema;
import org.apache.paimon.schema.SchemaChange;
import org.apache.paimon.schema.TableSchema;
import org.apache.paimon.table.FileStoreTable;

/** Where one table is or will be: a name in a catalog, or a directory. */
public interface TableHome {
  Optional<FileStoreTable> load() throws IOException;

  /** The table as it will be once created, or empty if its place is not known until then. */
  Optional<FileStoreTable> preview(TableSchema schema);

  /** Returns false if the table exists. */
  boolean create(Schema schema) throws IOException;

  /** Whether the table exists by its schema files alone. */
  boolean isDirectoryOnly();

  void alter(List<SchemaChange> changes) throws IOException;
}
