package io.flusstiering.parquet;

import io.flusstiering.arrow.ArrowTypes;
import io.flusstiering.arrow.RecordBatch;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.fluss.types.RowType;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.schema.GroupType;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.Type;
import org.apache.parquet.schema.Type.Repetition;

/** Matches Arrow fields to a Parquet schema, and splits rows among its leaf columns. */
final class Shredder {
  private final MessageType schema;
  private final ParquetOptions options;
  private final Workspace workspace;
  private final List<ColumnEncoder> columns = new ArrayList<>();
  private final List<FieldNode> nodes;

  Shredder(RowType rowType, MessageType schema, ParquetOptions options, Workspace workspace) {
    this.schema = schema;
    this.options = options;
    this.workspace = workspace;
    nodes = nodes(ArrowTypes.fields(rowType), schema, List.of());
  }

  /** The leaf columns in the schema's order. */
  List<ColumnEncoder> columns() {
    return columns;
  }

  /** Checks a batch's layout, and makes it the one that {@link #write} reads. */
  void bind(RecordBatch batch) {
    FieldNode.bindAll(nodes, batch.columns(), "The batch");
    for (FieldVector column : batch.columns()) {
      if (batch.from() < 0 || batch.to() > column.getValueCount()) {
        throw new IllegalArgumentException(
            "The batch spans rows %d to %d, but its column '%s' has %d."
                .formatted(batch.from(), batch.to(), column.getName(), column.getValueCount()));
      }
    }
  }

  void write(int from, int count) throws IOException {
    Slots rows = Slots.ofRows(from, count);
    for (FieldNode node : nodes) {
      node.write(rows);
    }
  }

  private List<FieldNode> nodes(List<Field> fields, GroupType group, List<String> path) {
    if (fields.size() != group.getFieldCount()) {
      throw new IllegalArgumentException(
          "The Parquet group '%s' has %d fields, but its source has %d."
              .formatted(group.getName(), group.getFieldCount(), fields.size()));
    }
    List<FieldNode> children = new ArrayList<>();
    for (int i = 0; i < fields.size(); i++) {
      children.add(node(fields.get(i), group.getType(i), child(path, group.getType(i))));
    }
    return children;
  }

  private FieldNode node(Field field, Type type, List<String> path) {
    String name = String.join(".", path);
    String[] steps = path.toArray(String[]::new);
    ArrowType source = field.getType();
    if (type.isRepetition(Repetition.REPEATED) || type.isPrimitive() == source.isComplex()) {
      throw Conversions.mismatch(name, source, type);
    }
    FieldNode.Shape shape =
        new FieldNode.Shape(
            name,
            source,
            type.isRepetition(Repetition.REQUIRED),
            schema.getMaxDefinitionLevel(steps),
            schema.getMaxRepetitionLevel(steps));
    if (type.isPrimitive()) {
      ColumnEncoder column =
          new ColumnEncoder(
              new ColumnDescriptor(
                  steps, type.asPrimitiveType(), shape.repetition(), shape.definition()),
              Conversions.of(name, source, type.asPrimitiveType(), workspace),
              options,
              workspace);
      columns.add(column);
      return new FieldNode.Leaf(shape, column);
    }
    GroupType group = type.asGroupType();
    if (source instanceof ArrowType.Struct) {
      return new FieldNode.Struct(shape, nodes(field.getChildren(), group, path));
    }
    Type entry = group.getFieldCount() == 1 ? group.getType(0) : null;
    if (entry == null || entry.isPrimitive() || !entry.isRepetition(Repetition.REPEATED)) {
      throw Conversions.mismatch(name, source, type);
    }
    Field holder = source instanceof ArrowType.Map ? field.getChildren().get(0) : field;
    return new FieldNode.Repeated(
        shape, nodes(holder.getChildren(), entry.asGroupType(), child(path, entry)));
  }

  private static List<String> child(List<String> path, Type type) {
    List<String> longer = new ArrayList<>(path);
    longer.add(type.getName());
    return longer;
  }
}
