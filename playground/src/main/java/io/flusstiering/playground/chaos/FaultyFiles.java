package io.flusstiering.playground.chaos;

import io.flusstiering.playground.Directories;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.Permission;
import java.time.Duration;
import java.util.Random;
import java.util.concurrent.locks.LockSupport;

/**
 * Makes a child JVM's file calls under one directory slow or fail. It is a security manager only
 * because the JDK tells that of every open, list, rename and delete, whichever library calls.
 */
@SuppressWarnings("removal")
public final class FaultyFiles extends SecurityManager {
  private static final String DIRECTORY = "chaos.directory";
  private static final String CONTROL = "chaos.control";

  /** Of every thousand calls so many fail, and each takes up to so long. */
  record Health(int failuresInThousand, int delayMillis) {
    static final Health GOOD = new Health(0, 0);

    void writeTo(Path control) {
      Directories.write(control, failuresInThousand + " " + delayMillis + " ");
    }
  }

  private final String directory = System.getProperty(DIRECTORY);
  private final Random random = new Random();
  private volatile Health health = Health.GOOD;

  /** Called by the JVM as it starts. */
  public FaultyFiles() {
    Path control = Path.of(System.getProperty(CONTROL));
    Thread watcher = new Thread(() -> watch(control), "faulty-files");
    watcher.setDaemon(true);
    watcher.start();
  }

  /** For a JVM whose calls under the directory are to be as healthy as the control file says. */
  static String[] jvmFlags(Path directory, Path control) {
    return new String[] {
      "-Djava.security.manager=" + FaultyFiles.class.getName(),
      "-D" + DIRECTORY + "=" + directory,
      "-D" + CONTROL + "=" + control
    };
  }

  private void watch(Path control) {
    while (true) {
      LockSupport.parkNanos(Duration.ofMillis(50).toNanos());
      try {
        String[] words = Files.readString(control).split(" ", -1);
        if (words.length == 3) {
          health = new Health(Integer.parseInt(words[0]), Integer.parseInt(words[1]));
        }
      } catch (IOException runIsOver) {
        return;
      }
    }
  }

  @Override
  public void checkPermission(Permission permission) {}

  @Override
  public void checkPermission(Permission permission, Object context) {}

  @Override
  public void checkRead(String file) {
    disturb(file);
  }

  @Override
  public void checkWrite(String file) {
    disturb(file);
  }

  @Override
  public void checkDelete(String file) {
    disturb(file);
  }

  private void disturb(String file) {
    if (file != null && file.startsWith(directory)) {
      Health now = health;
      if (now.delayMillis() > 0) {
        LockSupport.parkNanos(Duration.ofMillis(random.nextInt(now.delayMillis())).toNanos());
      }
      if (random.nextInt(1000) < now.failuresInThousand()) {
        FaultyFiles.<RuntimeException>raise(new IOException("Injected failure at " + file));
      }
    }
  }

  /** Throws what a remote file system would, which the signatures above do not allow. */
  @SuppressWarnings("unchecked")
  private static <T extends Exception> void raise(Exception failure) throws T {
    throw (T) failure;
  }
}
