package io.flusstiering.verify;

import io.flusstiering.lake.LakeException;
import io.flusstiering.lake.LakeTable;
import io.flusstiering.lake.ValueSink;
import java.io.IOException;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.fluss.row.BinaryString;
import org.apache.fluss.row.Decimal;
import org.apache.fluss.row.GenericArray;
import org.apache.fluss.row.GenericMap;
import org.apache.fluss.row.GenericRow;
import org.apache.fluss.row.InternalRow;
import org.apache.fluss.row.TimestampLtz;
import org.apache.fluss.row.TimestampNtz;
import org.apache.fluss.types.DataType;
import org.apache.fluss.types.DataTypeChecks;
import org.apache.fluss.types.RowType;
import org.jspecify.annotations.Nullable;

/** Reads a lake table with the lake's own reader, as Fluss's rows. */
public final class LakeRows implements ValueSink {
  /** Takes rows in {@link LakeTable#columns}. */
  @FunctionalInterface
  public interface Visitor {
    void visit(InternalRow row) throws IOException;
  }

  /** The values of the row so far. A nested one is a list of its own. */
  private final List<@Nullable Object> values = new ArrayList<>();

  private LakeRows() {}

  public static void scan(LakeTable table, Visitor visitor) throws IOException {
    RowType columns = table.columns();
    LakeRows sink = new LakeRows();
    table
        .merging()
        .orElseThrow(() -> new LakeException("This lake cannot read its tables back."))
        .scan(
            List.of(),
            sink,
            () -> {
              visitor.visit(row(sink.values, columns));
              sink.values.clear();
            });
  }

  @Override
  public void putNull() {
    values.add(null);
  }

  @Override
  public void putLong(long value) {
    values.add(value);
  }

  @Override
  public void putDouble(double value) {
    values.add(value);
  }

  @Override
  public void putDecimal(BigDecimal value) {
    values.add(value);
  }

  @Override
  public void putTimestamp(long epochMillis, int nanoOfMilli) {
    values.add(TimestampLtz.fromEpochMillis(epochMillis, nanoOfMilli));
  }

  @Override
  public void putBytes(byte[] value) {
    values.add(value);
  }

  @Override
  public int beginNested() {
    return values.size();
  }

  @Override
  public void endNested(int begun) {
    List<@Nullable Object> inner = values.subList(begun, values.size());
    List<@Nullable Object> nested = new ArrayList<>(inner);
    inner.clear();
    values.add(nested);
  }

  private static GenericRow row(List<?> fields, DataType type) {
    List<DataType> types = type.getChildren();
    GenericRow row = new GenericRow(types.size());
    for (int i = 0; i < types.size(); i++) {
      row.setField(i, typed(fields.get(i), types.get(i)));
    }
    return row;
  }

  private static @Nullable Object typed(@Nullable Object value, DataType type) {
    if (value == null) {
      return null;
    }
    return switch (type.getTypeRoot()) {
      case BOOLEAN -> (Long) value != 0;
      case TINYINT -> ((Long) value).byteValue();
      case SMALLINT -> ((Long) value).shortValue();
      case INTEGER, DATE -> ((Long) value).intValue();
      case TIME_WITHOUT_TIME_ZONE -> (int) ((Long) value / 1_000_000);
      case FLOAT -> ((Double) value).floatValue();
      case BIGINT, DOUBLE, BINARY, BYTES, TIMESTAMP_WITH_LOCAL_TIME_ZONE -> value;
      case CHAR, STRING -> BinaryString.fromBytes((byte[]) value);
      case DECIMAL ->
          Decimal.fromBigDecimal(
              (BigDecimal) value, DataTypeChecks.getPrecision(type), DataTypeChecks.getScale(type));
      case TIMESTAMP_WITHOUT_TIME_ZONE -> {
        TimestampLtz time = (TimestampLtz) value;
        yield TimestampNtz.fromMillis(time.getEpochMillisecond(), time.getNanoOfMillisecond());
      }
      case ARRAY -> array((List<?>) value, type.getChildren().get(0));
      case MAP -> map((List<?>) value, type.getChildren());
      case ROW -> row((List<?>) value, type);
    };
  }

  private static GenericArray array(List<?> elements, DataType type) {
    return new GenericArray(elements.stream().map(element -> typed(element, type)).toArray());
  }

  private static GenericMap map(List<?> inTurns, List<DataType> types) {
    Map<@Nullable Object, @Nullable Object> entries = new LinkedHashMap<>();
    for (int i = 0; i < inTurns.size(); i += 2) {
      entries.put(typed(inTurns.get(i), types.get(0)), typed(inTurns.get(i + 1), types.get(1)));
    }
    return new GenericMap(entries);
  }
}
