package io.flusstiering.iceberg.types;

import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.fluss.types.ArrayType;
import org.apache.fluss.types.DataField;
import org.apache.fluss.types.DataType;
import org.apache.fluss.types.DataTypeChecks;
import org.apache.fluss.types.DataTypes;
import org.apache.fluss.types.MapType;
import org.apache.fluss.types.RowType;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;

/** Maps types between Fluss and Iceberg, the way Fluss does when it creates a lake table. */
public final class IcebergTypes {
  private int lastId;

  private IcebergTypes() {}

  public static Schema schema(RowType columns, List<String> primaryKey) {
    List<Types.NestedField> fields =
        new IcebergTypes()
            .fields(columns).stream()
                .map(field -> primaryKey.contains(field.name()) ? field.asRequired() : field)
                .toList();
    Set<Integer> keyIds =
        fields.stream()
            .filter(field -> primaryKey.contains(field.name()))
            .map(Types.NestedField::fieldId)
            .collect(Collectors.toSet());
    if (keyIds.size() != primaryKey.size()) {
      throw new IllegalArgumentException(
          "the key " + primaryKey + " must name columns of " + columns.getFieldNames() + ".");
    }
    return new Schema(fields, keyIds);
  }

  /** The ids within the type are placeholders, which a table replaces. */
  public static Type toIceberg(DataType type) {
    return new IcebergTypes().convert(type);
  }

  private List<Types.NestedField> fields(RowType row) {
    List<Types.NestedField> fields = new ArrayList<>();
    for (DataField field : row.getFields()) {
      fields.add(
          Types.NestedField.builder()
              .withId(++lastId)
              .withName(field.getName())
              .isOptional(field.getType().isNullable())
              .ofType(convert(field.getType()))
              .withDoc(field.getDescription().orElse(null))
              .build());
    }
    return fields;
  }

  private Type convert(DataType type) {
    return switch (type.getTypeRoot()) {
      case BOOLEAN -> Types.BooleanType.get();
      case TINYINT, SMALLINT, INTEGER -> Types.IntegerType.get();
      case BIGINT -> Types.LongType.get();
      case FLOAT -> Types.FloatType.get();
      case DOUBLE -> Types.DoubleType.get();
      case CHAR, STRING -> Types.StringType.get();
      case BINARY, BYTES -> Types.BinaryType.get();
      case DECIMAL ->
          Types.DecimalType.of(DataTypeChecks.getPrecision(type), DataTypeChecks.getScale(type));
      case DATE -> Types.DateType.get();
      case TIME_WITHOUT_TIME_ZONE -> Types.TimeType.get();
      case TIMESTAMP_WITHOUT_TIME_ZONE -> Types.TimestampType.withoutZone();
      case TIMESTAMP_WITH_LOCAL_TIME_ZONE -> Types.TimestampType.withZone();
      case ARRAY -> {
        DataType element = ((ArrayType) type).getElementType();
        yield element.isNullable()
            ? Types.ListType.ofOptional(++lastId, convert(element))
            : Types.ListType.ofRequired(++lastId, convert(element));
      }
      case MAP -> {
        int keyId = ++lastId;
        Type key = convert(((MapType) type).getKeyType());
        DataType value = ((MapType) type).getValueType();
        yield value.isNullable()
            ? Types.MapType.ofOptional(keyId, ++lastId, key, convert(value))
            : Types.MapType.ofRequired(keyId, ++lastId, key, convert(value));
      }
      case ROW -> Types.StructType.of(fields((RowType) type));
    };
  }

  /** Throws {@link IllegalArgumentException} if a field has no Fluss type. */
  public static RowType toFluss(Types.StructType struct) {
    return new RowType(
        struct.fields().stream()
            .map(field -> new DataField(field.name(), toFluss(field)))
            .toList());
  }

  private static DataType toFluss(Types.NestedField field) {
    Type type = field.type();
    DataType converted =
        switch (type.typeId()) {
          case BOOLEAN -> DataTypes.BOOLEAN();
          case INTEGER -> DataTypes.INT();
          case LONG -> DataTypes.BIGINT();
          case FLOAT -> DataTypes.FLOAT();
          case DOUBLE -> DataTypes.DOUBLE();
          case STRING -> DataTypes.STRING();
          case BINARY -> DataTypes.BYTES();
          case FIXED -> DataTypes.BINARY(((Types.FixedType) type).length());
          case DECIMAL ->
              DataTypes.DECIMAL(
                  ((Types.DecimalType) type).precision(), ((Types.DecimalType) type).scale());
          case DATE -> DataTypes.DATE();
          case TIME -> DataTypes.TIME(6);
          case TIMESTAMP -> timestamp(6, ((Types.TimestampType) type).shouldAdjustToUTC());
          case TIMESTAMP_NANO -> timestamp(9, ((Types.TimestampNanoType) type).shouldAdjustToUTC());
          case LIST -> DataTypes.ARRAY(child(type, 0));
          case MAP -> DataTypes.MAP(child(type, 0), child(type, 1));
          case STRUCT -> toFluss(type.asStructType());
          default ->
              throw new IllegalArgumentException(
                  "'" + field.name() + "' is of type " + type + ", which Fluss does not have");
        };
    return converted.copy(field.isOptional());
  }

  private static DataType child(Type nested, int position) {
    return toFluss(nested.asNestedType().fields().get(position));
  }

  private static DataType timestamp(int precision, boolean zoned) {
    return zoned ? DataTypes.TIMESTAMP_LTZ(precision) : DataTypes.TIMESTAMP(precision);
  }
}
