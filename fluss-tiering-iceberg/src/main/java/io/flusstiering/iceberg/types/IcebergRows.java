package io.flusstiering.iceberg.types;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.flusstiering.lake.ValueSink;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.time.temporal.ChronoField;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.util.ByteBuffers;
import org.jspecify.annotations.Nullable;

/** Hands the values of Iceberg's generic records to a sink. */
public final class IcebergRows {
  private static final int NANOS_PER_MILLI = 1_000_000;

  private IcebergRows() {}

  /** Puts the first fields only, as a reader appends those that it needs for deletes. */
  public static void putFields(StructLike record, int count, ValueSink sink) {
    for (int i = 0; i < count; i++) {
      put(record.get(i, Object.class), sink);
    }
  }

  public static void put(@Nullable Object value, ValueSink sink) {
    if (value == null) {
      sink.putNull();
    } else if (value instanceof Long || value instanceof Integer) {
      sink.putLong(((Number) value).longValue());
    } else if (value instanceof String text) {
      sink.putBytes(text.getBytes(UTF_8));
    } else if (value instanceof BigDecimal decimal) {
      sink.putDecimal(decimal);
    } else if (value instanceof Number number) {
      sink.putDouble(number.doubleValue());
    } else if (value instanceof Boolean truth) {
      sink.putLong(truth ? 1 : 0);
    } else if (value instanceof LocalDate date) {
      sink.putLong(date.toEpochDay());
    } else if (value instanceof LocalTime time) {
      sink.putLong(time.toNanoOfDay());
    } else if (value instanceof LocalDateTime time) {
      putInstant(time.toInstant(ZoneOffset.UTC), sink);
    } else if (value instanceof OffsetDateTime time) {
      putInstant(time.toInstant(), sink);
    } else if (value instanceof ByteBuffer bytes) {
      sink.putBytes(ByteBuffers.toByteArray(bytes));
    } else if (value instanceof byte[] bytes) {
      sink.putBytes(bytes);
    } else {
      putNested(value, sink);
    }
  }

  private static void putInstant(Instant time, ValueSink sink) {
    sink.putTimestamp(time.toEpochMilli(), time.get(ChronoField.NANO_OF_SECOND) % NANOS_PER_MILLI);
  }

  private static void putNested(Object value, ValueSink sink) {
    int begun = sink.beginNested();
    if (value instanceof List<?> list) {
      list.forEach(element -> put(element, sink));
    } else if (value instanceof Map<?, ?> map) {
      map.forEach(
          (key, entry) -> {
            put(key, sink);
            put(entry, sink);
          });
    } else {
      StructLike struct = (StructLike) value;
      putFields(struct, struct.size(), sink);
    }
    sink.endNested(begun);
  }
}
