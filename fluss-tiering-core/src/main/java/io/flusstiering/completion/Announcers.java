package io.flusstiering.completion;

import io.flusstiering.lake.LakeSnapshot;
import io.flusstiering.lake.LakeTable;
import io.flusstiering.options.CompletionSettings;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Function;
import org.apache.flink.util.concurrent.ExecutorThreadFactory;
import org.jspecify.annotations.Nullable;

/** Keeps each table's {@link Announcer} from one commit to the next. */
public final class Announcers implements AutoCloseable {
  private final Function<Throwable, String> reasons;
  private final Map<List<String>, Announcer> byTableAndUser = new ConcurrentHashMap<>();
  private final ExecutorService threads =
      Executors.newCachedThreadPool(new ExecutorThreadFactory("fluss-tiering-marks", null));

  /** Failures are reported in the words of the given function, which must leave out secrets. */
  public Announcers(Function<Throwable, String> reasons) {
    this.reasons = reasons;
  }

  /** Begins the step that follows the user's last snapshot of the table. */
  public CompletionStep step(
      String table,
      String user,
      @Nullable LakeSnapshot last,
      LakeTable lake,
      CompletionSettings settings,
      Progress progress) {
    Announcer announcer =
        byTableAndUser.computeIfAbsent(
            List.of(table, user),
            unused -> new Announcer(table, new Marker(threads, reasons), reasons));
    return new CompletionStep(progress, lake, last, settings, announcer);
  }

  /** Stops the actions that are under way. Their marks stay pending in the lake. */
  @Override
  public void close() {
    threads.shutdownNow();
  }
}
