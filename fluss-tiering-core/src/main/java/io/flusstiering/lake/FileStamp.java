package io.flusstiering.lake;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.flink.annotation.PublicEvolving;
import org.jspecify.annotations.Nullable;

/**
 * A part of a file's name that tells when the file can no longer be committed. For a round or a
 * compaction, that is once {@code user} has committed after {@code head}. For a sink, {@code sink}
 * tells.
 *
 * @param table a digest that tells the table from others that may share its directory
 * @param user a digest of the commit user, or of a sink's writer id
 * @param head the table's snapshot before the file was begun; null if it had none, and for a sink
 */
@PublicEvolving
public record FileStamp(String table, String user, @Nullable Long head, @Nullable Sink sink) {
  /**
   * The snapshot property that holds {@link #formatCommitted} for the newest files of a sink's
   * commit.
   */
  public static final String COMMITTED_PROPERTY = "fluss-tiering.committed-files";

  /**
   * What bounds the life of a sink's uncommitted file.
   *
   * @param checkpointId the last checkpoint that the writer had passed or restored when it began
   *     the file, or 0
   * @param expiryMillis the time after which the file is not committed any more, or {@link
   *     Long#MAX_VALUE}
   */
  public record Sink(long checkpointId, long expiryMillis) {}

  private static final Pattern SINK_FORMAT =
      Pattern.compile("fs1-([0-9a-f]{12})-([0-9a-f]{12})-([0-9a-f]{1,16})-([0-9a-f]{1,16})-");

  private static final int DIGEST_CHARACTERS = 12;
  private static final Pattern FORMAT =
      Pattern.compile("ft[12]-([0-9a-f]{12})-([0-9a-f]{12})-(none|[0-9a-f]{1,16})-");

  public static FileStamp of(String table, String user, @Nullable Long head) {
    return new FileStamp(digest(table), digest(user), head, null);
  }

  public static FileStamp ofSink(String table, String writerId, Sink sink) {
    return new FileStamp(digest(table), digest(writerId), null, sink);
  }

  /**
   * Records that the files of {@code writerId} up to {@code checkpointId} are either committed or
   * obsolete.
   */
  public static String formatCommitted(String writerId, long checkpointId) {
    return digest(writerId) + ":" + checkpointId;
  }

  /** The stamp in a file's name, if it has one of this table. */
  public static Optional<FileStamp> find(String table, String location) {
    Matcher sink = SINK_FORMAT.matcher(nameOf(location));
    if (sink.find() && sink.group(1).equals(digest(table))) {
      return Optional.of(
          new FileStamp(
              sink.group(1),
              sink.group(2),
              null,
              new Sink(
                  Long.parseUnsignedLong(sink.group(3), 16),
                  Long.parseUnsignedLong(sink.group(4), 16))));
    }
    Matcher match = FORMAT.matcher(nameOf(location));
    if (!match.find() || !match.group(1).equals(digest(table))) {
      return Optional.empty();
    }
    Long head = match.group(3).equals("none") ? null : Long.parseUnsignedLong(match.group(3), 16);
    return Optional.of(new FileStamp(match.group(1), match.group(2), head, null));
  }

  /** Stamped names are unique, while a location can be spelt in several ways. */
  public static String nameOf(String location) {
    return location.substring(location.lastIndexOf('/') + 1);
  }

  /** What goes into a name. */
  public String text() {
    if (sink != null) {
      return "fs1-%s-%s-%x-%x-".formatted(table, user, sink.checkpointId(), sink.expiryMillis());
    }
    return "ft2-%s-%s-%s-".formatted(table, user, head == null ? "none" : Long.toHexString(head));
  }

  /** The condition that a commit of files with this stamp has to keep. */
  public Commit.Fence fence() {
    return history -> {
      for (LakeSnapshot snapshot : history) {
        if (Objects.equals(snapshot.id(), head)) {
          return;
        }
        if (digest(snapshot.user()).equals(user)) {
          throw new CommitRefusedException("Another job has done the same work first");
        }
        if (Objects.equals(snapshot.parentId(), head)) {
          return;
        }
      }
      throw new CommitRefusedException("The table's history has been expired or rolled back");
    };
  }

  /** Tells the stamps whose files can never be committed on top of this history. */
  public static Predicate<FileStamp> spentIn(Iterable<LakeSnapshot> history) {
    // For each snapshot, and for the one before the oldest: who has committed since.
    Map<@Nullable Long, Set<String>> usersSince = new HashMap<>();
    Map<String, Long> committedCheckpoints = new HashMap<>();
    Set<String> users = Set.of();
    for (LakeSnapshot snapshot : history) {
      String committed = snapshot.properties().get(COMMITTED_PROPERTY);
      if (committed != null) {
        String[] writerAndCheckpoint = committed.split(":", 2);
        committedCheckpoints.putIfAbsent(
            writerAndCheckpoint[0], Long.valueOf(writerAndCheckpoint[1]));
      }
      usersSince.put(snapshot.id(), users);
      String user = digest(snapshot.user());
      if (!users.contains(user)) {
        users = new HashSet<>(users);
        users.add(user);
      }
      usersSince.put(snapshot.parentId(), users);
    }
    boolean hasExpired = !usersSince.isEmpty() && !usersSince.containsKey(null);
    long nowMillis = System.currentTimeMillis();
    return stamp -> {
      if (stamp.sink != null) {
        return stamp.sink.checkpointId() <= committedCheckpoints.getOrDefault(stamp.user, -1L)
            || stamp.sink.expiryMillis() < nowMillis;
      }
      Set<String> since = usersSince.get(stamp.head);
      return since == null ? hasExpired : since.contains(stamp.user);
    };
  }

  private static String digest(String text) {
    String uuid = UUID.nameUUIDFromBytes(text.getBytes(UTF_8)).toString();
    return uuid.substring(uuid.length() - DIGEST_CHARACTERS);
  }
}
