package io.flusstiering.iceberg.write;

import java.util.List;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;

/**
 * The delete files of a keyed writer.
 *
 * @param ofNewRows those for the writer's own data files, which an overwrite needs too
 * @param ofOlderRows those for files that the table held already
 * @param replaced deletion vectors and delete files whose content the new ones include
 * @param olderFiles the data files that {@code ofOlderRows} point into
 * @param emptied data files that have lost their last row. They leave the table: readers are spared
 *     them, and the union read of Fluss 0.9.1 would stop at one.
 */
public record Deletes(
    List<DeleteFile> ofNewRows,
    List<DeleteFile> ofOlderRows,
    List<DeleteFile> replaced,
    List<String> olderFiles,
    List<DataFile> emptied) {

  public boolean isEmpty() {
    return ofNewRows.isEmpty() && ofOlderRows.isEmpty() && emptied.isEmpty();
  }
}
