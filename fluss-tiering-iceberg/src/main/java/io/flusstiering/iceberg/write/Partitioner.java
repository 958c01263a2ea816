package io.flusstiering.iceberg.write;

import io.flusstiering.arrow.RecordBatch;
import io.flusstiering.arrow.ValueReader;
import io.flusstiering.iceberg.table.Partition;
import io.flusstiering.iceberg.types.IcebergValues;
import io.flusstiering.lake.Bucketing;
import io.flusstiering.lake.WriteContext;
import io.flusstiering.write.FanOut;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.Function;
import org.apache.arrow.vector.FieldVector;
import org.apache.fluss.types.DataType;
import org.apache.fluss.types.DataTypeChecks;
import org.apache.fluss.types.RowType;
import org.apache.iceberg.PartitionField;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.transforms.Transform;
import org.apache.iceberg.transforms.Transforms;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.types.Types;
import org.jspecify.annotations.Nullable;

/** Finds the partition of each row of one writer. Fields that cannot vary are computed once. */
final class Partitioner implements FanOut.Router<Partition> {
  private static final String BUCKET_COLUMN = "__bucket";

  private interface Field {
    @Nullable Object read(List<FieldVector> columns, int row);
  }

  private final Schema schema;
  private final WriteContext context;
  private final Map<Integer, Field> varying = new HashMap<>();
  private Partition last;

  Partitioner(TableMetadata metadata, WriteContext context, RecordBatch first) {
    this.context = context;
    schema = metadata.schema();
    PartitionSpec spec = metadata.spec();
    Map<Integer, @Nullable Object> fixed = fixedValues(spec, context.constantColumns(), first);
    List<@Nullable Object> values = new ArrayList<>();
    for (int i = 0; i < spec.fields().size(); i++) {
      values.add(fixed.get(i));
      if (!fixed.containsKey(i) && !spec.fields().get(i).transform().isVoid()) {
        varying.put(i, field(spec.fields().get(i)));
      }
    }
    last = new Partition(spec.specId(), values);
  }

  /** Whether all rows are in one partition. */
  boolean isConstant() {
    return varying.isEmpty();
  }

  @Override
  public Partition route(RecordBatch batch, int row) {
    if (isConstant()) {
      return last;
    }
    for (Map.Entry<Integer, Field> field : varying.entrySet()) {
      Object value = field.getValue().read(batch.columns(), row);
      if (!Objects.equals(value, last.values().get(field.getKey()))) {
        last = new Partition(last.specId(), new ArrayList<>(last.values()));
        last.values().set(field.getKey(), value);
      }
    }
    return last;
  }

  /** The fields of a spec, by position, that follow from these columns or the Fluss bucket. */
  Map<Integer, @Nullable Object> fixedValues(
      PartitionSpec spec, List<String> constantColumns, RecordBatch first) {
    Map<Integer, @Nullable Object> fixed = new TreeMap<>();
    for (int i = 0; i < spec.fields().size(); i++) {
      PartitionField field = spec.fields().get(i);
      Types.NestedField source = schema.asStruct().field(field.sourceId());
      if (source != null
          && field.transform().canTransform(source.type())
          && !field.transform().isVoid()) {
        Object value = field(field).read(first.columns(), first.from());
        if (constantColumns.contains(source.name())
            || (isFlussBucket(field, source) && Objects.equals(value, context.bucket()))) {
          fixed.put(i, value);
        }
      }
    }
    return fixed;
  }

  private boolean isFlussBucket(PartitionField field, Types.NestedField source) {
    if (field.transform().isIdentity()) {
      return source.name().equals(BUCKET_COLUMN);
    }
    Bucketing bucketing = context.bucketing();
    DataType given = context.rowType().getTypeAt(context.rowType().getFieldIndex(source.name()));
    // A decimal's hash changes with its scale. Other values keep theirs in a wider column.
    boolean rescaled =
        source.type() instanceof Types.DecimalType decimal
            && decimal.scale() != DataTypeChecks.getScale(given);
    return !rescaled
        && bucketing.hashedLike().equalsIgnoreCase("iceberg")
        && bucketing.keys().equals(List.of(source.name()))
        && field.transform().equals(Transforms.bucket(bucketing.count()));
  }

  @SuppressWarnings("unchecked") // A transform takes the values of the type that it is bound to.
  private Field field(PartitionField field) {
    Function<@Nullable Object, ?> transform =
        ((Transform<Object, ?>) field.transform()).bind(schema.findType(field.sourceId()));
    Field source = source(context.rowType(), schema.asStruct(), field.sourceId());
    return (columns, row) -> transform.apply(source.read(columns, row));
  }

  private static Field source(RowType given, Types.StructType struct, int id) {
    for (int i = 0; i < struct.fields().size(); i++) {
      int at = i;
      Types.NestedField field = struct.fields().get(i);
      if (field.fieldId() == id) {
        ValueReader reader = IcebergValues.INTERNAL.reader(given.getTypeAt(i), field.type());
        return (columns, row) -> reader.read(columns.get(at), row);
      }
      if (field.type() instanceof Types.StructType inner
          && TypeUtil.indexById(inner).containsKey(id)) {
        Field nested = source((RowType) given.getTypeAt(i), inner, id);
        return (columns, row) ->
            columns.get(at).isNull(row)
                ? null
                : nested.read(columns.get(at).getChildrenFromFields(), row);
      }
    }
    throw new IllegalArgumentException("The partition source " + id + " is no column");
  }
}
