package io.flusstiering.e2e.harness;

import java.nio.file.Path;
import java.security.Permission;
import org.apache.commons.lang3.exception.ExceptionUtils;

/**
 * Runs a test's code before each file call under a directory, until it is closed. The JDK tells a
 * security manager of every open, list, link, rename and delete, whichever library calls.
 */
@SuppressWarnings("removal")
public final class FileCalls extends SecurityManager implements AutoCloseable {
  /** What it throws, the file call throws. Its own file calls are not intercepted. */
  @FunctionalInterface
  public interface Interceptor {
    void intercept(String file, boolean writes) throws Exception;
  }

  private final String directory;
  private final Interceptor interceptor;
  private final ThreadLocal<Boolean> isInside = ThreadLocal.withInitial(() -> false);

  private FileCalls(Path directory, Interceptor interceptor) {
    this.directory = directory.toString();
    this.interceptor = interceptor;
  }

  public static FileCalls intercept(Path directory, Interceptor interceptor) {
    FileCalls calls = new FileCalls(directory, interceptor);
    System.setSecurityManager(calls);
    return calls;
  }

  @Override
  public void close() {
    System.setSecurityManager(null);
  }

  @Override
  public void checkPermission(Permission permission) {}

  @Override
  public void checkPermission(Permission permission, Object context) {}

  @Override
  public void checkRead(String file) {
    dispatch(file, false);
  }

  @Override
  public void checkWrite(String file) {
    dispatch(file, true);
  }

  @Override
  public void checkDelete(String file) {
    dispatch(file, true);
  }

  private void dispatch(String file, boolean writes) {
    // Background maintenance would make the sequence of calls differ between runs.
    if (file == null
        || !file.startsWith(directory)
        || isInside.get()
        || Thread.currentThread().getName().equals("fluss-tiering-upkeep")) {
      return;
    }
    isInside.set(true);
    try {
      interceptor.intercept(file, writes);
    } catch (Exception e) {
      ExceptionUtils.rethrow(e);
    } finally {
      isInside.set(false);
    }
  }
}
