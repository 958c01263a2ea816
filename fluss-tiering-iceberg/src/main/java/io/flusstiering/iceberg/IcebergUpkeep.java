package io.flusstiering.iceberg;

import io.flusstiering.iceberg.table.Attempt;
import io.flusstiering.iceberg.table.LastCommits;
import io.flusstiering.iceberg.table.StampedFiles;
import io.flusstiering.iceberg.table.TableState;
import io.flusstiering.iceberg.upkeep.Compaction;
import io.flusstiering.iceberg.upkeep.Expiry;
import io.flusstiering.iceberg.upkeep.Replacement;
import io.flusstiering.iceberg.write.WriteResult;
import io.flusstiering.lake.CommitRefusedException;
import io.flusstiering.lake.FileStamp;
import io.flusstiering.lake.TableAddress;
import io.flusstiering.lake.TableUpkeep;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableOperations;
import org.apache.iceberg.TableProperties;

/** The upkeep of an Iceberg table. */
record IcebergUpkeep(IcebergLake lake, TableAddress address, TableState loaded)
    implements TableUpkeep {

  /** The table property by which mirrors and sinks compact. The tables that they make have it. */
  static final String AUTO_COMPACTION = "fluss-tiering.auto-compaction";

  /** A commit is lost only to one that comes within the moments that it takes. */
  private static final int ATTEMPTS = 20;

  /** One state of the table, in the three forms that are needed. */
  private record State(TableState ours, Table iceberg, Attempt attempt) {}

  /** No writer of Iceberg's expires by itself, so that takes a retention that the user has set. */
  @Override
  public Policy defaults() {
    Map<String, String> properties = loaded.metadata().properties();
    return new Policy(
        Boolean.parseBoolean(properties.getOrDefault(AUTO_COMPACTION, "").strip()),
        properties.containsKey(TableProperties.MAX_SNAPSHOT_AGE_MS));
  }

  @Override
  public boolean compact(Effort effort, Path tempDirectory, Pace pace) throws IOException {
    State start = open();
    TableState table = start.ours();
    Snapshot snapshot = table.metadata().currentSnapshot();
    if (snapshot == null) {
      return false;
    }
    TableState.checkWritable(address, table.metadata());
    FileStamp stamp = new StampedFiles(table).stamp(USER);
    List<String> created = new ArrayList<>();
    try {
      Compaction compaction = new Compaction(table, stamp, tempDirectory, pace, created);
      if (!compaction.write(start.iceberg(), effort)) {
        return false;
      }
      compaction.moves().forEach((task, move) -> lake.moves().note(task.file().location(), move));
      List<DeleteFile> obsolete = compaction.obsolete(lake.manifests());
      for (int i = 0; i < ATTEMPTS; i++) {
        if (commit(compaction, obsolete, snapshot, stamp, created)) {
          return true;
        }
      }
      throw new CommitRefusedException("Other writers kept committing first");
    } finally {
      table.delete(created);
    }
  }

  /**
   * Returns false if another commit came first.
   *
   * @param garbage the compaction's files, of which it leaves those that the table cannot refer to
   */
  private boolean commit(
      Compaction compaction,
      List<DeleteFile> obsolete,
      Snapshot start,
      FileStamp stamp,
      List<String> garbage)
      throws IOException {
    State now = open();
    Replacement replacement = new Replacement(now.ours(), now.iceberg(), now.attempt(), start);
    List<String> carried = new ArrayList<>();
    try {
      replacement.stage(compaction, obsolete, stamp, carried);
      replacement.commit();
      return true;
    } catch (Attempt.Overtaken e) {
      return false;
    } finally {
      if (now.attempt().mayHaveLanded()) {
        garbage.retainAll(replacement.unused());
      } else {
        now.ours().delete(carried);
      }
    }
  }

  @Override
  public int expire(long oldestKept, Instant lastTime) throws IOException {
    for (int i = 0; i < ATTEMPTS; i++) {
      State now = open();
      now.attempt().refreshAroundCommit();
      try {
        return ownsItsFiles(now.ours())
            ? Expiry.run(now.iceberg(), now.ours().metadata(), oldestKept)
            : 0;
      } catch (Attempt.Overtaken e) {
        // The next state has the same snapshots to expire.
      }
    }
    throw new CommitRefusedException("Other writers kept committing first");
  }

  @Override
  public Map<String, FileStamp> stampedFiles() throws IOException {
    TableState table = open().ours();
    return ownsItsFiles(table) ? new StampedFiles(table).list() : Map.of();
  }

  @Override
  public Set<String> unreferenced(Collection<String> locations) throws IOException {
    return new StampedFiles(open().ours()).unreferenced(locations);
  }

  @Override
  public void delete(String location) throws IOException {
    loaded.delete(List.of(location));
  }

  @Override
  public List<String> listFiles(List<byte[]> results) throws IOException {
    List<String> locations = new ArrayList<>();
    for (byte[] result : results) {
      locations.addAll(WriteResult.createdFiles(result));
    }
    return locations;
  }

  @Override
  public boolean exists(String location) {
    return loaded.io().newInputFile(location).exists();
  }

  private State open() throws IOException {
    TableOperations operations = lake.store().open(address);
    TableState table = operations == null ? null : lake.state(address, operations);
    if (operations == null || table == null || !table.id().equals(loaded.id())) {
      throw new CommitRefusedException("The Iceberg table " + address + " was dropped");
    }
    TableMetadata base = table.metadata();
    Attempt attempt =
        new Attempt(
            operations,
            base,
            false,
            updated ->
                droppingOldMetadata(
                    updated.snapshots().size() < base.snapshots().size()
                        ? LastCommits.recordAncestryAtExpiry(base, updated)
                        : updated));
    return new State(table, new BaseTable(attempt, address.toString(), report -> {}), attempt);
  }

  private static boolean ownsItsFiles(TableState table) {
    return table
        .metadata()
        .propertyAsBoolean(TableProperties.GC_ENABLED, TableProperties.GC_ENABLED_DEFAULT);
  }

  /** Otherwise each commit leaves a copy of all the metadata behind, for good. */
  private static TableMetadata droppingOldMetadata(TableMetadata metadata) {
    String property = TableProperties.METADATA_DELETE_AFTER_COMMIT_ENABLED;
    return metadata.properties().containsKey(property)
        ? metadata
        : TableMetadata.buildFrom(metadata).setProperties(Map.of(property, "true")).build();
  }
}
