package io.flusstiering.iceberg.write;

import io.flusstiering.arrow.RecordBatch;
import io.flusstiering.iceberg.types.RecordColumns;
import io.flusstiering.lake.WriteContext;
import java.util.ArrayList;
import java.util.List;
import org.apache.arrow.vector.FieldVector;
import org.apache.iceberg.Schema;
import org.apache.iceberg.data.GenericDataUtil;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.types.Types;

/** Fills the columns that a source lacks with their write defaults. */
final class WriteDefaults implements AutoCloseable {
  private final List<Integer> columnIndexes = new ArrayList<>();
  private final GenericRecord values;
  private final RecordColumns vectors;
  private int rowCount;
  private List<FieldVector> sourceColumns = List.of();
  private List<FieldVector> filledColumns = List.of();

  WriteDefaults(Schema schema, WriteContext context) {
    List<Types.NestedField> columns =
        context.absentColumns().stream()
            .map(name -> schema.asStruct().field(name))
            .filter(column -> column.writeDefault() != null)
            .toList();
    values = GenericRecord.create(Types.StructType.of(columns));
    for (Types.NestedField column : columns) {
      values.setField(
          column.name(), GenericDataUtil.internalToGeneric(column.type(), column.writeDefault()));
      columnIndexes.add(context.rowType().getFieldIndex(column.name()));
    }
    vectors = new RecordColumns(values.struct(), context.allocator());
  }

  @SuppressWarnings(
      "ReferenceEquality") // Later stages bind to one list for as long as a source reuses its own.
  RecordBatch fill(RecordBatch batch) {
    if (columnIndexes.isEmpty()) {
      return batch;
    }
    if (batch.columns() != sourceColumns || batch.to() > rowCount) {
      for (; rowCount < batch.to(); rowCount++) {
        vectors.add(values);
      }
      sourceColumns = batch.columns();
      filledColumns = new ArrayList<>(sourceColumns);
      List<FieldVector> defaults = vectors.batch().columns();
      for (int i = 0; i < defaults.size(); i++) {
        filledColumns.set(columnIndexes.get(i), defaults.get(i));
      }
    }
    return new RecordBatch(filledColumns, batch.changes(), batch.from(), batch.to());
  }

  @Override
  public void close() {
    vectors.close();
  }
}
