package io.flusstiering.iceberg;

import java.lang.reflect.Field;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.util.ThreadPools;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Iceberg's static thread pools, each of which hands the JVM a shutdown hook for good. */
final class SharedPools {
  private static final Logger LOG = LoggerFactory.getLogger(SharedPools.class);

  private SharedPools() {}

  /** Has this thread make the hooks, which are then known by its context class loader. */
  static void start() {
    ThreadPools.getWorkerPool();
  }

  /** Runs the hooks now. The JDK lists them nowhere, but Flink opens {@code java.lang}. */
  static void stop() {
    try {
      Class<?> owner = Class.forName("java.lang.ApplicationShutdownHooks");
      Field field = owner.getDeclaredField("hooks");
      field.setAccessible(true);
      List<?> hooks;
      synchronized (owner) {
        hooks = field.get(null) instanceof Map<?, ?> all ? List.copyOf(all.keySet()) : List.of();
      }
      hooks.stream()
          .map(Thread.class::cast)
          .filter(hook -> hook.getName().startsWith("DelayedShutdownHook-for-"))
          .filter(hook -> SharedPools.class.getClassLoader().equals(hook.getContextClassLoader()))
          .filter(Runtime.getRuntime()::removeShutdownHook)
          .forEach(Thread::start);
    } catch (ReflectiveOperationException | RuntimeException e) {
      LOG.warn("This job's Iceberg stays in memory. Put the bundle in lib/. ({})", e.toString());
    }
  }
}
