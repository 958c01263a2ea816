package io.flusstiering.paimon.write;

import java.util.ArrayList;
import java.util.List;
import org.apache.fluss.types.DataField;
import org.apache.fluss.types.DataTypes;
import org.apache.paimon.KeyValue;
import org.apache.paimon.schema.TableSchema;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.table.PrimaryKeyTableUtils;
import org.apache.paimon.types.RowType;
import org.apache.parquet.schema.MessageType;

/** The columns of a table's data files. A keyed table's have some in front of the table's own. */
final class FileLayout {
  private final TableSchema schema;
  private final int[] key;
  private final int[] repeatedKey;
  private final RowType keyType;
  private final RowType fileType;
  private final MessageType parquetSchema;

  FileLayout(FileStoreTable table) {
    schema = table.schema();
    key = schema.projection(schema.trimmedPrimaryKeys());
    keyType = new RowType(PrimaryKeyTableUtils.addKeyNamePrefix(schema.trimmedPrimaryKeysFields()));
    boolean thin = table.coreOptions().dataFileThinMode();
    repeatedKey = thin ? new int[0] : key;
    RowType values = schema.logicalRowType();
    fileType = isKeyed() ? KeyValue.schema(thin ? RowType.of() : keyType, values) : values;
    parquetSchema = ParquetSchema.of(fileType);
  }

  TableSchema schema() {
    return schema;
  }

  boolean isKeyed() {
    return key.length > 0;
  }

  /** The table's columns that files are sorted by: the primary key less partition columns. */
  int[] key() {
    return key;
  }

  /** The table's columns that a file starts with. */
  int[] repeatedKey() {
    return repeatedKey;
  }

  /** Where the table's own columns start in a file. */
  int firstValue() {
    return isKeyed() ? repeatedKey.length + 2 : 0;
  }

  RowType keyType() {
    return keyType;
  }

  RowType fileType() {
    return fileType;
  }

  MessageType parquetSchema() {
    return parquetSchema;
  }

  /** The file's columns, in the types that a writer's values come in. */
  org.apache.fluss.types.RowType givenAs(org.apache.fluss.types.RowType values) {
    List<org.apache.fluss.types.DataType> types = new ArrayList<>();
    for (int column : repeatedKey) {
      types.add(values.getTypeAt(column));
    }
    if (isKeyed()) {
      types.add(DataTypes.BIGINT().copy(false));
      types.add(DataTypes.TINYINT().copy(false));
    }
    types.addAll(values.getChildren());
    List<DataField> fields = new ArrayList<>();
    for (int i = 0; i < types.size(); i++) {
      fields.add(new DataField(fileType.getFields().get(i).name(), types.get(i)));
    }
    return new org.apache.fluss.types.RowType(fields);
  }
}
