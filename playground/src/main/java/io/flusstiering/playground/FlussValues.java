package io.flusstiering.playground;

import java.math.BigDecimal;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.fluss.row.BinaryString;
import org.apache.fluss.row.Decimal;
import org.apache.fluss.row.GenericArray;
import org.apache.fluss.row.GenericMap;
import org.apache.fluss.row.GenericRow;
import org.apache.fluss.row.TimestampNtz;
import org.apache.fluss.types.ArrayType;
import org.apache.fluss.types.DataType;
import org.apache.fluss.types.DecimalType;
import org.apache.fluss.types.MapType;
import org.apache.fluss.types.RowType;
import org.jspecify.annotations.Nullable;

/** Turns the plain values that {@link Digest} takes into Fluss's. */
public final class FlussValues {
  private FlussValues() {}

  public static GenericRow row(List<?> values, RowType type) {
    GenericRow row = new GenericRow(values.size());
    for (int i = 0; i < values.size(); i++) {
      row.setField(i, of(values.get(i), type.getTypeAt(i)));
    }
    return row;
  }

  private static @Nullable Object of(@Nullable Object value, DataType type) {
    if (value == null) {
      return null;
    }
    return switch (type.getTypeRoot()) {
      case STRING -> BinaryString.fromString((String) value);
      case DECIMAL -> decimal((BigDecimal) value, (DecimalType) type);
      case DATE -> (int) ((LocalDate) value).toEpochDay();
      case TIMESTAMP_WITHOUT_TIME_ZONE -> TimestampNtz.fromLocalDateTime((LocalDateTime) value);
      case ARRAY -> array((List<?>) value, ((ArrayType) type).getElementType());
      case MAP -> map((Map<?, ?>) value, (MapType) type);
      case ROW -> row((List<?>) value, (RowType) type);
      default -> value;
    };
  }

  private static Decimal decimal(BigDecimal number, DecimalType type) {
    long unscaled = number.movePointRight(type.getScale()).longValueExact();
    return Decimal.fromUnscaledLong(unscaled, type.getPrecision(), type.getScale());
  }

  private static GenericArray array(Collection<?> values, DataType element) {
    return new GenericArray(values.stream().map(value -> of(value, element)).toArray());
  }

  private static GenericMap map(Map<?, ?> values, MapType type) {
    Map<@Nullable Object, @Nullable Object> map = new HashMap<>();
    values.forEach(
        (key, value) -> map.put(of(key, type.getKeyType()), of(value, type.getValueType())));
    return new GenericMap(map);
  }
}
