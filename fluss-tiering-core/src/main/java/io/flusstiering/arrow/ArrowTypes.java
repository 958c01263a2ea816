package io.flusstiering.arrow;

import java.util.List;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.complex.MapVector;
import org.apache.arrow.vector.types.DateUnit;
import org.apache.arrow.vector.types.FloatingPointPrecision;
import org.apache.arrow.vector.types.TimeUnit;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.FieldType;
import org.apache.fluss.types.ArrayType;
import org.apache.fluss.types.DataType;
import org.apache.fluss.types.DataTypeChecks;
import org.apache.fluss.types.MapType;
import org.apache.fluss.types.RowType;

/** The Arrow layout of each Fluss type. It is the layout of Fluss's Arrow logs. */
public final class ArrowTypes {
  private ArrowTypes() {}

  public static List<Field> fields(RowType type) {
    return type.getFields().stream().map(f -> field(f.getName(), f.getType())).toList();
  }

  public static Field field(String name, DataType type) {
    return new Field(name, new FieldType(type.isNullable(), arrowType(type), null), children(type));
  }

  /** Empty vectors, which the caller closes. */
  public static List<FieldVector> newVectors(RowType type, BufferAllocator allocator) {
    return fields(type).stream().map(field -> field.createVector(allocator)).toList();
  }

  /** How many units of a time or timestamp column make a second. */
  public static long unitsPerSecond(DataType type) {
    return switch (unit(type)) {
      case SECOND -> 1;
      case MILLISECOND -> 1_000;
      case MICROSECOND -> 1_000_000;
      case NANOSECOND -> 1_000_000_000;
    };
  }

  private static List<Field> children(DataType type) {
    if (type instanceof ArrayType array) {
      return List.of(field("element", array.getElementType()));
    }
    if (type instanceof MapType map) {
      List<Field> entry =
          List.of(
              field(MapVector.KEY_NAME, map.getKeyType().copy(false)),
              field(MapVector.VALUE_NAME, map.getValueType()));
      return List.of(
          new Field(
              MapVector.DATA_VECTOR_NAME, FieldType.notNullable(ArrowType.Struct.INSTANCE), entry));
    }
    return type instanceof RowType row ? fields(row) : List.of();
  }

  private static ArrowType arrowType(DataType type) {
    return switch (type.getTypeRoot()) {
      case BOOLEAN -> ArrowType.Bool.INSTANCE;
      case TINYINT -> new ArrowType.Int(8, true);
      case SMALLINT -> new ArrowType.Int(16, true);
      case INTEGER -> new ArrowType.Int(32, true);
      case BIGINT -> new ArrowType.Int(64, true);
      case FLOAT -> new ArrowType.FloatingPoint(FloatingPointPrecision.SINGLE);
      case DOUBLE -> new ArrowType.FloatingPoint(FloatingPointPrecision.DOUBLE);
      case CHAR, STRING -> ArrowType.Utf8.INSTANCE;
      case BINARY -> new ArrowType.FixedSizeBinary(DataTypeChecks.getLength(type));
      case BYTES -> ArrowType.Binary.INSTANCE;
      case DECIMAL ->
          new ArrowType.Decimal(
              DataTypeChecks.getPrecision(type), DataTypeChecks.getScale(type), 128);
      case DATE -> new ArrowType.Date(DateUnit.DAY);
      case TIME_WITHOUT_TIME_ZONE ->
          new ArrowType.Time(unit(type), DataTypeChecks.getPrecision(type) <= 3 ? 32 : 64);
      case TIMESTAMP_WITHOUT_TIME_ZONE, TIMESTAMP_WITH_LOCAL_TIME_ZONE ->
          new ArrowType.Timestamp(unit(type), null);
      case ARRAY -> ArrowType.List.INSTANCE;
      case MAP -> new ArrowType.Map(false);
      case ROW -> ArrowType.Struct.INSTANCE;
    };
  }

  private static TimeUnit unit(DataType type) {
    return switch (DataTypeChecks.getPrecision(type)) {
      case 0 -> TimeUnit.SECOND;
      case 1, 2, 3 -> TimeUnit.MILLISECOND;
      case 4, 5, 6 -> TimeUnit.MICROSECOND;
      default -> TimeUnit.NANOSECOND;
    };
  }
}
