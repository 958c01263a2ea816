package io.flusstiering.lake;

import io.flusstiering.arrow.RecordBatch;
import java.io.IOException;
import org.apache.flink.annotation.PublicEvolving;

/** A writer that takes columns. */
@PublicEvolving
public interface RecordBatchWriter extends LakeWriter {

  /**
   * Has the same effect as writing the rows one by one, also in between such writes. The batch is
   * borrowed for the call only.
   */
  void write(RecordBatch batch) throws IOException;
}
