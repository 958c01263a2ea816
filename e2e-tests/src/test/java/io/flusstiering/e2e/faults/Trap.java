package io.flusstiering.e2e.faults;

import io.flusstiering.e2e.harness.LogLines;
import io.flusstiering.e2e.harness.TestTable;
import io.flusstiering.playground.Await;
import io.flusstiering.playground.Directories;
import io.flusstiering.playground.FlussCluster;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.locks.LockSupport;

/**
 * A fault that waits for one call to a {@link FaultyLake}. It is a set of files, so that it works
 * across processes; whoever deletes a file has taken it.
 */
final class Trap implements AutoCloseable {
  enum Point {
    NEW_WRITER,
    WRITE,
    FINISH,
    BEFORE_COMMIT,
    AFTER_COMMIT
  }

  private final Path stem;

  Trap(Path directory, String table, Point point) {
    stem = directory.resolve(table + "-" + point);
  }

  static Path directory(FlussCluster cluster) {
    return cluster.dir().resolve("traps");
  }

  /** The next such call throws. */
  static Trap fail(TestTable table, Point point) {
    return of(table, point).set("fail");
  }

  /** The next such call hangs until {@link #close}, and takes no notice of interrupts. */
  static Trap hang(TestTable table, Point point) {
    return of(table, point).set("shut").set("hang");
  }

  /** The same for the call after the next. */
  static Trap hangSecond(TestTable table, Point point) {
    of(table, point).set("pass");
    return hang(table, point);
  }

  private static Trap of(TestTable table, Point point) {
    return new Trap(directory(table.cluster()), table.path().getTableName(), point);
  }

  void awaitSprung() {
    Await.until(this::isSprung, TestTable.PATIENCE, () -> stem + " after:\n" + LogLines.tail());
  }

  boolean isSprung() {
    return !Files.exists(file("fail")) && !Files.exists(file("hang"));
  }

  /** Lets the call go on. */
  void open() {
    take("hang");
    take("shut");
  }

  @Override
  public void close() {
    open();
  }

  /** What the lake does at this point. */
  void step() throws IOException {
    if (take("pass")) {
      return;
    }
    if (take("fail")) {
      throw new IOException("Slow down, says the store");
    }
    if (take("hang")) {
      while (Files.exists(file("shut"))) {
        Thread.interrupted();
        LockSupport.parkNanos(Duration.ofMillis(20).toNanos());
      }
    }
  }

  private Trap set(String name) {
    Directories.write(file(name), "");
    return this;
  }

  private boolean take(String name) {
    return file(name).toFile().delete();
  }

  private Path file(String name) {
    return Path.of(stem + "." + name);
  }
}
