package io.flusstiering.verify;

import io.flusstiering.arrow.ArrowTypes;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.commons.codec.digest.MurmurHash3;
import org.apache.flink.core.memory.DataOutputSerializer;
import org.apache.fluss.row.BinaryString;
import org.apache.fluss.row.Decimal;
import org.apache.fluss.row.InternalArray;
import org.apache.fluss.row.InternalMap;
import org.apache.fluss.row.InternalRow;
import org.apache.fluss.row.TimestampLtz;
import org.apache.fluss.row.TimestampNtz;
import org.apache.fluss.types.DataType;
import org.apache.fluss.types.RowType;
import org.jspecify.annotations.Nullable;

/**
 * Fingerprints some columns of rows, so that a value has the same print in Fluss's type as in the
 * lake's wider or coarser one. One thread uses it.
 */
public final class RowDigest {
  @FunctionalInterface
  private interface Spelling {
    void write(@Nullable Object value, DataOutputSerializer out) throws IOException;
  }

  @FunctionalInterface
  private interface Present {
    void write(Object value, DataOutputSerializer out) throws IOException;
  }

  private final Present columns;
  private final DataOutputSerializer bytes = new DataOutputSerializer(256);

  /**
   * Chooses the columns.
   *
   * @param given the type of the rows
   * @param other the type of the rows that they are compared with
   */
  public RowDigest(RowType given, RowType other, int[] chosen) {
    columns = fields(given, other, chosen);
  }

  public Fingerprint of(InternalRow row) throws IOException {
    bytes.clear();
    columns.write(row, bytes);
    long[] hash = MurmurHash3.hash128x64(bytes.getSharedBuffer(), 0, bytes.length(), 0);
    return new Fingerprint(hash[0], hash[1]);
  }

  private static Present fields(DataType given, DataType other, int[] chosen) {
    List<InternalRow.FieldGetter> getters = new ArrayList<>();
    List<Spelling> spellings = new ArrayList<>();
    for (int i : chosen) {
      getters.add(InternalRow.createFieldGetter(given.getChildren().get(i).copy(true), i));
      spellings.add(child(given, other, i));
    }
    return (row, out) -> {
      for (int i = 0; i < chosen.length; i++) {
        spellings.get(i).write(getters.get(i).getFieldOrNull((InternalRow) row), out);
      }
    };
  }

  private static Spelling child(DataType given, DataType other, int position) {
    Present present = present(given.getChildren().get(position), other.getChildren().get(position));
    return (value, out) -> {
      out.writeBoolean(value != null);
      if (value != null) {
        present.write(value, out);
      }
    };
  }

  private static Present present(DataType given, DataType other) {
    return switch (given.getTypeRoot()) {
      case BOOLEAN -> (value, out) -> out.writeBoolean((Boolean) value);
      case TINYINT, SMALLINT, INTEGER, BIGINT, DATE ->
          (value, out) -> out.writeLong(((Number) value).longValue());
      case FLOAT, DOUBLE -> (value, out) -> out.writeDouble(((Number) value).doubleValue());
      case CHAR, STRING -> (value, out) -> sized(((BinaryString) value).toBytes(), out);
      case BINARY, BYTES -> (value, out) -> sized((byte[]) value, out);
      case DECIMAL ->
          (value, out) ->
              sized(((Decimal) value).toBigDecimal().unscaledValue().toByteArray(), out);
      case TIME_WITHOUT_TIME_ZONE -> (value, out) -> out.writeInt((Integer) value);
      case TIMESTAMP_WITHOUT_TIME_ZONE, TIMESTAMP_WITH_LOCAL_TIME_ZONE ->
          timestamp(Math.min(ArrowTypes.unitsPerSecond(given), ArrowTypes.unitsPerSecond(other)));
      case ARRAY -> array(given, other);
      case MAP -> map(given, other);
      case ROW -> fields(given, other, IntStream.range(0, given.getChildren().size()).toArray());
    };
  }

  private static Present timestamp(long unitsPerSecond) {
    long nanosPerUnit = 1_000_000_000 / unitsPerSecond;
    return (value, out) -> {
      var time =
          value instanceof TimestampNtz local
              ? TimestampLtz.fromEpochMillis(local.getMillisecond(), local.getNanoOfMillisecond())
              : (TimestampLtz) value;
      out.writeLong(time.getEpochMillisecond());
      out.writeLong(time.getNanoOfMillisecond() / nanosPerUnit);
    };
  }

  private static Present array(DataType given, DataType other) {
    InternalArray.ElementGetter getter = getter(given, 0);
    Spelling element = child(given, other, 0);
    return (value, out) -> {
      InternalArray array = (InternalArray) value;
      out.writeInt(array.size());
      for (int i = 0; i < array.size(); i++) {
        element.write(getter.getElementOrNull(array, i), out);
      }
    };
  }

  /** Readers need not keep the order of a map's entries, so they are sorted. */
  private static Present map(DataType given, DataType other) {
    InternalArray.ElementGetter keyGetter = getter(given, 0);
    InternalArray.ElementGetter valueGetter = getter(given, 1);
    Spelling key = child(given, other, 0);
    Spelling mapped = child(given, other, 1);
    DataOutputSerializer entry = new DataOutputSerializer(64);
    return (value, out) -> {
      InternalArray keys = ((InternalMap) value).keyArray();
      InternalArray values = ((InternalMap) value).valueArray();
      byte[][] entries = new byte[keys.size()][];
      for (int i = 0; i < entries.length; i++) {
        entry.clear();
        key.write(keyGetter.getElementOrNull(keys, i), entry);
        mapped.write(valueGetter.getElementOrNull(values, i), entry);
        entries[i] = entry.getCopyOfBuffer();
      }
      Arrays.sort(entries, Arrays::compare);
      out.writeInt(entries.length);
      for (byte[] sorted : entries) {
        out.write(sorted);
      }
    };
  }

  private static InternalArray.ElementGetter getter(DataType collection, int child) {
    return InternalArray.createElementGetter(collection.getChildren().get(child).copy(true));
  }

  private static void sized(byte[] value, DataOutputSerializer out) throws IOException {
    out.writeInt(value.length);
    out.write(value);
  }
}
