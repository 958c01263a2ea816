package io.flusstiering.iceberg.table;

import io.flusstiering.iceberg.store.NioLocalFileIO;
import io.flusstiering.lake.Commit;
import java.io.IOException;
import java.util.Objects;
import java.util.function.UnaryOperator;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableOperations;
import org.apache.iceberg.exceptions.AlreadyExistsException;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.apache.iceberg.exceptions.CommitStateUnknownException;
import org.apache.iceberg.exceptions.NoSuchTableException;
import org.apache.iceberg.exceptions.ValidationException;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.LocationProvider;

/**
 * Shows Iceberg one fixed state of a table and commits on that state or not at all. So Iceberg
 * never retries by itself on a state that the fence has not seen.
 */
public final class Attempt implements TableOperations {

  /** Another commit came first. Iceberg removes the manifests of an update that throws this. */
  public static final class Overtaken extends ValidationException {
    private static final long serialVersionUID = 1L;

    public Overtaken(RuntimeException cause) {
      super(cause, "Another commit came first");
    }
  }

  private final TableOperations target;
  private final TableOperations files;
  private final FileIO io;
  private final boolean creates;
  private final UnaryOperator<TableMetadata> amendment;
  private TableMetadata current;
  private boolean mayHaveLanded;
  private boolean refreshes;

  /** For a commit that is to be known as its user's last. */
  public Attempt(TableOperations target, TableMetadata base, boolean creates, Commit commit) {
    this(target, base, creates, metadata -> LastCommits.recordCommit(commit, metadata));
  }

  /**
   * For a commit of any kind.
   *
   * @param amendment adds to the metadata that is about to be committed
   */
  public Attempt(
      TableOperations target,
      TableMetadata base,
      boolean creates,
      UnaryOperator<TableMetadata> amendment) {
    this.target = target;
    this.creates = creates;
    this.amendment = amendment;
    files = target.temp(base);
    io = NioLocalFileIO.select(files.io(), base);
    current = base;
  }

  /**
   * Makes the attempt read the catalog just before and after its commit. An expiry deletes files by
   * the state that it then sees, and a REST catalog accepts an expiry on a state that has changed.
   */
  public void refreshAroundCommit() {
    refreshes = true;
  }

  public boolean mayHaveLanded() {
    return mayHaveLanded;
  }

  @Override
  public void commit(TableMetadata base, TableMetadata updated) {
    if (refreshes
        && !Objects.equals(target.refresh().metadataFileLocation(), base.metadataFileLocation())) {
      throw new Overtaken(new CommitFailedException("The table has changed since it was loaded"));
    }
    TableMetadata noted = amendment.apply(updated);
    mayHaveLanded = true;
    try {
      target.commit(creates ? null : base, noted);
    } catch (CommitFailedException | AlreadyExistsException e) {
      // An expiry has no new snapshot to be known by. Taken for lost, it deletes no files.
      long snapshotId = History.currentId(updated);
      if (snapshotId == History.currentId(current) || !landedDespite(e, snapshotId)) {
        mayHaveLanded = false;
        throw new Overtaken(e);
      }
    } catch (ValidationException e) {
      // Iceberg would clean up after this one, though it may come from a step after the commit.
      throw new CommitStateUnknownException(e);
    }
    current = refreshes ? target.refresh() : noted;
  }

  /** Catalogs also report a conflict when a reply was lost, or a request met its own repetition. */
  private boolean landedDespite(RuntimeException failure, long snapshotId) {
    TableMetadata now;
    try {
      now = target.refresh();
    } catch (NoSuchTableException | ValidationException | IllegalStateException gone) {
      // What stands there now is another table, or far ahead of this one.
      now = null;
    } catch (RuntimeException e) {
      failure.addSuppressed(e);
      throw new CommitStateUnknownException(failure);
    }
    if (now != null
        && now.snapshots().stream()
            .anyMatch(
                s -> s.snapshotId() == snapshotId || Objects.equals(s.parentId(), snapshotId))) {
      return true;
    }
    if (failure.getCause() instanceof IOException) {
      throw new CommitStateUnknownException(failure);
    }
    return false;
  }

  @Override
  public TableMetadata current() {
    return current;
  }

  @Override
  public TableMetadata refresh() {
    return current;
  }

  @Override
  public FileIO io() {
    return io;
  }

  @Override
  public String metadataFileLocation(String fileName) {
    return files.metadataFileLocation(fileName);
  }

  @Override
  public LocationProvider locationProvider() {
    return files.locationProvider();
  }
}
