package io.flusstiering.iceberg;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Map;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.io.LocationProvider;

/** A table's location provider, which lets a test act at the moment that a file is begun. */
public final class Interloper implements LocationProvider {
  private static final long serialVersionUID = 1L;
  private static final AtomicReference<Action> NEXT = new AtomicReference<>();

  interface Action {
    void run() throws IOException;
  }

  private final String directory;

  public Interloper(String location, Map<String, String> properties) {
    directory = location + "/data/";
  }

  static void atNextFile(Action action) {
    NEXT.set(action);
  }

  /** Whether the action has run. It is dropped if not. */
  static boolean hasActed() {
    return NEXT.getAndSet(null) == null;
  }

  @Override
  public String newDataLocation(String name) {
    Action action = NEXT.getAndSet(null);
    try {
      if (action != null) {
        action.run();
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return directory + name;
  }

  @Override
  public String newDataLocation(PartitionSpec spec, StructLike partition, String name) {
    return newDataLocation(name);
  }
}
