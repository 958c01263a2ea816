package io.flusstiering.paimon.write;

import io.flusstiering.arrow.ArrowTypes;
import io.flusstiering.paimon.types.PaimonTypes;
import java.util.Set;
import org.apache.fluss.types.DataType;
import org.apache.fluss.types.DataTypeFamily;
import org.apache.fluss.types.RowType;
import org.apache.paimon.CoreOptions;
import org.apache.paimon.table.FileStoreTable;

/** Who writes a table's files, as its options decide. */
public enum WritePath {
  /** Our Parquet encoder. */
  ENCODER,
  /** Paimon's writer, a batch at a time, for a file format that was added as a plugin. */
  BUNDLES,
  /** Paimon's writer, a row at a time. */
  ROWS;

  /** The formats that come with Paimon. None takes bundles. */
  private static final Set<String> ROW_FORMATS = Set.of("parquet", "orc", "avro", "csv", "json");

  public static WritePath of(FileStoreTable table) {
    CoreOptions options = table.coreOptions();
    boolean keyed = !table.primaryKeys().isEmpty();
    if (needsRows(table, options) || (keyed && !lastChangeWins(options))) {
      return ROWS;
    }
    if (!ROW_FORMATS.contains(options.fileFormatString())) {
      return keyed ? ROWS : BUNDLES;
    }
    return ParquetSettings.areSupported(options, keyed) ? ENCODER : ROWS;
  }

  /** Whether keys that differ in the source can be one in the table, which only Paimon merges. */
  public static boolean roundsKeys(FileStoreTable table, RowType given) {
    for (String key : table.schema().trimmedPrimaryKeys()) {
      DataType type = given.getTypeAt(table.rowType().getFieldIndex(key));
      if (type.is(DataTypeFamily.TIMESTAMP)
          && 1_000_000_000 / ArrowTypes.unitsPerSecond(type)
              < PaimonTypes.nanosPerUnit(table.rowType().getField(key).type())) {
        return true;
      }
    }
    return false;
  }

  private static boolean needsRows(FileStoreTable table, CoreOptions options) {
    return !options.indexColumnsOptions().isEmpty()
        || options.dataEvolutionEnabled()
        || options.toConfiguration().contains(CoreOptions.TARGET_FILE_ROW_NUM)
        || options.toMap().keySet().stream().anyMatch(key -> key.endsWith(".storage-layout"))
        || table.rowType().getFields().stream().anyMatch(field -> field.defaultValue() != null);
  }

  private static boolean lastChangeWins(CoreOptions options) {
    return options.mergeEngine() == CoreOptions.MergeEngine.DEDUPLICATE
        && options.sequenceField().isEmpty()
        && options.rowkindField().isEmpty()
        && !options.ignoreDelete()
        && !options.ignoreUpdateBefore()
        && !options.snapshotSequenceOrdering()
        && !options.primaryKeyNullable()
        && !options.pkClusteringOverride();
  }
}
