package io.flusstiering.paimon.snapshot;

import io.flusstiering.lake.Commit;
import io.flusstiering.lake.CommitRefusedException;
import io.flusstiering.paimon.store.LinkingFileIo;
import io.flusstiering.paimon.store.Tables;
import io.flusstiering.write.DurableFiles;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.paimon.CoreOptions;
import org.apache.paimon.Snapshot;
import org.apache.paimon.catalog.SnapshotCommit;
import org.apache.paimon.fs.Path;
import org.apache.paimon.manifest.ManifestFile;
import org.apache.paimon.manifest.ManifestList;
import org.apache.paimon.operation.FileStoreCommit;
import org.apache.paimon.options.Options;
import org.apache.paimon.partition.PartitionStatistics;
import org.apache.paimon.table.CatalogEnvironment;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.table.FileStoreTableFactory;
import org.apache.paimon.table.PartitionModification;
import org.apache.paimon.utils.BranchManager;
import org.apache.paimon.utils.RetryWaiter;
import org.apache.paimon.utils.SnapshotManager;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One attempt to publish a snapshot, which stands between Paimon's commit and the store. Only one
 * snapshot can take an id, so a fence that passes on the id before holds for the snapshot too.
 *
 * <p>Paimon's own retries are off: they take any snapshot with our user and identifier for ours,
 * also a rival's.
 */
final class FencedSnapshot implements SnapshotCommit {
  private static final Logger LOG = LoggerFactory.getLogger(FencedSnapshot.class);
  private static final Map<String, String> COMMIT_OPTIONS =
      Map.of(
          CoreOptions.COMMIT_MAX_RETRIES.key(), "0",
          CoreOptions.DYNAMIC_PARTITION_OVERWRITE.key(), "false",
          // It would wait for the compaction that follows this snapshot.
          CoreOptions.VISIBILITY_CALLBACK_ENABLED.key(), "false");

  private enum Outcome {
    NOT_TRIED,
    RACE_LOST,
    UNKNOWN,
    LANDED
  }

  private final FileStoreTable table;
  private final SnapshotManager snapshots;
  private final Commit.Fence fence;
  private final LastCommit lastCommit;
  private Outcome outcome = Outcome.NOT_TRIED;
  private long id;
  private @Nullable RuntimeException fenceFailure;

  private FencedSnapshot(FileStoreTable table, String user, Commit.Fence fence) {
    this.table = table;
    this.fence = fence;
    snapshots = table.snapshotManager();
    lastCommit = new LastCommit(table, user);
  }

  /**
   * Runs an action that makes one snapshot, again for as long as other writers come first.
   *
   * @return the snapshot's id
   * @throws CommitRefusedException if there certainly is no such snapshot
   */
  static long make(
      FileStoreTable table, String user, Commit.Fence fence, Consumer<FileStoreCommit> action)
      throws IOException {
    CoreOptions options = table.coreOptions();
    RetryWaiter waiter =
        new RetryWaiter(options.commitMinRetryWait(), options.commitMaxRetryWait());
    for (int retries = 0; ; retries++) {
      FencedSnapshot attempt = new FencedSnapshot(table, user, fence);
      if (attempt.run(user, action)) {
        return attempt.id;
      }
      if (retries >= options.commitMaxRetries()) {
        throw new CommitRefusedException(
            "Other writers came first on %s %d times. If that goes on, raise commit.max-retries."
                .formatted(table.fullName(), retries + 1));
      }
      waiter.retryWait(retries);
    }
  }

  /** Returns false if another writer took the id. */
  private boolean run(String user, Consumer<FileStoreCommit> action) throws IOException {
    FileStoreTable fenced =
        FileStoreTableFactory.createWithoutFallbackBranch(
            table.fileIO(),
            table.location(),
            Tables.schemaWith(table, COMMIT_OPTIONS),
            new Options(),
            new Environment(table.catalogEnvironment(), this));
    try (FileStoreCommit commit = fenced.store().newCommit(user, fenced)) {
      action.accept(commit);
      return outcome == Outcome.LANDED;
    } catch (RuntimeException e) {
      if (fenceFailure != null) {
        throw fenceFailure;
      }
      String name = table.fullName();
      return switch (outcome) {
        case RACE_LOST -> false;
        case NOT_TRIED ->
            throw new CommitRefusedException(
                "Paimon could not commit to %s: %s".formatted(name, reason(e)), e);
        case UNKNOWN ->
            throw new IOException(
                "Snapshot %d of %s may or may not be committed: %s".formatted(id, name, reason(e)),
                e);
        case LANDED ->
            throw new IOException(
                "Snapshot %d of %s is committed, but one of the table's commit callbacks failed: %s"
                    .formatted(id, name, reason(e)),
                e);
      };
    }
  }

  @Override
  @SuppressWarnings("try") // Paimon declares close() to throw Exception.
  public boolean commit(
      @Nullable String baseUuid,
      Snapshot snapshot,
      String branch,
      List<PartitionStatistics> statistics)
      throws Exception {
    id = snapshot.id();
    try {
      lastCommit.pin(id);
      Snapshot parent = snapshots.latestSnapshot();
      if (id != (parent == null ? Snapshot.FIRST_SNAPSHOT_ID : parent.id() + 1)) {
        outcome = Outcome.RACE_LOST;
        return false;
      }
      checkFence(parent);
      SnapshotManager target =
          LinkingFileIo.isLocal(table.location())
              ? prepareLocalPublish(snapshot, parent, branch)
              : snapshots;
      try (SnapshotCommit store = table.catalogEnvironment().snapshotCommit(target)) {
        outcome = Outcome.UNKNOWN;
        boolean taken = store.commit(baseUuid, snapshot, branch, statistics);
        outcome = taken || isPublished(snapshot) ? Outcome.LANDED : Outcome.RACE_LOST;
      }
      return outcome == Outcome.LANDED;
    } finally {
      if (outcome == Outcome.LANDED) {
        removeStaleHint();
        lastCommit.keep(snapshot);
      } else if (outcome != Outcome.UNKNOWN) {
        lastCommit.unpin();
        deleteManifests(snapshot);
      }
    }
  }

  @Override
  public void close() {}

  private SnapshotManager prepareLocalPublish(
      Snapshot snapshot, @Nullable Snapshot parent, String branch) throws IOException {
    Path manifestList =
        table.store().pathFactory().toManifestListPath(snapshot.deltaManifestList());
    LinkingFileIo io =
        new LinkingFileIo() {
          private static final long serialVersionUID = 1L;

          @Override
          protected void checkBeforeLink() throws IOException {
            if (!exists(manifestList)) {
              throw new IOException("The table was dropped during the commit.");
            }
          }
        };
    if (parent == null || parent.schemaId() != snapshot.schemaId()) {
      // The catalog or another engine wrote the schema and created its directories.
      Path schema =
          new Path(
              BranchManager.branchPath(table.location(), branch),
              "schema/schema-" + snapshot.schemaId());
      for (Path path :
          List.of(schema, schema.getParent(), table.location(), table.location().getParent())) {
        DurableFiles.sync(io.toFile(path).toPath());
      }
    }
    return new SnapshotManager(io, table.location(), branch, null, null);
  }

  /**
   * Paimon writes {@code LATEST} after the snapshot, without a condition. If the table was
   * recreated or rolled back in between, the hint names a missing snapshot and fails every reader.
   */
  private void removeStaleHint() {
    try {
      if (!table.catalogEnvironment().supportsVersionManagement()
          && !table.fileIO().exists(snapshots.snapshotPath(id))) {
        snapshots.deleteLatestHint();
      }
    } catch (IOException e) {
      LOG.warn("Could not check the hint of snapshot {} of {}", id, table.fullName(), e);
    }
  }

  private void checkFence(@Nullable Snapshot parent) {
    try {
      fence.check(new History(table, parent));
    } catch (RuntimeException e) {
      // Paimon buries whatever is thrown here.
      fenceFailure = e;
      throw e;
    }
  }

  /** A client that repeats a request can be turned down because its first one got through. */
  private boolean isPublished(Snapshot snapshot) {
    return snapshots.snapshot(id).deltaManifestList().equals(snapshot.deltaManifestList());
  }

  private void deleteManifests(Snapshot unpublished) {
    ManifestList lists = table.store().manifestListFactory().create();
    ManifestFile manifests = table.store().manifestFileFactory().create();
    lists.readDeltaManifests(unpublished).forEach(meta -> manifests.delete(meta.fileName()));
    lists.readChangelogManifests(unpublished).forEach(meta -> manifests.delete(meta.fileName()));
    lists.delete(unpublished.baseManifestList());
    lists.delete(unpublished.deltaManifestList());
    if (unpublished.changelogManifestList() != null) {
      lists.delete(unpublished.changelogManifestList());
    }
  }

  private static String reason(Throwable failure) {
    return failure.getCause() == null ? failure.toString() : reason(failure.getCause());
  }

  /** The table's environment, but for who publishes snapshots. */
  private static final class Environment extends CatalogEnvironment {
    private static final long serialVersionUID = 1L;

    private final CatalogEnvironment base;
    private final transient SnapshotCommit publisher;

    Environment(CatalogEnvironment base, SnapshotCommit publisher) {
      super(
          base.identifier(),
          base.uuid(),
          base.catalogLoader(),
          base.lockFactory(),
          base.lockContext(),
          base.catalogContext(),
          base.supportsVersionManagement(),
          false);
      this.base = base;
      this.publisher = publisher;
    }

    @Override
    public SnapshotCommit snapshotCommit(SnapshotManager snapshots) {
      return publisher;
    }

    @Override
    public PartitionModification partitionModification() {
      return base.partitionModification();
    }
  }
}
