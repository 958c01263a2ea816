package io.flusstiering.paimon.write;

import static org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName.BINARY;
import static org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName.FIXED_LEN_BYTE_ARRAY;
import static org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName.INT32;
import static org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName.INT64;
import static org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName.INT96;

import io.flusstiering.paimon.types.PaimonTypes;
import java.util.List;
import org.apache.paimon.format.parquet.ParquetSchemaConverter;
import org.apache.paimon.table.SpecialFields;
import org.apache.paimon.types.ArrayType;
import org.apache.paimon.types.DataType;
import org.apache.paimon.types.DataTypeRoot;
import org.apache.paimon.types.MapType;
import org.apache.paimon.types.RowType;
import org.apache.parquet.schema.GroupType;
import org.apache.parquet.schema.LogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.TimeUnit;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.PrimitiveType;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;
import org.apache.parquet.schema.Type;
import org.apache.parquet.schema.Type.Repetition;
import org.apache.parquet.schema.Types;

/** The Parquet schema that Paimon gives a file. Its own converter returns relocated classes. */
public final class ParquetSchema {
  private ParquetSchema() {}

  public static MessageType of(RowType type) {
    return new MessageType(ParquetSchemaConverter.PAIMON_SCHEMA, fields(type));
  }

  private static List<Type> fields(RowType row) {
    return row.getFields().stream()
        .map(field -> type(field.name(), field.type(), field.id(), 1).withId(field.id()))
        .toList();
  }

  /** The ids of elements, keys and values derive from their field's id and their depth in it. */
  private static Type type(String name, DataType type, int id, int depth) {
    Repetition repetition = type.isNullable() ? Repetition.OPTIONAL : Repetition.REQUIRED;
    if (type instanceof RowType row) {
      return new GroupType(repetition, name, fields(row));
    }
    if (type instanceof ArrayType array) {
      Type element =
          type("element", array.getElementType(), id, depth + 1)
              .withId(SpecialFields.getArrayElementFieldId(id, depth));
      return Types.list(repetition).element(element).named(name);
    }
    if (type instanceof MapType map) {
      Type key =
          type("key", map.getKeyType().copy(false), id, depth + 1)
              .withId(SpecialFields.getMapKeyFieldId(id, depth));
      Type value =
          type("value", map.getValueType(), id, depth + 1)
              .withId(SpecialFields.getMapValueFieldId(id, depth));
      return Types.map(repetition).key(key).value(value).named(name);
    }
    return primitive(type, repetition).named(name);
  }

  private static Types.PrimitiveBuilder<PrimitiveType> primitive(DataType type, Repetition r) {
    return switch (type.getTypeRoot()) {
      case BOOLEAN -> Types.primitive(PrimitiveTypeName.BOOLEAN, r);
      case TINYINT -> Types.primitive(INT32, r).as(LogicalTypeAnnotation.intType(8, true));
      case SMALLINT -> Types.primitive(INT32, r).as(LogicalTypeAnnotation.intType(16, true));
      case INTEGER -> Types.primitive(INT32, r);
      case BIGINT -> Types.primitive(INT64, r);
      case FLOAT -> Types.primitive(PrimitiveTypeName.FLOAT, r);
      case DOUBLE -> Types.primitive(PrimitiveTypeName.DOUBLE, r);
      case CHAR, VARCHAR -> Types.primitive(BINARY, r).as(LogicalTypeAnnotation.stringType());
      case BINARY, VARBINARY -> Types.primitive(BINARY, r);
      case DATE -> Types.primitive(INT32, r).as(LogicalTypeAnnotation.dateType());
      case TIME_WITHOUT_TIME_ZONE ->
          Types.primitive(INT32, r).as(LogicalTypeAnnotation.timeType(true, TimeUnit.MILLIS));
      case TIMESTAMP_WITHOUT_TIME_ZONE, TIMESTAMP_WITH_LOCAL_TIME_ZONE -> timestamp(type, r);
      case DECIMAL -> decimal(PaimonTypes.precision(type), PaimonTypes.scale(type), r);
      default -> throw new IllegalArgumentException("Fluss has no type for " + type);
    };
  }

  private static Types.PrimitiveBuilder<PrimitiveType> timestamp(DataType type, Repetition r) {
    int precision = PaimonTypes.precision(type);
    if (precision > 6) {
      return Types.primitive(INT96, r);
    }
    return Types.primitive(INT64, r)
        .as(
            LogicalTypeAnnotation.timestampType(
                type.is(DataTypeRoot.TIMESTAMP_WITH_LOCAL_TIME_ZONE),
                precision <= 3 ? TimeUnit.MILLIS : TimeUnit.MICROS));
  }

  private static Types.PrimitiveBuilder<PrimitiveType> decimal(
      int precision, int scale, Repetition r) {
    Types.PrimitiveBuilder<PrimitiveType> physical =
        precision <= 18
            ? Types.primitive(precision <= 9 ? INT32 : INT64, r)
            : Types.primitive(FIXED_LEN_BYTE_ARRAY, r)
                .length(ParquetSchemaConverter.computeMinBytesForDecimalPrecision(precision));
    return physical.as(LogicalTypeAnnotation.decimalType(scale, precision));
  }
}
