package io.flusstiering.parquet;

import static org.apache.parquet.schema.LogicalTypeAnnotation.dateType;
import static org.apache.parquet.schema.LogicalTypeAnnotation.decimalType;
import static org.apache.parquet.schema.LogicalTypeAnnotation.listType;
import static org.apache.parquet.schema.LogicalTypeAnnotation.mapType;
import static org.apache.parquet.schema.LogicalTypeAnnotation.stringType;
import static org.apache.parquet.schema.LogicalTypeAnnotation.timeType;
import static org.apache.parquet.schema.LogicalTypeAnnotation.timestampType;
import static org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName.BINARY;
import static org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName.BOOLEAN;
import static org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName.DOUBLE;
import static org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName.FIXED_LEN_BYTE_ARRAY;
import static org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName.FLOAT;
import static org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName.INT32;
import static org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName.INT64;
import static org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName.INT96;

import java.util.List;
import java.util.Random;
import org.apache.fluss.types.DataType;
import org.apache.fluss.types.DataTypeChecks;
import org.apache.fluss.types.DataTypeRoot;
import org.apache.fluss.types.RowType;
import org.apache.parquet.schema.LogicalTypeAnnotation.TimeUnit;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.PrimitiveType;
import org.apache.parquet.schema.Type;
import org.apache.parquet.schema.Type.Repetition;
import org.apache.parquet.schema.Types;

/** Picks one of the Parquet schemas that hold a row type without loss. */
final class RandomSchema {
  private final Random random;
  private int nextId = 1;

  private RandomSchema(Random random) {
    this.random = random;
  }

  static MessageType of(RowType type, Random random) {
    return new MessageType("table", new RandomSchema(random).fields(type));
  }

  private Type[] fields(RowType type) {
    return type.getFields().stream().map(f -> field(f.getName(), f.getType())).toArray(Type[]::new);
  }

  private Type field(String name, DataType type) {
    boolean optional = type.isNullable() || random.nextInt(4) == 0;
    return field(name, type, optional ? Repetition.OPTIONAL : Repetition.REQUIRED);
  }

  private Type field(String name, DataType type, Repetition repetition) {
    List<DataType> children = type.getChildren();
    int id = nextId++;
    var group = Types.buildGroup(repetition).id(id);
    return switch (type.getTypeRoot()) {
      case ROW -> group.addFields(fields((RowType) type)).named(name);
      case ARRAY ->
          group
              .as(listType())
              .addField(
                  Types.repeatedGroup().addField(field("element", children.get(0))).named("list"))
              .named(name);
      case MAP ->
          group
              .as(mapType())
              .addField(
                  Types.repeatedGroup()
                      .addField(field("key", children.get(0), Repetition.REQUIRED))
                      .addField(field("value", children.get(1)))
                      .named("key_value"))
              .named(name);
      default -> primitive(type, repetition).id(id).named(name);
    };
  }

  private Types.PrimitiveBuilder<PrimitiveType> primitive(DataType type, Repetition repetition) {
    boolean wider = random.nextBoolean();
    return switch (type.getTypeRoot()) {
      case BOOLEAN -> Types.primitive(BOOLEAN, repetition);
      case TINYINT, SMALLINT, INTEGER -> Types.primitive(wider ? INT64 : INT32, repetition);
      case BIGINT -> Types.primitive(INT64, repetition);
      case FLOAT -> Types.primitive(wider ? DOUBLE : FLOAT, repetition);
      case DOUBLE -> Types.primitive(DOUBLE, repetition);
      case CHAR, STRING -> Types.primitive(BINARY, repetition).as(stringType());
      case BYTES -> Types.primitive(BINARY, repetition);
      case BINARY ->
          wider
              ? Types.primitive(BINARY, repetition)
              : Types.primitive(FIXED_LEN_BYTE_ARRAY, repetition)
                  .length(DataTypeChecks.getLength(type));
      case DECIMAL -> decimal(type, repetition);
      case DATE -> Types.primitive(INT32, repetition).as(dateType());
      case TIME_WITHOUT_TIME_ZONE ->
          Types.primitive(wider ? INT64 : INT32, repetition)
              .as(timeType(false, wider ? TimeUnit.MICROS : TimeUnit.MILLIS));
      default -> timestamp(type, repetition);
    };
  }

  private Types.PrimitiveBuilder<PrimitiveType> decimal(DataType type, Repetition repetition) {
    int digits = Math.min(38, DataTypeChecks.getPrecision(type) + random.nextInt(3));
    int fewestBytes = (int) Math.ceil((digits * Math.log(10) / Math.log(2) + 1) / 8);
    var builder =
        digits <= 18 && random.nextInt(3) > 0
            ? Types.primitive(digits <= 9 ? INT32 : INT64, repetition)
            : Types.primitive(FIXED_LEN_BYTE_ARRAY, repetition)
                .length(random.nextBoolean() ? fewestBytes : 16);
    return builder.as(decimalType(DataTypeChecks.getScale(type), digits));
  }

  /** DuckDB keeps only microseconds of an INT96 or a zoned time, so finer ones are neither. */
  private Types.PrimitiveBuilder<PrimitiveType> timestamp(DataType type, Repetition repetition) {
    int precision = DataTypeChecks.getPrecision(type);
    if (precision > 6) {
      return Types.primitive(INT64, repetition).as(timestampType(false, TimeUnit.NANOS));
    }
    if (random.nextInt(4) == 0) {
      return Types.primitive(INT96, repetition);
    }
    boolean zoned = type.is(DataTypeRoot.TIMESTAMP_WITH_LOCAL_TIME_ZONE);
    TimeUnit unit = precision <= 3 && random.nextBoolean() ? TimeUnit.MILLIS : TimeUnit.MICROS;
    return Types.primitive(INT64, repetition).as(timestampType(zoned, unit));
  }
}
