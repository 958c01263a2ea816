package io.flusstiering.write;

import io.flusstiering.arrow.RecordBatch;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Writes one file after another, each of about a target size. */
public final class RollingFiles<F> implements BatchSink<F> {

  /** One open file. */
  public interface File<F> extends BatchSink<F> {
    /** About how many bytes the file would have if it were finished now. */
    long length();
  }

  /** Starts the next file. */
  @FunctionalInterface
  public interface Opener<F> {
    File<F> open() throws IOException;
  }

  private final Opener<F> opener;
  private final long targetLength;
  private final List<F> finished = new ArrayList<>();
  private @Nullable File<F> current;

  public RollingFiles(Opener<F> opener, long targetLength) {
    this.opener = opener;
    this.targetLength = targetLength;
  }

  @Override
  public void write(RecordBatch batch) throws IOException {
    if (batch.size() == 0) {
      return;
    }
    if (current == null) {
      current = opener.open();
    }
    current.write(batch);
    if (current.length() >= targetLength) {
      roll();
    }
  }

  /** Ends the open file, if there is one. */
  public void roll() throws IOException {
    if (current != null) {
      finished.addAll(current.finish());
      close();
    }
  }

  @Override
  public long memory() {
    return current == null ? 0 : current.memory();
  }

  @Override
  public void flush() throws IOException {
    if (current != null) {
      current.flush();
    }
  }

  @Override
  public List<F> finish() throws IOException {
    roll();
    return finished;
  }

  @Override
  public void close() throws IOException {
    File<F> open = current;
    current = null;
    if (open != null) {
      open.close();
    }
  }
}
