package io.flusstiering.iceberg.upkeep;

import io.flusstiering.iceberg.table.Attempt;
import io.flusstiering.iceberg.table.History;
import io.flusstiering.iceberg.table.LiveFiles;
import io.flusstiering.iceberg.table.PositionDeletes;
import io.flusstiering.iceberg.table.StampedFiles;
import io.flusstiering.iceberg.table.TableState;
import io.flusstiering.iceberg.write.Deletes;
import io.flusstiering.lake.CommitRefusedException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.util.ContentFileUtil;
import org.apache.iceberg.util.DeleteFileSet;
import org.roaringbitmap.RoaringBitmap;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Fits a round's deletes to a table that our compaction has changed since the round began, so that
 * neither has to wait for the other or to run again.
 */
public final class Rebase {
  private static final Logger LOG = LoggerFactory.getLogger(Rebase.class);

  private final TableState table;
  private final Moves moves;
  private final PositionDeletes loader;
  private final LateDeletes moved;
  private final List<String> created = new ArrayList<>();
  private final Set<String> superseded = new HashSet<>();

  /**
   * Starts with no files of its own.
   *
   * @param table as it stands at the commit
   */
  public Rebase(TableState table, Moves moves) {
    this.table = table;
    this.moves = moves;
    loader = new PositionDeletes(table);
    moved = new LateDeletes(table);
  }

  /** Has {@link #of} delete these rows of a live file too. */
  public void addDeletes(DataFile file, RoaringBitmap positions) {
    moved.add(file, positions);
  }

  /** The same deletes of older rows, all of them now in live files. */
  public List<Deletes> of(List<Deletes> given, String user) throws IOException {
    List<Deletes> fitted = new ArrayList<>();
    for (Deletes deletes : given) {
      fitted.add(withoutGoneFiles(deletes, table.liveFiles()));
    }
    fitted.add(new Deletes(List.of(), List.of(), List.of(), List.of(), moved.takeEmptied()));
    fitted.add(moved.write(new StampedFiles(table).stamp(user), created));
    given.forEach(
        deletes -> deletes.ofOlderRows().forEach(file -> superseded.add(file.location())));
    fitted.forEach(kept -> kept.ofOlderRows().forEach(file -> superseded.remove(file.location())));
    return fitted;
  }

  /** Deletes the new delete files if the commit is not in, and those that they replace if it is. */
  public void tidy(Attempt attempt) {
    try {
      if (!attempt.mayHaveLanded()) {
        table.delete(created);
      } else if (History.currentId(attempt.current()) != History.currentId(table.metadata())) {
        table.delete(List.copyOf(superseded));
      }
    } catch (IOException | RuntimeException e) {
      LOG.warn("Unused delete files are left behind", e);
    }
  }

  private Deletes withoutGoneFiles(Deletes deletes, LiveFiles live) {
    DeleteFileSet replaced = DeleteFileSet.of(deletes.replaced());
    for (String file : deletes.olderFiles()) {
      if (!live.contains(file)) {
        follow(file, loader.rows(about(file, deletes.ofOlderRows()), file), live);
      } else if (!replaced.containsAll(live.vectorsOf(file))) {
        throw new CommitRefusedException("Another writer has deleted rows of " + file + " first");
      }
    }
    for (DataFile file : deletes.emptied()) {
      if (!live.contains(file.location())) {
        follow(file.location(), RoaringBitmap.bitmapOfRange(0, file.recordCount()), live);
      }
    }
    return new Deletes(
        List.of(),
        deletes.ofOlderRows().stream().filter(file -> isOfUse(file, live)).toList(),
        deletes.replaced().stream()
            .filter(file -> isOfUse(file, live) && live.contains(file.location()))
            .toList(),
        deletes.olderFiles().stream().filter(live::contains).toList(),
        deletes.emptied().stream().filter(file -> live.contains(file.location())).toList());
  }

  private void follow(String gone, RoaringBitmap rows, LiveFiles live) {
    Moves.Move move = moves.of(gone);
    if (move == null) {
      throw new CommitRefusedException("Another job has rewritten " + gone + " during the round");
    }
    RoaringBitmap there = move.follow(rows);
    DataFile to = move.to();
    if (to == null || there.isEmpty()) {
      return;
    }
    DataFile committed = live.dataFile(to.location());
    if (committed == null) {
      follow(to.location(), there, live);
    } else {
      moved.add(committed, there);
    }
  }

  private static boolean isOfUse(DeleteFile deletes, LiveFiles live) {
    String only = ContentFileUtil.referencedDataFileLocation(deletes);
    return only == null || live.contains(only);
  }

  private static List<DeleteFile> about(String file, List<DeleteFile> deletes) {
    return deletes.stream()
        .filter(each -> each.referencedDataFile() == null || each.referencedDataFile().equals(file))
        .toList();
  }
}
