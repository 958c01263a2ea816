package io.flusstiering.arrow;

import java.math.BigInteger;
import java.time.Instant;
import java.util.List;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;
import org.apache.arrow.vector.FieldVector;
import org.apache.fluss.types.DataType;
import org.apache.fluss.types.DataTypeChecks;
import org.apache.fluss.types.DataTypeFamily;
import org.apache.fluss.types.DataTypeRoot;
import org.apache.fluss.types.DataTypes;
import org.apache.fluss.types.MapType;

/** Knows how Arrow holds the values of a Fluss type, whatever kind of row they come from. */
abstract class TypedColumn<C extends TypedColumn<C>> extends HeapColumn {
  @FunctionalInterface
  interface Maker<C> {
    C make(DataType type, FieldVector vector, IntConsumer grown);
  }

  final DataTypeRoot root;
  final int precision;
  final int scale;
  final int length;

  /** A map has one child, a row of key and value. */
  final List<C> children;

  private final long unitsPerSecond;

  TypedColumn(DataType type, FieldVector vector, IntConsumer grown, Maker<C> maker) {
    super(vector, grown);
    root = type.getTypeRoot();
    boolean decimal = root == DataTypeRoot.DECIMAL;
    boolean timed = type.is(DataTypeFamily.TIMESTAMP) || type.is(DataTypeFamily.TIME);
    boolean fixed = root == DataTypeRoot.BINARY || root == DataTypeRoot.CHAR;
    precision = decimal || timed ? DataTypeChecks.getPrecision(type) : 0;
    scale = decimal ? DataTypeChecks.getScale(type) : 0;
    length = fixed ? DataTypeChecks.getLength(type) : 0;
    unitsPerSecond = timed ? ArrowTypes.unitsPerSecond(type) : 0;
    List<DataType> types =
        type instanceof MapType map
            ? List.of(DataTypes.ROW(map.getKeyType(), map.getValueType()))
            : type.getChildren();
    List<FieldVector> vectors = vector.getChildrenFromFields();
    children =
        IntStream.range(0, types.size())
            .mapToObj(i -> maker.make(types.get(i), vectors.get(i), grown))
            .toList();
  }

  final void addNull() {
    addBlank();
    setNull();
  }

  /** Adds a value that is not null and means nothing. */
  final void addBlank() {
    next();
    if (root == DataTypeRoot.ROW) {
      children.forEach(TypedColumn::addNull);
    }
  }

  @Override
  final void moveToVector() {
    super.moveToVector();
    children.forEach(TypedColumn::moveToVector);
  }

  final void setBytes(byte[] value) {
    int start = reserve(value.length);
    System.arraycopy(value, 0, data(), start, value.length);
  }

  final void setUnscaled(long decimal) {
    setLongs(decimal, decimal >> 63);
  }

  final void setUnscaled(BigInteger decimal) {
    setLongs(decimal.longValue(), decimal.shiftRight(Long.SIZE).longValue());
  }

  final void setTime(int millis) {
    long units = millis * unitsPerSecond / 1_000;
    if (unitsPerSecond > 1_000) {
      setLong(units);
    } else {
      setInt((int) units);
    }
  }

  final void setTimestamp(long millis, int nanos) {
    if (unitsPerSecond == 1) {
      setLong(Math.floorDiv(millis, 1_000));
      return;
    }
    long perMilli = unitsPerSecond / 1_000;
    long units = millis * perMilli + nanos / (1_000_000 / perMilli);
    if (Math.floorDiv(units, perMilli) != millis) {
      throw new IllegalArgumentException(
          "Column '%s' holds %s, but timestamps with more than six digits reach only from the year"
                  .formatted(vector.getName(), Instant.ofEpochMilli(millis))
              + " 1677 to 2262. Use a precision of 6 or less for such dates.");
    }
    setLong(units);
  }
}
