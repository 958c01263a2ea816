package io.flusstiering.merge;

import io.flusstiering.lake.LakeSnapshot;
import io.flusstiering.lake.LakeTable;
import io.flusstiering.lake.TableFiles;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.apache.flink.util.IterableUtils;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** What a job keeps of one merged table from commit to commit. One commit at a time uses it. */
final class TableState implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(TableState.class);

  /** A job that is overlooked among more than these only has to read the table again. */
  private static final int MOST_JOBS = 8;

  private final Path directory;
  private @Nullable LocalRows rows;
  private List<Object> rowsAreFor = List.of();

  private long sharedUntil;
  private long nextSweep;

  TableState(Path directory) {
    this.directory = directory;
  }

  Path directory() {
    return directory;
  }

  /** The copy of the rows that the table has now or, for an overwrite, of none. */
  LocalRows rows(LakeTable table, Rules rules, TableFiles files, boolean overwrite, Runnable alive)
      throws IOException {
    if (rows != null
        && !overwrite
        && rules.identity().equals(rowsAreFor)
        && rows.catchUp(table, files, alive)) {
      return rows;
    }
    if (rows != null) {
      LOG.info("{} has changed in another way than by a merge, and will be read anew.", table);
    }
    forgetRows();
    rows = new LocalRows(rules, overwrite ? null : Fences.current(table), directory);
    rowsAreFor = rules.identity();
    return rows;
  }

  boolean hasRows() {
    return rows != null;
  }

  void forgetRows() {
    if (rows != null) {
      rows.close();
      rows = null;
    }
  }

  /** Must come before each of this user's commits, as it looks no further back than the last. */
  void lookForOthers(LakeTable table, String user) {
    IterableUtils.toStream(table.history())
        .filter(LakeSnapshot::changesRows)
        .limit(MOST_JOBS)
        .takeWhile(snapshot -> !snapshot.user().equals(user))
        .filter(snapshot -> MergeMark.of(snapshot).filter(MergeMark::keepsCopy).isPresent())
        .findFirst()
        .ifPresent(other -> sharedUntil = other.timeMillis() + Sweep.JOURNAL_LIFE.toMillis());
  }

  /** Whether another job keeps a copy of the rows, which must follow this job's writes. */
  boolean isShared() {
    return System.currentTimeMillis() < sharedUntil;
  }

  void sweepIfDue(Merging.Loader loader, TableFiles files, MergeMark newest) throws IOException {
    if (System.currentTimeMillis() >= nextSweep) {
      nextSweep = System.currentTimeMillis() + Sweep.INTERVAL.toMillis();
      Sweep.run(loader, files, newest);
    }
  }

  @Override
  public void close() {
    forgetRows();
  }
}
