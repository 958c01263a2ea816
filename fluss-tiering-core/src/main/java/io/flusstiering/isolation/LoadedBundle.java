package io.flusstiering.isolation;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URL;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
import org.apache.flink.util.TemporaryClassLoaderContext;

/**
 * A bundle's class loader, and a count of its users. One in Flink's {@code lib/} stays for good.
 * One that a job has brought along is dropped after its last user, or each job would cost the
 * cluster its classes and its network buffers.
 */
final class LoadedBundle {
  private static final String FACTORY = "io.flusstiering.engine.BundledEngines";
  private static final String FACTORY_FILE = FACTORY.replace('.', '/') + ".class";
  private static final ClassLoader HOST = LoadedBundle.class.getClassLoader();

  /** Bridges a restart of the job, and the tasks of a batch job that follow each other. */
  private static final Duration LINGER = Duration.ofSeconds(3);

  /** By their directories. The empty one is the class path, as in a build without bundles. */
  private static final Map<String, LoadedBundle> LOADED = new HashMap<>();

  final ClassLoader loader;
  final EngineFactory factory;
  private final String directory;
  private int users;

  private LoadedBundle(String directory) {
    this.directory = directory;
    try {
      loader = directory.isEmpty() ? HOST : new BundleClassLoader(new URL(directory), HOST);
      factory = (EngineFactory) loader.loadClass(FACTORY).getConstructor().newInstance();
    } catch (IOException e) {
      throw new UncheckedIOException("The fluss-tiering jar cannot be read", e);
    } catch (ReflectiveOperationException e) {
      throw new LinkageError("The fluss-tiering jar is incomplete", e);
    }
  }

  /** A lake without a bundle of its own runs in any that is there. Call {@link #release} once. */
  static LoadedBundle acquire(String format) {
    String directory =
        Stream.of(format, "paimon", "iceberg")
            .map(lake -> HOST.getResource("META-INF/fluss-tiering/" + lake + "/" + FACTORY_FILE))
            .filter(Objects::nonNull)
            .map(url -> url.toString().replace(FACTORY_FILE, ""))
            .findFirst()
            .orElse("");
    synchronized (LOADED) {
      LoadedBundle bundle = LOADED.computeIfAbsent(directory, LoadedBundle::new);
      bundle.users++;
      return bundle;
    }
  }

  void release() {
    boolean broughtByJob = !HOST.equals(TemporaryClassLoaderContext.class.getClassLoader());
    synchronized (LOADED) {
      if (--users == 0 && broughtByJob && !directory.isEmpty()) {
        Thread thread = new Thread(this::unloadIfIdle, "fluss-tiering-unloading");
        thread.setContextClassLoader(loader);
        thread.setDaemon(true);
        thread.start();
      }
    }
  }

  private void unloadIfIdle() {
    LockSupport.parkNanos(LINGER.toNanos());
    synchronized (LOADED) {
      if (users > 0 || !LOADED.remove(directory, this)) {
        return;
      }
    }
    factory.unload();
  }
}
