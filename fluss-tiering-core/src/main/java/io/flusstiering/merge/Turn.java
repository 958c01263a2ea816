package io.flusstiering.merge;

import io.flusstiering.lake.TableFiles;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.time.Duration;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Lets a commit that was overtaken go first next time, or else a long merge would never get in
 * between another job's short ones. No result depends on it, so clocks may differ.
 *
 * <p>A ticket is an empty file named by when its commit began and by when it lapses.
 */
final class Turn {
  private static final Pattern TICKET = Pattern.compile("/\\d+_(\\d{1,18})_");
  private static final long POLL_MILLIS = 50;
  private static final Duration LEAST_WAIT = Duration.ofSeconds(5);
  private static final Duration LONGEST_WAIT = Duration.ofMinutes(30);

  private final TableFiles files;
  private final long since = System.currentTimeMillis();
  private @Nullable String ticket;

  Turn(TableFiles files) {
    this.files = files;
  }

  /** Returns whether it had to wait. */
  boolean await(Runnable alive) throws IOException {
    boolean waited = false;
    for (; anotherIsFirst(); waited = true) {
      alive.run();
      try {
        Thread.sleep(POLL_MILLIS);
      } catch (InterruptedException e) {
        Thread.currentThread().interrupt();
        throw new InterruptedIOException("Interrupted while another job was merging");
      }
    }
    return waited;
  }

  /** Asks others to wait for as long as another attempt may take. */
  void claim(Duration lastAttempt) throws IOException {
    long wait =
        Math.min(LONGEST_WAIT.toMillis(), LEAST_WAIT.toMillis() + 3 * lastAttempt.toMillis());
    String next =
        Folder.TURNS.file(
            since + "_" + (System.currentTimeMillis() + wait) + "_" + UUID.randomUUID());
    files.create(next).close();
    release();
    ticket = next;
  }

  void release() throws IOException {
    if (ticket != null) {
      files.delete(ticket);
      ticket = null;
    }
  }

  private boolean anotherIsFirst() throws IOException {
    for (String other : Folder.TURNS.list(files)) {
      Matcher name = TICKET.matcher(other);
      if (name.find()
          && Long.parseLong(name.group(1)) > System.currentTimeMillis()
          && (ticket == null || other.compareTo(ticket) < 0)) {
        return true;
      }
    }
    return false;
  }
}
