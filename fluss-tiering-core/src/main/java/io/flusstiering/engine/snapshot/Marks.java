package io.flusstiering.engine.snapshot;

import io.flusstiering.lake.Commit;
import io.flusstiering.lake.CommitRefusedException;
import io.flusstiering.lake.LakeSnapshot;
import io.flusstiering.lake.LakeTable;
import io.flusstiering.round.TieringException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.apache.flink.util.IterableUtils;
import org.jspecify.annotations.Nullable;

/** What we record in lake snapshots, and what follows from it. docs/formats.md has the format. */
public final class Marks {
  private Marks() {}

  public static final String VERSION = "fluss-tiering.version";
  public static final String CURRENT_VERSION = "2";
  public static final String ROUND = "fluss-tiering.round";
  public static final String SOURCE = "fluss-tiering.source";
  public static final String SOURCE_NAME = "fluss-tiering.source-name";
  public static final String CHECKSUMS = "fluss-tiering.checksums";
  public static final String PARTITIONS = "fluss-tiering.partitions";
  public static final String JOB = "fluss-tiering.job";
  public static final String RUN = "fluss-tiering.run";
  public static final String OFFSETS = "fluss-tiering.offsets";
  public static final String FOLLOWS = "fluss-tiering.follows";
  public static final String LEASE = "fluss-tiering.lease";

  /** Fluss's own name for the path of the offsets file. */
  public static final String OFFSETS_FILE = "fluss-offsets";

  /** What a table's history says of a round's commit. */
  public enum Fate {
    LANDED,
    /** Not there, and another commit of its user now fences it off. */
    BEATEN,
    /** Not there so far. */
    ABSENT,
    /** The snapshots that would tell have expired. */
    UNKNOWN
  }

  public static @Nullable Long head(LakeTable table) {
    return IterableUtils.toStream(table.history()).findFirst().map(LakeSnapshot::id).orElse(null);
  }

  /** The newest snapshot that records this user's progress, even if it has expired. */
  public static Optional<LakeSnapshot> newest(LakeTable table, String user) throws IOException {
    Optional<LakeSnapshot> live =
        IterableUtils.toStream(table.history())
            .filter(snapshot -> isBy(snapshot, user))
            .filter(
                s ->
                    s.properties().containsKey(OFFSETS_FILE) || s.properties().containsKey(VERSION))
            .findFirst();
    Optional<LakeSnapshot> newest = live.isPresent() ? live : table.lastCommitOf(user);
    newest.ifPresent(Marks::checkVersion);
    return newest;
  }

  /**
   * Lets a commit land only while its user has committed nothing since the round was planned, for
   * then the lake still stands at the round's start offsets.
   */
  public static Commit.Fence fence(@Nullable Long head, String user, boolean overwrite) {
    return fence(head, snapshot -> isBy(snapshot, user), snapshot -> overwrite);
  }

  /**
   * Lets a commit land only while no conflicting one has since the round was planned.
   *
   * @param isDuplicate tells the snapshots that hold the same rows
   * @param isProtected tells the snapshots whose rows the commit would overwrite, and must not
   */
  public static Commit.Fence fence(
      @Nullable Long head,
      Predicate<LakeSnapshot> isDuplicate,
      Predicate<LakeSnapshot> isProtected) {
    return history -> {
      boolean complete =
          since(
              head,
              history,
              snapshot -> {
                if (isDuplicate.test(snapshot)) {
                  throw new CommitRefusedException(
                      "Another round has committed these rows first, in snapshot " + snapshot.id());
                }
                if (snapshot.changesRows() && isProtected.test(snapshot)) {
                  throw new CommitRefusedException(
                      "Somebody else has written to the table since the overwrite began, in snapshot "
                          + snapshot.id()
                          + ". Nothing was overwritten");
                }
              });
      if (!complete) {
        throw new CommitRefusedException(
            "The table's history has been expired or rolled back since the round was planned");
      }
    };
  }

  public static Fate fate(String roundId, @Nullable Long head, String user, LakeTable table) {
    List<LakeSnapshot> later = new ArrayList<>();
    boolean complete = since(head, table.history(), later::add);
    if (later.stream().anyMatch(snapshot -> isOf(snapshot, roundId))) {
      return Fate.LANDED;
    }
    if (!complete) {
      return Fate.UNKNOWN;
    }
    return later.stream().anyMatch(snapshot -> isBy(snapshot, user)) ? Fate.BEATEN : Fate.ABSENT;
  }

  public static boolean isOf(LakeSnapshot snapshot, String roundId) {
    return roundId.equals(snapshot.properties().get(ROUND));
  }

  /** Visits the snapshots made since the round was planned. False if some could not be found. */
  private static boolean since(
      @Nullable Long head, Iterable<LakeSnapshot> history, Consumer<LakeSnapshot> visitor) {
    boolean empty = true;
    for (LakeSnapshot snapshot : history) {
      if (Objects.equals(snapshot.id(), head)) {
        return true;
      }
      visitor.accept(snapshot);
      if (Objects.equals(snapshot.parentId(), head)) {
        return true;
      }
      empty = false;
    }
    return empty && head == null;
  }

  /** By prefix, since the stock job may add a UUID to its name. */
  public static boolean isBy(LakeSnapshot snapshot, String user) {
    return snapshot.user().startsWith(user);
  }

  private static void checkVersion(LakeSnapshot snapshot) {
    String version = snapshot.properties().getOrDefault(VERSION, CURRENT_VERSION);
    if (!Set.of("1", CURRENT_VERSION).contains(version)) {
      throw TieringException.permanent(
          "Lake snapshot %d records its progress in format %s. Upgrade fluss-tiering to read it."
              .formatted(snapshot.id(), version));
    }
  }
}
