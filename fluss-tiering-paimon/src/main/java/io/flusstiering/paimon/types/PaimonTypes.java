package io.flusstiering.paimon.types;

import io.flusstiering.lake.LakeException;
import java.util.List;
import org.apache.fluss.types.DataField;
import org.apache.fluss.types.DataType;
import org.apache.fluss.types.DataTypeChecks;
import org.apache.fluss.types.RowType;
import org.apache.paimon.types.ArrayType;
import org.apache.paimon.types.DataTypes;
import org.apache.paimon.types.MapType;

/** Fluss's types and Paimon's. */
public final class PaimonTypes {
  private PaimonTypes() {}

  /** Field ids are left for Paimon's schema to assign. */
  public static org.apache.paimon.types.DataType toPaimon(DataType type) {
    List<DataType> children = type.getChildren();
    org.apache.paimon.types.DataType nullable =
        switch (type.getTypeRoot()) {
          case BOOLEAN -> DataTypes.BOOLEAN();
          case TINYINT -> DataTypes.TINYINT();
          case SMALLINT -> DataTypes.SMALLINT();
          case INTEGER -> DataTypes.INT();
          case BIGINT -> DataTypes.BIGINT();
          case FLOAT -> DataTypes.FLOAT();
          case DOUBLE -> DataTypes.DOUBLE();
          case CHAR -> DataTypes.CHAR(DataTypeChecks.getLength(type));
          case STRING -> DataTypes.STRING();
          case BINARY -> DataTypes.BINARY(DataTypeChecks.getLength(type));
          case BYTES -> DataTypes.BYTES();
          case DECIMAL ->
              DataTypes.DECIMAL(DataTypeChecks.getPrecision(type), DataTypeChecks.getScale(type));
          case DATE -> DataTypes.DATE();
          case TIME_WITHOUT_TIME_ZONE -> DataTypes.TIME(DataTypeChecks.getPrecision(type));
          case TIMESTAMP_WITHOUT_TIME_ZONE ->
              DataTypes.TIMESTAMP(DataTypeChecks.getPrecision(type));
          case TIMESTAMP_WITH_LOCAL_TIME_ZONE ->
              DataTypes.TIMESTAMP_WITH_LOCAL_TIME_ZONE(DataTypeChecks.getPrecision(type));
          case ARRAY -> DataTypes.ARRAY(toPaimon(children.get(0)));
          case MAP -> DataTypes.MAP(toPaimon(children.get(0)), toPaimon(children.get(1)));
          case ROW -> {
            org.apache.paimon.types.RowType.Builder row = org.apache.paimon.types.RowType.builder();
            for (DataField field : ((RowType) type).getFields()) {
              row.field(
                  field.getName(), toPaimon(field.getType()), field.getDescription().orElse(null));
            }
            yield row.build();
          }
        };
    return nullable.copy(type.isNullable());
  }

  public static RowType toFluss(Object table, org.apache.paimon.types.RowType type) {
    return new RowType(
        type.getFields().stream()
            .map(field -> new DataField(field.name(), toFluss(table, field.name(), field.type())))
            .toList());
  }

  private static DataType toFluss(
      Object table, String column, org.apache.paimon.types.DataType type) {
    DataType nullable =
        switch (type.getTypeRoot()) {
          case BOOLEAN -> new org.apache.fluss.types.BooleanType();
          case TINYINT -> new org.apache.fluss.types.TinyIntType();
          case SMALLINT -> new org.apache.fluss.types.SmallIntType();
          case INTEGER -> new org.apache.fluss.types.IntType();
          case BIGINT -> new org.apache.fluss.types.BigIntType();
          case FLOAT -> new org.apache.fluss.types.FloatType();
          case DOUBLE -> new org.apache.fluss.types.DoubleType();
          case CHAR, VARCHAR ->
              length(type) == Integer.MAX_VALUE
                  ? new org.apache.fluss.types.StringType()
                  : new org.apache.fluss.types.CharType(length(type));
          case BINARY, VARBINARY ->
              length(type) == Integer.MAX_VALUE
                  ? new org.apache.fluss.types.BytesType()
                  : new org.apache.fluss.types.BinaryType(length(type));
          case DECIMAL -> new org.apache.fluss.types.DecimalType(precision(type), scale(type));
          case DATE -> new org.apache.fluss.types.DateType();
          case TIME_WITHOUT_TIME_ZONE -> new org.apache.fluss.types.TimeType(precision(type));
          case TIMESTAMP_WITHOUT_TIME_ZONE ->
              new org.apache.fluss.types.TimestampType(precision(type));
          case TIMESTAMP_WITH_LOCAL_TIME_ZONE ->
              new org.apache.fluss.types.LocalZonedTimestampType(precision(type));
          case ARRAY ->
              new org.apache.fluss.types.ArrayType(
                  toFluss(table, column, ((ArrayType) type).getElementType()));
          case MAP ->
              new org.apache.fluss.types.MapType(
                  toFluss(table, column, ((MapType) type).getKeyType()),
                  toFluss(table, column, ((MapType) type).getValueType()));
          case ROW -> toFluss(table, (org.apache.paimon.types.RowType) type);
          default ->
              throw new LakeException(
                  "Column '%s' of the Paimon table %s holds %s, for which Fluss has no type. Use a"
                          .formatted(column, table, type)
                      + " target without such a column.");
        };
    return nullable.copy(type.isNullable());
  }

  public static int precision(org.apache.paimon.types.DataType type) {
    return org.apache.paimon.types.DataTypeChecks.getPrecision(type);
  }

  public static int scale(org.apache.paimon.types.DataType type) {
    return org.apache.paimon.types.DataTypeChecks.getScale(type);
  }

  /** The unit that Paimon's files keep a timestamp in. */
  public static int nanosPerUnit(org.apache.paimon.types.DataType timestamp) {
    return precision(timestamp) <= 3 ? 1_000_000 : precision(timestamp) <= 6 ? 1_000 : 1;
  }

  private static int length(org.apache.paimon.types.DataType type) {
    return org.apache.paimon.types.DataTypeChecks.getLength(type);
  }
}
