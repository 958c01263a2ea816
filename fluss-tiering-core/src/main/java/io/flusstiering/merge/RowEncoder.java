package io.flusstiering.merge;

import io.flusstiering.arrow.ArrowTypes;
import io.flusstiering.arrow.ValueEncoder;
import java.util.List;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.vector.FieldVector;
import org.apache.fluss.types.DataType;
import org.apache.fluss.types.RowType;

/** Copies rows out of columns, with the values that the lake will give back for them. */
public final class RowEncoder extends ValueEncoder {
  private static final long NANOS_PER_SECOND = 1_000_000_000;
  private static final long NANOS_PER_MILLI = 1_000_000;

  private final Row out = new Row();
  private final Columns columns;

  /**
   * Encodes some of the columns.
   *
   * @param stored the lake's types for the same columns in the same order
   */
  public RowEncoder(RowType given, RowType stored, List<String> names) {
    columns =
        columns(
            given,
            names,
            names.stream().map(name -> stored.getTypeAt(given.getFieldIndex(name))).toList());
  }

  /** The result is valid until the next call. */
  public Row encode(byte kind, List<FieldVector> vectors, int row) {
    out.start(kind);
    columns.put(vectors, row);
    return out;
  }

  @Override
  protected void putNull() {
    out.putNull();
  }

  @Override
  protected void putLong(long value) {
    out.putLong(value);
  }

  @Override
  protected void putDouble(double value) {
    out.putDouble(value);
  }

  @Override
  protected void putBytes(ArrowBuf data, long start, int size) {
    int at = out.putValue(size);
    data.getBytes(start, out.bytes(), at, size);
  }

  @Override
  protected Part decimal(DataType type, DataType stored) {
    return (v, row) -> {
      ArrowBuf words = v.getDataBuffer();
      out.putPair(words.getLong(16L * row + 8), words.getLong(16L * row));
    };
  }

  /** Every lake keeps milliseconds, whatever precision a column declares. */
  private static long finestNanos(DataType stored) {
    return Math.min(NANOS_PER_MILLI, NANOS_PER_SECOND / ArrowTypes.unitsPerSecond(stored));
  }

  @Override
  protected Part time(DataType type, DataType stored) {
    long finest = finestNanos(stored);
    long nanosPerUnit = NANOS_PER_SECOND / ArrowTypes.unitsPerSecond(type);
    boolean wide = nanosPerUnit < NANOS_PER_MILLI;
    return (v, row) -> {
      long units = wide ? v.getDataBuffer().getLong(8L * row) : v.getDataBuffer().getInt(4L * row);
      out.putLong(units * nanosPerUnit / finest * finest);
    };
  }

  @Override
  protected Part timestamp(DataType type, DataType stored) {
    long perSecond = ArrowTypes.unitsPerSecond(type);
    if (perSecond <= 1_000) {
      long millisPerUnit = 1_000 / perSecond;
      return (v, row) -> out.putTimestamp(v.getDataBuffer().getLong(8L * row) * millisPerUnit, 0);
    }
    long perMilli = perSecond / 1_000;
    long finest = finestNanos(stored);
    return (v, row) -> {
      long units = v.getDataBuffer().getLong(8L * row);
      long nanos = Math.floorMod(units, perMilli) * (NANOS_PER_MILLI / perMilli);
      out.putTimestamp(Math.floorDiv(units, perMilli), (int) (nanos / finest * finest));
    };
  }

  @Override
  protected Part nested(Part content) {
    return (v, row) -> {
      int begun = out.beginNested();
      content.put(v, row);
      out.endNested(begun);
    };
  }
}
