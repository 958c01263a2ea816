package io.flusstiering.iceberg.store;

import io.flusstiering.lake.TableAddress;
import java.io.Closeable;
import java.io.IOException;
import java.util.Map;
import java.util.Objects;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableOperations;
import org.jspecify.annotations.Nullable;

/** Where tables are found and made. */
public interface TableStore extends Closeable {

  /** A table that {@code operations.commit(null, ...)} would create. */
  record Staged(TableOperations operations, TableMetadata metadata) {}

  /** Reads the table as it stands now, or gives null if there is none. */
  @Nullable TableOperations open(TableAddress address) throws IOException;

  /**
   * Names the catalog entry or directory of a table. A registered or copied table has the UUID and
   * the data directory of its original, and only this tells them apart.
   */
  String getEntryId(TableAddress address);

  /** The same, for a change to the very table that has been read before. */
  default TableOperations reopen(TableAddress address, @Nullable String uuid) throws IOException {
    TableOperations operations = open(address);
    if (operations == null || !Objects.equals(operations.current().uuid(), uuid)) {
      throw new IOException("The Iceberg table " + address + " is gone");
    }
    return operations;
  }

  /**
   * Prepares a table without showing it.
   *
   * @param location where an earlier staging put it, or null to let the store choose
   * @throws AlreadyExistsException if the store sees that the table exists
   */
  Staged stage(
      TableAddress address,
      Schema schema,
      PartitionSpec spec,
      Map<String, String> properties,
      @Nullable String location)
      throws IOException;
}
