package io.flusstiering.fluss;

import io.flusstiering.arrow.RecordBatch;
import java.io.IOException;
import org.apache.fluss.record.ChangeType;
import org.apache.fluss.row.InternalRow;
import org.apache.fluss.types.RowType;

/** Takes a bucket's changes in order, each borrowed for the call only. */
public interface ChangeHandler {

  /** The changes that follow were written under this schema. */
  void schema(RowType columns);

  /**
   * Changes from an Arrow log.
   *
   * @param baseOffset the log offset of the columns' first row, which the batch may leave out
   */
  void batch(RecordBatch batch, long baseOffset, long timestamp) throws IOException;

  /** A change from a log of rows, or from a kv snapshot, where offset and timestamp are -1. */
  void row(ChangeType change, InternalRow row, long offset, long timestamp) throws IOException;

  /** Work goes on, though it has brought no change. */
  void alive();
}
