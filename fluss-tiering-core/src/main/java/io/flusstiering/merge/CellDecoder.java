package io.flusstiering.merge;

import io.flusstiering.arrow.ArrowTypes;
import io.flusstiering.lake.LakeException;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.arrow.vector.BaseFixedWidthVector;
import org.apache.arrow.vector.BaseIntVector;
import org.apache.arrow.vector.BaseVariableWidthVector;
import org.apache.arrow.vector.BitVector;
import org.apache.arrow.vector.DateDayVector;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.FixedSizeBinaryVector;
import org.apache.arrow.vector.FloatingPointVector;
import org.apache.arrow.vector.TimeMilliVector;
import org.apache.arrow.vector.TimeStampVector;
import org.apache.arrow.vector.complex.ListVector;
import org.apache.arrow.vector.complex.StructVector;
import org.apache.fluss.types.DataType;
import org.apache.fluss.types.DataTypeChecks;

/** Copies a value of a {@link Row} to the end of a column. A slot that is never set is null. */
@FunctionalInterface
interface CellDecoder {

  /** Takes the value whose bytes lie between two positions of the row. */
  void set(int index, Row row, int from, int to);

  /** Takes the cell at a position, and returns where the next starts. */
  default int setCell(int index, Row row, int cell) {
    int end = row.endAt(cell);
    if (row.hasValueAt(cell)) {
      set(index, row, row.valueAt(cell), end);
    }
    return end;
  }

  /** Times must have at least milliseconds. */
  static CellDecoder of(DataType type, FieldVector v) {
    return switch (type.getTypeRoot()) {
      case BOOLEAN -> (i, row, from, to) -> ((BitVector) v).setSafe(i, (int) row.longAt(from));
      case TINYINT, SMALLINT, INTEGER, BIGINT ->
          (i, row, from, to) -> ((BaseIntVector) v).setWithPossibleTruncate(i, row.longAt(from));
      case DATE -> (i, row, from, to) -> ((DateDayVector) v).setSafe(i, (int) row.longAt(from));
      case FLOAT, DOUBLE ->
          (i, row, from, to) ->
              ((FloatingPointVector) v).setSafeWithPossibleTruncate(i, row.doubleAt(from));
      case CHAR, STRING, BYTES ->
          (i, row, from, to) ->
              ((BaseVariableWidthVector) v).setSafe(i, row.bytes(), from, to - from);
      case BINARY -> {
        int width = DataTypeChecks.getLength(type);
        yield (i, row, from, to) -> {
          // Paimon does not hold its writers to a length.
          if (to - from != width) {
            throw new LakeException(
                "Column '%s' is limited to %d bytes, and a stored value has %d. Make it BYTES."
                    .formatted(v.getName(), width, to - from));
          }
          ((FixedSizeBinaryVector) v).setSafe(i, Arrays.copyOfRange(row.bytes(), from, to));
        };
      }
      case DECIMAL ->
          (i, row, from, to) -> {
            ((BaseFixedWidthVector) v).setIndexDefined(i);
            v.getDataBuffer().setLong(16L * i, row.lowWordAt(from));
            v.getDataBuffer().setLong(16L * i + 8, row.longAt(from));
          };
      case TIME_WITHOUT_TIME_ZONE -> time(1_000_000_000 / ArrowTypes.unitsPerSecond(type), v);
      case TIMESTAMP_WITHOUT_TIME_ZONE, TIMESTAMP_WITH_LOCAL_TIME_ZONE ->
          timestamp(ArrowTypes.unitsPerSecond(type) / 1_000, (TimeStampVector) v);
      case ARRAY -> array(type.getChildren().get(0), (ListVector) v);
      case MAP -> map(type, (ListVector) v);
      case ROW -> struct(type, (StructVector) v);
    };
  }

  static CellDecoder[] ofChildren(DataType type, List<FieldVector> vectors) {
    return IntStream.range(0, vectors.size())
        .mapToObj(i -> of(type.getChildren().get(i), vectors.get(i)))
        .toArray(CellDecoder[]::new);
  }

  private static CellDecoder time(long nanosPerUnit, FieldVector vector) {
    if (vector instanceof TimeMilliVector millis) {
      return (i, row, from, to) -> millis.setSafe(i, (int) (row.longAt(from) / nanosPerUnit));
    }
    return (i, row, from, to) -> {
      ((BaseFixedWidthVector) vector).setIndexDefined(i);
      vector.getDataBuffer().setLong(8L * i, row.longAt(from) / nanosPerUnit);
    };
  }

  private static CellDecoder timestamp(long perMilli, TimeStampVector vector) {
    long nanosPerUnit = 1_000_000 / perMilli;
    return (i, row, from, to) -> {
      long nanos = to - from > Long.BYTES ? row.lowWordAt(from) : 0;
      vector.setSafe(i, Math.multiplyExact(row.longAt(from), perMilli) + nanos / nanosPerUnit);
    };
  }

  private static CellDecoder array(DataType elementType, ListVector list) {
    CellDecoder element = of(elementType, list.getDataVector());
    return (i, row, from, to) -> {
      int first = list.startNewValue(i);
      int count = 0;
      for (int at = from; at < to; count++) {
        at = element.setCell(first + count, row, at);
      }
      list.endValue(i, count);
    };
  }

  private static CellDecoder map(DataType type, ListVector list) {
    StructVector entries = (StructVector) list.getDataVector();
    CellDecoder[] entry = ofChildren(type, entries.getChildrenFromFields());
    return (i, row, from, to) -> {
      int first = list.startNewValue(i);
      int count = 0;
      for (int at = from; at < to; count++) {
        entries.setIndexDefined(first + count);
        at = entry[1].setCell(first + count, row, entry[0].setCell(first + count, row, at));
      }
      list.endValue(i, count);
    };
  }

  private static CellDecoder struct(DataType type, StructVector struct) {
    CellDecoder[] fields = ofChildren(type, struct.getChildrenFromFields());
    return (i, row, from, to) -> {
      struct.setIndexDefined(i);
      int at = from;
      for (int field = 0; field < fields.length && at < to; field++) {
        at = fields[field].setCell(i, row, at);
      }
    };
  }
}
