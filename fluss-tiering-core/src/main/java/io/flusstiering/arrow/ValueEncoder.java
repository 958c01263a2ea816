package io.flusstiering.arrow;

import java.util.List;
import java.util.stream.IntStream;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.vector.BitVector;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.complex.ListVector;
import org.apache.fluss.types.DataType;
import org.apache.fluss.types.DataTypeChecks;
import org.apache.fluss.types.RowType;

/**
 * Walks the values of a row, nested ones included, for a subclass that turns them into bytes. Each
 * value comes with the type that the lake stores it as, which may be wider, or coarser in time.
 */
public abstract class ValueEncoder {

  /** Encodes a value that is not null. It is chosen once for each column. */
  protected interface Part {
    void put(FieldVector vector, int row);
  }

  /** Encodes some columns of a row. */
  protected interface Columns {
    void put(List<FieldVector> vectors, int row);
  }

  protected abstract void putNull();

  protected abstract void putLong(long value);

  protected abstract void putDouble(double value);

  protected abstract void putBytes(ArrowBuf data, long start, int size);

  protected abstract Part decimal(DataType type, DataType stored);

  protected abstract Part time(DataType type, DataType stored);

  protected abstract Part timestamp(DataType type, DataType stored);

  /** Encloses the elements of an array or map, or the fields of a row. */
  protected abstract Part nested(Part content);

  /**
   * Plans the walk.
   *
   * @param stored the lake's type for each of the names
   */
  protected final Columns columns(RowType type, List<String> names, List<DataType> stored) {
    int[] columns = names.stream().mapToInt(type::getFieldIndex).toArray();
    Part[] parts = parts(IntStream.of(columns).mapToObj(type::getTypeAt).toList(), stored);
    return (vectors, row) -> {
      for (int i = 0; i < parts.length; i++) {
        put(parts[i], vectors.get(columns[i]), row);
      }
    };
  }

  private Part[] parts(List<DataType> types, List<DataType> stored) {
    return IntStream.range(0, types.size())
        .mapToObj(i -> part(types.get(i), stored.get(i)))
        .toArray(Part[]::new);
  }

  private Part part(DataType type, DataType stored) {
    return switch (type.getTypeRoot()) {
      case BOOLEAN -> (v, row) -> putLong(((BitVector) v).get(row));
      case TINYINT -> (v, row) -> putLong(v.getDataBuffer().getByte(row));
      case SMALLINT -> (v, row) -> putLong(v.getDataBuffer().getShort(2L * row));
      case INTEGER, DATE -> (v, row) -> putLong(v.getDataBuffer().getInt(4L * row));
      case BIGINT -> (v, row) -> putLong(v.getDataBuffer().getLong(8L * row));
      case FLOAT -> (v, row) -> putDouble(v.getDataBuffer().getFloat(4L * row));
      case DOUBLE -> (v, row) -> putDouble(v.getDataBuffer().getDouble(8L * row));
      case CHAR, STRING, BYTES ->
          (v, row) -> {
            ArrowBuf offsets = v.getOffsetBuffer();
            int start = offsets.getInt(4L * row);
            putBytes(v.getDataBuffer(), start, offsets.getInt(4L * row + 4) - start);
          };
      case BINARY -> {
        int width = DataTypeChecks.getLength(type);
        yield (v, row) -> putBytes(v.getDataBuffer(), (long) width * row, width);
      }
      case DECIMAL -> decimal(type, stored);
      case TIME_WITHOUT_TIME_ZONE -> time(type, stored);
      case TIMESTAMP_WITHOUT_TIME_ZONE, TIMESTAMP_WITH_LOCAL_TIME_ZONE -> timestamp(type, stored);
      case ARRAY -> nested(list(children(type, stored)[0]));
      case MAP -> nested(list(fields(children(type, stored))));
      case ROW -> nested(fields(children(type, stored)));
    };
  }

  private Part[] children(DataType type, DataType stored) {
    return parts(type.getChildren(), stored.getChildren());
  }

  private Part fields(Part[] fields) {
    return (v, row) -> {
      List<FieldVector> children = v.getChildrenFromFields();
      for (int i = 0; i < fields.length; i++) {
        put(fields[i], children.get(i), row);
      }
    };
  }

  private Part list(Part element) {
    return (v, row) -> {
      ListVector list = (ListVector) v;
      for (int i = list.getElementStartIndex(row); i < list.getElementEndIndex(row); i++) {
        put(element, list.getDataVector(), i);
      }
    };
  }

  private void put(Part part, FieldVector vector, int row) {
    if (vector.isNull(row)) {
      putNull();
    } else {
      part.put(vector, row);
    }
  }
}
