package io.flusstiering.arrow;

import java.util.List;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.utils.LogicalTypeChecks;
import org.apache.fluss.types.DataField;
import org.apache.fluss.types.DataType;
import org.apache.fluss.types.DataTypes;
import org.apache.fluss.types.RowType;

/** Flink's SQL types as Fluss's, in which the lakes are addressed. */
public final class FlinkTypes {
  private FlinkTypes() {}

  /** Flink holds a time in milliseconds, whatever precision it declares. */
  private static final int TIME_PRECISION = 3;

  /** The columns of a row type. Those of the key never hold null, whatever their type says. */
  public static RowType columns(LogicalType row, List<String> key) {
    List<DataField> columns = fields(row);
    return new RowType(
        columns.stream()
            .map(
                column -> {
                  boolean nullable =
                      row.getChildren().get(columns.indexOf(column)).isNullable()
                          && key.stream().noneMatch(column.getName()::equalsIgnoreCase);
                  return new DataField(column.getName(), column.getType().copy(nullable));
                })
            .toList());
  }

  private static List<DataField> fields(LogicalType row) {
    List<String> names = LogicalTypeChecks.getFieldNames(row);
    return names.stream()
        .map(name -> new DataField(name, nullable(row.getChildren().get(names.indexOf(name)))))
        .toList();
  }

  /** Flink does not enforce NOT NULL within a value, so nested types are taken as nullable. */
  private static DataType nullable(LogicalType type) {
    List<LogicalType> children = type.getChildren();
    return switch (type.getTypeRoot()) {
      case BOOLEAN -> DataTypes.BOOLEAN();
      case TINYINT -> DataTypes.TINYINT();
      case SMALLINT -> DataTypes.SMALLINT();
      case INTEGER -> DataTypes.INT();
      case BIGINT -> DataTypes.BIGINT();
      case FLOAT -> DataTypes.FLOAT();
      case DOUBLE -> DataTypes.DOUBLE();
      case CHAR -> DataTypes.CHAR(Math.max(1, LogicalTypeChecks.getLength(type)));
      case VARCHAR -> DataTypes.STRING();
      case BINARY -> DataTypes.BINARY(LogicalTypeChecks.getLength(type));
      case VARBINARY -> DataTypes.BYTES();
      case DECIMAL ->
          DataTypes.DECIMAL(LogicalTypeChecks.getPrecision(type), LogicalTypeChecks.getScale(type));
      case DATE -> DataTypes.DATE();
      case TIME_WITHOUT_TIME_ZONE -> DataTypes.TIME(TIME_PRECISION);
      case TIMESTAMP_WITHOUT_TIME_ZONE -> DataTypes.TIMESTAMP(LogicalTypeChecks.getPrecision(type));
      case TIMESTAMP_WITH_LOCAL_TIME_ZONE ->
          DataTypes.TIMESTAMP_LTZ(LogicalTypeChecks.getPrecision(type));
      case ARRAY -> DataTypes.ARRAY(nullable(children.get(0)));
      case MAP -> DataTypes.MAP(nullable(children.get(0)).copy(false), nullable(children.get(1)));
      case MULTISET -> DataTypes.MAP(nullable(children.get(0)).copy(false), DataTypes.INT());
      case ROW, STRUCTURED_TYPE -> new RowType(fields(type));
      default -> throw new IllegalArgumentException("No lake has the type " + type);
    };
  }
}
