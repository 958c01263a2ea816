package io.flusstiering.write;

import io.flusstiering.arrow.RecordBatch;
import java.io.Closeable;
import java.io.IOException;
import java.util.List;

/**
 * A stage of a writer: one file, a run of files, a sort buffer or a fan-out. Stages nest.
 *
 * @param <F> how the lake describes a finished file
 */
public interface BatchSink<F> extends Closeable {

  /** Takes rows that are borrowed for the call only. */
  void write(RecordBatch batch) throws IOException;

  /** The memory held now, on and off the heap. It is asked for after every batch. */
  long memory();

  /** Gives memory back by writing out what is buffered. More rows may follow. */
  void flush() throws IOException;

  /** Completes all files and hands them over. Only {@link #close} may follow. */
  List<F> finish() throws IOException;

  /**
   * Frees memory and closes streams, also after a failure. Deleting files is left to the {@link
   * SinkWriter}.
   */
  @Override
  void close() throws IOException;
}
