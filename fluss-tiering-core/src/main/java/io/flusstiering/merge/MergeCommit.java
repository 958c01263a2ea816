package io.flusstiering.merge;

import io.flusstiering.lake.Commit;
import io.flusstiering.lake.CommitRefusedException;
import io.flusstiering.lake.LakeTable;
import io.flusstiering.lake.TableFiles;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Merges and commits, again for as long as other writers change the table in between. */
final class MergeCommit {
  private static final Logger LOG = LoggerFactory.getLogger(MergeCommit.class);
  private static final int MOST_ATTEMPTS = 20;

  @FunctionalInterface
  private interface Tidying {
    void run() throws IOException;
  }

  private final Merging.Loader loader;
  private final TableState state;
  private final long memory;
  private final TableFiles files;
  private final Turn turn;
  private LakeTable table;

  MergeCommit(LakeTable table, Merging.Loader loader, TableState state, long memory) {
    this.table = table;
    this.loader = loader;
    this.state = state;
    this.memory = memory;
    files = table.files().orElseThrow();
    turn = new Turn(files);
  }

  long run(Commit commit, List<Staged> staged) throws IOException {
    try {
      for (int attempts = 1; ; attempts++) {
        if (turn.await(commit.alive())) {
          reload();
        }
        // If these changes are in already, their files are gone.
        commit.fence().check(table.history());
        long start = System.nanoTime();
        try {
          return attempt(commit, staged);
        } catch (CommitRefusedException e) {
          if (attempts == MOST_ATTEMPTS || !reload()) {
            throw e;
          }
          turn.claim(Duration.ofNanos(System.nanoTime() - start));
        }
      }
    } finally {
      tidy(turn::release);
    }
  }

  private long attempt(Commit commit, List<Staged> staged) throws IOException {
    MergeAttempt attempt = new MergeAttempt(table, state, memory, commit, staged);
    long snapshotId;
    try {
      snapshotId = attempt.run();
    } catch (IOException | RuntimeException e) {
      tidy(attempt::discard);
      throw e;
    }
    tidy(
        () -> {
          for (Staged changes : staged) {
            files.delete(changes.file());
          }
          Optional<String> obsolete = attempt.findObsoleteFile();
          if (obsolete.isPresent()) {
            files.delete(obsolete.get());
          }
          state.sweepIfDue(loader, files, attempt.mark());
        });
    return snapshotId;
  }

  /** Returns whether it is still the same table, and has moved on. */
  private boolean reload() throws IOException {
    LakeTable now = loader.load().orElse(table);
    if (!now.id().equals(table.id())
        || Objects.equals(Fences.current(now), Fences.current(table))) {
      return false;
    }
    table = now;
    return true;
  }

  /** Files that are left over cost space, and nothing else. */
  private void tidy(Tidying step) {
    boolean interrupted = Thread.interrupted();
    try {
      step.run();
    } catch (IOException | RuntimeException e) {
      LOG.warn("Files of a merge into {} are left behind: {}", table, e.getClass().getName());
    } finally {
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
    }
  }
}
