package io.flusstiering.iceberg.write;

import io.flusstiering.arrow.RecordBatch;
import io.flusstiering.lake.LakeException;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.vector.VarCharVector;
import org.apache.arrow.vector.util.Text;

/**
 * Rejects string keys that are not UTF-8. Iceberg's readers replace each invalid byte by U+FFFD, so
 * distinct keys would become equal.
 */
final class Utf8Keys {
  private Utf8Keys() {}

  static void check(RecordBatch batch, int[] keyColumns) {
    for (int column : keyColumns) {
      if (batch.columns().get(column) instanceof VarCharVector strings) {
        for (int row = batch.from(); row < batch.to(); row++) {
          if (!isAscii(strings, row) && !Text.validateUTF8NoThrow(strings.get(row))) {
            throw new LakeException(
                "The key column '%s' has a value that is not valid UTF-8, as Iceberg requires of strings. Use a BYTES column for such keys, or a Paimon table."
                    .formatted(strings.getName()));
          }
        }
      }
    }
  }

  private static boolean isAscii(VarCharVector strings, int row) {
    ArrowBuf data = strings.getDataBuffer();
    int end = strings.getEndOffset(row);
    for (int index = strings.getStartOffset(row); index < end; index++) {
      if (data.getByte(index) < 0) {
        return false;
      }
    }
    return true;
  }
}
