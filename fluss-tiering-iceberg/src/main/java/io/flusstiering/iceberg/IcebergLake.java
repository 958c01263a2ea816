package io.flusstiering.iceberg;

import io.flusstiering.iceberg.store.TableStore;
import io.flusstiering.iceberg.table.Manifests;
import io.flusstiering.iceberg.table.TableState;
import io.flusstiering.iceberg.upkeep.Moves;
import io.flusstiering.iceberg.write.RowIndexes;
import io.flusstiering.lake.Lake;
import io.flusstiering.lake.LakeTable;
import io.flusstiering.lake.TableAddress;
import io.flusstiering.lake.TableDefinition;
import java.io.IOException;
import java.util.Optional;
import org.apache.iceberg.TableOperations;
import org.apache.iceberg.exceptions.AlreadyExistsException;

/** A store of tables, and what writers keep between rounds. */
final class IcebergLake implements Lake {
  private final TableStore store;
  private final RowIndexes indexes = new RowIndexes();
  private final Manifests manifests = new Manifests();
  private final Moves moves = new Moves();

  IcebergLake(TableStore store) {
    this.store = store;
  }

  @Override
  public Optional<LakeTable> load(TableAddress address) throws IOException {
    return Optional.ofNullable(store.open(address))
        .map(found -> new IcebergTable(this, state(address, found), null));
  }

  @Override
  public byte[] draft(TableAddress address, TableDefinition definition) throws IOException {
    return Draft.of(store, address, definition).toBytes();
  }

  @Override
  public LakeTable openDraft(byte[] bytes) throws IOException {
    Draft draft = Draft.fromBytes(bytes);
    TableOperations operations;
    try {
      operations = draft.stage(store).operations();
    } catch (AlreadyExistsException e) {
      // Only its file access is used. The commit will be refused unless the table is this draft.
      operations = store.open(draft.address());
      if (operations == null) {
        throw new IOException("The name " + draft.address() + " is taken, but not by a table", e);
      }
    }
    return new IcebergTable(
        this,
        new TableState(
            draft.address(),
            store.getEntryId(draft.address()),
            operations,
            draft.metadata(),
            manifests),
        draft);
  }

  TableState state(TableAddress address, TableOperations operations) {
    return new TableState(
        address, store.getEntryId(address), operations, operations.current(), manifests);
  }

  TableStore store() {
    return store;
  }

  RowIndexes indexes() {
    return indexes;
  }

  Moves moves() {
    return moves;
  }

  Manifests manifests() {
    return manifests;
  }

  @Override
  public void close() throws IOException {
    try (store) {
      indexes.close();
    }
  }
}
