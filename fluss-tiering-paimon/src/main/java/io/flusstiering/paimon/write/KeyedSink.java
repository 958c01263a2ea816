package io.flusstiering.paimon.write;

import io.flusstiering.arrow.RecordBatch;
import io.flusstiering.lake.WriteContext;
import io.flusstiering.write.BatchSink;
import io.flusstiering.write.ChangeBuffer;
import io.flusstiering.write.RollingFiles;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * One bucket of a keyed table: sorted runs at level 0 and, if it keeps one, its changelog.
 *
 * <p>Until a key repeats or is retracted, a run is its own changelog. Its bytes then go to both
 * files, so a backlog of new rows is encoded only once.
 */
final class KeyedSink implements BatchSink<DataFile.Written> {
  private static final int BATCH_ROWS = 4096;

  private final AtomicLong nextSequence;
  private final KeyValueColumns columns;
  private final ChangeBuffer<DataFile.Written> buffer;
  private final @Nullable RollingFiles<DataFile.Written> changelog;
  private boolean copying;

  /**
   * Starts with no file.
   *
   * @param data gives data files, which ask as they start whether to copy to the changelog
   * @param canCopy whether there is a changelog, and its files are encoded like data files
   */
  KeyedSink(
      FileLayout layout,
      WriteContext context,
      AtomicLong nextSequence,
      Function<BooleanSupplier, RollingFiles<DataFile.Written>> data,
      @Nullable RollingFiles<DataFile.Written> changelog,
      boolean canCopy) {
    this.nextSequence = nextSequence;
    this.changelog = changelog;
    copying = canCopy;
    columns = new KeyValueColumns(layout.repeatedKey(), context.allocator());
    Runs runs = new Runs(data.apply(() -> copying));
    buffer = ChangeBuffer.sorted(context.rowType(), layout.key(), context.allocator(), runs);
  }

  @Override
  public void write(RecordBatch batch) throws IOException {
    if (copying && KeyValueColumns.retractions(batch) > 0) {
      stopCopying();
    }
    if (!copying) {
      log(batch);
    }
    buffer.write(batch);
  }

  private void stopCopying() throws IOException {
    copying = false;
    RecordBatch held = buffer.held();
    for (int from = 0; from < held.to(); from += BATCH_ROWS) {
      log(held.rows(from, Math.min(from + BATCH_ROWS, held.to())));
    }
  }

  private void log(RecordBatch batch) throws IOException {
    if (changelog != null) {
      changelog.write(columns.of(batch, nextSequence.getAndAdd(batch.size()), 1));
    }
  }

  @Override
  public long memory() {
    return buffer.memory() + (changelog == null ? 0 : changelog.memory());
  }

  @Override
  public void flush() throws IOException {
    if (changelog != null) {
      changelog.flush();
    }
    buffer.flush();
  }

  @Override
  public List<DataFile.Written> finish() throws IOException {
    // The copies come with the runs, and are older than the rest of the changelog.
    List<DataFile.Written> files = new ArrayList<>(buffer.finish());
    files.addAll(changelog == null ? List.of() : changelog.finish());
    return files;
  }

  @Override
  public void close() throws IOException {
    try (columns;
        changelog) {
      buffer.close();
    }
  }

  /** No key comes twice in a run, so its rows share a sequence number, which takes no space. */
  private final class Runs implements ChangeBuffer.Runs<DataFile.Written> {
    private final RollingFiles<DataFile.Written> files;

    Runs(RollingFiles<DataFile.Written> files) {
      this.files = files;
    }

    @Override
    public void write(RecordBatch batch) throws IOException {
      files.write(columns.of(batch, nextSequence.get(), 0));
    }

    @Override
    public void beforeReplacing() throws IOException {
      if (copying) {
        stopCopying();
      }
    }

    @Override
    public void endRun() throws IOException {
      nextSequence.incrementAndGet();
      columns.release();
      files.roll();
    }

    @Override
    public long memory() {
      return files.memory();
    }

    @Override
    public void flush() throws IOException {
      files.flush();
    }

    @Override
    public List<DataFile.Written> finish() throws IOException {
      return files.finish();
    }

    @Override
    public void close() throws IOException {
      files.close();
    }
  }
}
