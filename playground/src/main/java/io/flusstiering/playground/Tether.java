package io.flusstiering.playground;

import java.lang.invoke.MethodHandles;
import java.lang.reflect.Method;
import java.time.Duration;
import java.util.Arrays;
import java.util.concurrent.locks.LockSupport;

/** The main class of every child JVM: runs the real one, and halts once the parent is gone. */
final class Tether {
  private Tether() {}

  /** Takes the parent's process id, the main class, and its arguments. */
  public static void main(String[] args) throws Throwable {
    long parent = Long.parseLong(args[0]);
    Thread watcher = new Thread(() -> haltWhenOrphaned(parent), "tether");
    watcher.setDaemon(true);
    watcher.start();
    Method main = Class.forName(args[1]).getMethod("main", String[].class);
    // As with the java command, the class need not be public.
    main.setAccessible(true);
    MethodHandles.lookup().unreflect(main).invoke(Arrays.copyOfRange(args, 2, args.length));
  }

  private static void haltWhenOrphaned(long parent) {
    while (ProcessHandle.current().parent().filter(p -> p.pid() == parent).isPresent()) {
      LockSupport.parkNanos(Duration.ofMillis(500).toNanos());
    }
    Runtime.getRuntime().halt(1);
  }
}
