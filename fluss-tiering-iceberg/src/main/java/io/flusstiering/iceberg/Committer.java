package io.flusstiering.iceberg;

import io.flusstiering.iceberg.store.TableStore;
import io.flusstiering.iceberg.table.Attempt;
import io.flusstiering.iceberg.table.CallingThread;
import io.flusstiering.iceberg.table.History;
import io.flusstiering.iceberg.table.ReplacedPartitions;
import io.flusstiering.iceberg.table.TableState;
import io.flusstiering.iceberg.upkeep.Rebase;
import io.flusstiering.iceberg.write.ConcurrentRows;
import io.flusstiering.iceberg.write.Deletes;
import io.flusstiering.iceberg.write.WriteResult;
import io.flusstiering.lake.Commit;
import io.flusstiering.lake.CommitRefusedException;
import io.flusstiering.lake.LakeSnapshot;
import io.flusstiering.lake.PartitionOverwrite;
import io.flusstiering.lake.TableAddress;
import io.flusstiering.lake.TableUpkeep;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Collectors;
import org.apache.iceberg.AppendFiles;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileContent;
import org.apache.iceberg.RowDelta;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotUpdate;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableOperations;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.exceptions.AlreadyExistsException;
import org.apache.iceberg.exceptions.ValidationException;
import org.apache.iceberg.util.PropertyUtil;
import org.apache.iceberg.util.Tasks;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Makes one commit. Each attempt reads the table anew, checks the fence and conflicts against that
 * state, and can only land on that state.
 */
final class Committer {
  private static final Logger LOG = LoggerFactory.getLogger(Committer.class);

  private final IcebergLake lake;
  private final TableAddress address;
  private final @Nullable Draft draft;
  private final String tableId;
  private final Commit commit;

  Committer(
      IcebergLake lake,
      TableAddress address,
      @Nullable Draft draft,
      String tableId,
      Commit commit) {
    this.lake = lake;
    this.address = address;
    this.draft = draft;
    this.tableId = tableId;
    this.commit = commit;
  }

  long commit(Map<String, String> properties) throws IOException {
    AtomicLong snapshotId = new AtomicLong();
    try {
      Tasks.foreach(address)
          .retry(
              PropertyUtil.propertyAsInt(
                  properties,
                  TableProperties.COMMIT_NUM_RETRIES,
                  TableProperties.COMMIT_NUM_RETRIES_DEFAULT))
          .exponentialBackoff(
              PropertyUtil.propertyAsInt(
                  properties,
                  TableProperties.COMMIT_MIN_RETRY_WAIT_MS,
                  TableProperties.COMMIT_MIN_RETRY_WAIT_MS_DEFAULT),
              PropertyUtil.propertyAsInt(
                  properties,
                  TableProperties.COMMIT_MAX_RETRY_WAIT_MS,
                  TableProperties.COMMIT_MAX_RETRY_WAIT_MS_DEFAULT),
              PropertyUtil.propertyAsInt(
                  properties,
                  TableProperties.COMMIT_TOTAL_RETRY_TIME_MS,
                  TableProperties.COMMIT_TOTAL_RETRY_TIME_MS_DEFAULT),
              2.0)
          .onlyRetryOn(Attempt.Overtaken.class)
          .run(unused -> snapshotId.set(commitOn(begin())), IOException.class);
      return snapshotId.get();
    } catch (Attempt.Overtaken e) {
      throw new CommitRefusedException(
          "Other writers kept committing to the Iceberg table " + address + " first", e);
    }
  }

  private Attempt begin() throws IOException {
    TableOperations operations = lake.store().open(address);
    if (operations == null && draft != null) {
      try {
        TableStore.Staged staged = draft.stage(lake.store());
        return new Attempt(staged.operations(), staged.metadata(), true, commit);
      } catch (AlreadyExistsException e) {
        throw new Attempt.Overtaken(e);
      }
    }
    if (operations == null) {
      throw refusal("was dropped");
    }
    TableMetadata base = operations.current();
    if (!tableId.equals(Objects.requireNonNullElse(base.uuid(), base.location()))) {
      throw refusal(draft == null ? "was replaced" : "was created by another writer first");
    }
    return new Attempt(operations, base, false, commit);
  }

  private long commitOn(Attempt attempt) throws IOException {
    TableMetadata base = attempt.current();
    commit.fence().check(History.of(base));
    List<WriteResult> results = new ArrayList<>();
    for (byte[] bytes : commit.results()) {
      results.add(
          WriteResult.read(bytes, tableId, base.specsById())
              .orElseThrow(() -> refusal("is not the table that the files were written for")));
    }
    Table table = new BaseTable(attempt, address.toString(), report -> LOG.debug("{}", report));
    TableState now = lake.state(address, attempt);
    Rebase rebase = new Rebase(now, lake.moves());
    try {
      SnapshotUpdate<?> update =
          commit.overwrite() ? overwrite(table, base, results) : add(table, now, results, rebase);
      commit.properties().forEach(update::set);
      update.set(History.USER, commit.user());
      update.scanManifestsWith(CallingThread.EXECUTOR);
      update.writeManifestsWith(CallingThread.EXECUTOR, 1);
      update.commit();
    } catch (Attempt.Overtaken e) {
      throw e;
    } catch (ValidationException | IllegalArgumentException e) {
      if (attempt.mayHaveLanded()) {
        throw e;
      }
      throw new CommitRefusedException(
          "The Iceberg table " + address + " changed during the round: " + e.getMessage(), e);
    } finally {
      rebase.tidy(attempt);
    }
    return attempt.current().currentSnapshot().snapshotId();
  }

  private SnapshotUpdate<?> add(
      Table table, TableState now, List<WriteResult> results, Rebase rebase) throws IOException {
    TableMetadata base = now.metadata();
    Set<Long> starts =
        results.stream()
            .filter(result -> result.deletes() != null)
            .map(WriteResult::startSnapshotId)
            .collect(Collectors.toSet());
    long start = oldest(base, starts);
    List<Deletes> deletes = deletes(results);
    Map<DataFile, RoaringBitmap> concurrentRows =
        starts.isEmpty() ? Map.of() : ConcurrentRows.find(now, start, results, commit);
    concurrentRows.forEach(rebase::addDeletes);
    PartitionOverwrite overwrite = commit.partitionOverwrite();
    if (overwrite == null
        && concurrentRows.isEmpty()
        && deletes.stream().allMatch(Deletes::isEmpty)) {
      // This kind of append merges manifests as the table's properties say.
      AppendFiles append = table.newAppend();
      results.forEach(result -> result.dataFiles().forEach(append::appendFile));
      return append;
    }
    if (!concurrentRows.isEmpty() || hasBeenCompacted(base, start)) {
      deletes = rebase.of(deletes, commit.user());
      start = History.currentId(base);
    }
    RowDelta delta = newRows(table, results).validateDeletedFiles();

    if (start != History.NO_SNAPSHOT) {
      delta.validateFromSnapshot(start);
    }
    if (overwrite != null) {
      deletes = removePartitions(table, base, overwrite, results, deletes, delta);
    }
    for (Deletes some : deletes) {
      some.ofOlderRows().forEach(delta::addDeletes);
      some.replaced().forEach(delta::removeDeletes);
      some.emptied().forEach(delta::removeRows);
      delta.validateDataFilesExist(some.olderFiles());
    }
    return delta;
  }

  /**
   * Has {@code delta} remove the files of the overwritten partitions.
   *
   * @return those of {@code deletes} that remain: of keys that move in from other partitions
   */
  private List<Deletes> removePartitions(
      Table table,
      TableMetadata base,
      PartitionOverwrite overwrite,
      List<WriteResult> results,
      List<Deletes> deletes,
      RowDelta delta)
      throws IOException {
    ReplacedPartitions partitions =
        new ReplacedPartitions(
            base,
            overwrite,
            results.stream().flatMap(result -> result.dataFiles().stream()).toList());
    partitions.checkUnchanged(table);
    List<ContentFile<?>> removed =
        partitions.selectFiles(lake.manifests().liveFiles(base, table.io()));
    removeFiles(removed, delta);
    Set<String> locations = removed.stream().map(ContentFile::location).collect(Collectors.toSet());
    return deletes.stream()
        .map(
            some ->
                new Deletes(
                    some.ofNewRows(),
                    some.ofOlderRows().stream().filter(file -> !partitions.contains(file)).toList(),
                    some.replaced(),
                    some.olderFiles().stream().filter(file -> !locations.contains(file)).toList(),
                    some.emptied()))
        .toList();
  }

  private static boolean hasBeenCompacted(TableMetadata base, long start) {
    return History.ancestors(base)
        .takeWhile(snapshot -> snapshot.snapshotId() != start)
        .anyMatch(snapshot -> History.describe(snapshot).user().equals(TableUpkeep.USER));
  }

  /**
   * The oldest of the snapshots that keyed writers looked keys up in. A commit of the same user
   * since then holds rows that they could not replace.
   */
  private long oldest(TableMetadata base, Set<Long> starts) {
    Set<Long> unseen = new HashSet<>(starts);
    long at = History.currentId(base);
    for (unseen.remove(at); !unseen.isEmpty(); unseen.remove(at)) {
      Snapshot snapshot = base.snapshot(at);
      if (snapshot == null) {
        throw refusal("no longer has the snapshot that the round began with");
      }
      LakeSnapshot between = History.describe(snapshot);
      if (between.changesRows() && between.user().equals(commit.user())) {
        throw refusal("was tiered into since the round began");
      }
      at = Objects.requireNonNullElse(snapshot.parentId(), History.NO_SNAPSHOT);
    }
    return at;
  }

  /** A row delta, because Iceberg's overwrite cannot add the deletes of a keyed round. */
  private RowDelta overwrite(Table table, TableMetadata base, List<WriteResult> results)
      throws IOException {
    RowDelta delta = newRows(table, results);
    if (base.currentSnapshot() != null) {
      delta.validateFromSnapshot(base.currentSnapshot().snapshotId());
    }
    removeFiles(lake.manifests().liveFiles(base, table.io()), delta);
    return delta;
  }

  private static void removeFiles(List<ContentFile<?>> files, RowDelta delta) {
    for (ContentFile<?> file : files) {
      if (file.content() == FileContent.DATA) {
        delta.removeRows((DataFile) file);
      } else {
        delta.removeDeletes((DeleteFile) file);
      }
    }
  }

  private static RowDelta newRows(Table table, List<WriteResult> results) {
    RowDelta delta = table.newRowDelta();
    results.forEach(result -> result.dataFiles().forEach(delta::addRows));
    deletes(results).forEach(deletes -> deletes.ofNewRows().forEach(delta::addDeletes));
    return delta;
  }

  private static List<Deletes> deletes(List<WriteResult> results) {
    return results.stream().map(WriteResult::deletes).filter(Objects::nonNull).toList();
  }

  private CommitRefusedException refusal(String reason) {
    return new CommitRefusedException("The Iceberg table " + address + " " + reason);
  }
}
