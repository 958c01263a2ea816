package io.flusstiering.engine.columns;

import java.util.List;
import java.util.stream.IntStream;
import org.apache.fluss.types.DataType;
import org.apache.fluss.types.DataTypeChecks;
import org.apache.fluss.types.DataTypeRoot;
import org.apache.fluss.types.RowType;

/** Whether a lake column holds every value of a source column. */
final class TypeFit {
  private TypeFit() {}

  private static final List<DataTypeRoot> INTEGERS =
      List.of(
          DataTypeRoot.TINYINT, DataTypeRoot.SMALLINT, DataTypeRoot.INTEGER, DataTypeRoot.BIGINT);

  /** The finest timestamp that every lake has. Digits beyond it are cut off. */
  private static final int MICROSECONDS = 6;

  static boolean fits(DataType source, DataType lake) {
    return (lake.isNullable() || !source.isNullable()) && valuesFit(source, lake);
  }

  private static boolean valuesFit(DataType source, DataType lake) {
    DataTypeRoot root = lake.getTypeRoot();
    boolean same = source.getTypeRoot() == root;
    return switch (source.getTypeRoot()) {
      case BOOLEAN, BIGINT, DOUBLE, DATE, STRING, BYTES, TIME_WITHOUT_TIME_ZONE -> same;
      case TINYINT, SMALLINT, INTEGER ->
          INTEGERS.indexOf(root) >= INTEGERS.indexOf(source.getTypeRoot());
      case FLOAT -> same || root == DataTypeRoot.DOUBLE;
      case CHAR ->
          root == DataTypeRoot.STRING
              || (same && DataTypeChecks.getLength(lake) >= DataTypeChecks.getLength(source));
      case BINARY ->
          root == DataTypeRoot.BYTES
              || (same && DataTypeChecks.getLength(lake) == DataTypeChecks.getLength(source));
      case DECIMAL ->
          same
              && DataTypeChecks.getScale(lake) == DataTypeChecks.getScale(source)
              && DataTypeChecks.getPrecision(lake) >= DataTypeChecks.getPrecision(source);
      case TIMESTAMP_WITHOUT_TIME_ZONE, TIMESTAMP_WITH_LOCAL_TIME_ZONE ->
          same
              && DataTypeChecks.getPrecision(lake)
                  >= Math.min(MICROSECONDS, DataTypeChecks.getPrecision(source));
      case ARRAY, MAP -> same && childrenFit(source, lake);
      case ROW -> same && childrenFit(source, lake) && sameNames((RowType) source, (RowType) lake);
    };
  }

  private static boolean childrenFit(DataType source, DataType lake) {
    List<DataType> from = source.getChildren();
    List<DataType> to = lake.getChildren();
    return from.size() == to.size()
        && IntStream.range(0, from.size()).allMatch(i -> valuesFit(from.get(i), to.get(i)));
  }

  private static boolean sameNames(RowType source, RowType lake) {
    return IntStream.range(0, source.getFieldCount())
        .allMatch(i -> source.getFieldNames().get(i).equalsIgnoreCase(lake.getFieldNames().get(i)));
  }
}
