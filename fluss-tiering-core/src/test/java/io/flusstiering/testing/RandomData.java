package io.flusstiering.testing;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.IntStream;
import org.apache.fluss.row.BinaryString;
import org.apache.fluss.row.Decimal;
import org.apache.fluss.row.GenericArray;
import org.apache.fluss.row.GenericMap;
import org.apache.fluss.row.GenericRow;
import org.apache.fluss.row.TimestampLtz;
import org.apache.fluss.row.TimestampNtz;
import org.apache.fluss.types.ArrayType;
import org.apache.fluss.types.DataField;
import org.apache.fluss.types.DataType;
import org.apache.fluss.types.DataTypeChecks;
import org.apache.fluss.types.DataTypeRoot;
import org.apache.fluss.types.DataTypes;
import org.apache.fluss.types.MapType;
import org.apache.fluss.types.RowType;

/** Seeded schemas and rows, rich in the values that writers get wrong. */
public final class RandomData {
  private static final int MAX_DEPTH = 3;
  private static final String[] LETTERS = {
    "a", "b", "Z", "0", " ", "'", "\u00e9", "\u4e2d", "\uffee", "\ud83d\ude00"
  };

  /** The years 1 and 9999. */
  private static final int MIN_DAY = -719_162;

  private static final int MAX_DAY = 2_932_896;

  /** Nanoseconds in a long reach this far from 1970. */
  private static final long MAX_NANO_SECOND = 9_223_372_035L;

  private final Random random;

  public RandomData(long seed) {
    // Random's first draws hardly differ between neighbouring seeds.
    random = new Random(seed * 0x9E3779B97F4A7C15L >>> 16);
  }

  /** One nullable column of each type. */
  public static RowType everyType() {
    RowType.Builder row =
        RowType.builder()
            .field("c_boolean", DataTypes.BOOLEAN())
            .field("c_tinyint", DataTypes.TINYINT())
            .field("c_smallint", DataTypes.SMALLINT())
            .field("c_int", DataTypes.INT())
            .field("c_bigint", DataTypes.BIGINT())
            .field("c_float", DataTypes.FLOAT())
            .field("c_double", DataTypes.DOUBLE())
            .field("c_char", DataTypes.CHAR(5))
            .field("c_string", DataTypes.STRING())
            .field("c_binary", DataTypes.BINARY(7))
            .field("c_bytes", DataTypes.BYTES())
            .field("c_decimal9", DataTypes.DECIMAL(9, 2))
            .field("c_decimal18", DataTypes.DECIMAL(18, 4))
            .field("c_decimal25", DataTypes.DECIMAL(25, 0))
            .field("c_decimal38", DataTypes.DECIMAL(38, 10))
            .field("c_date", DataTypes.DATE())
            .field("c_time0", DataTypes.TIME(0))
            .field("c_time3", DataTypes.TIME(3));
    for (int precision = 0; precision <= 9; precision++) {
      row.field("c_timestamp" + precision, DataTypes.TIMESTAMP(precision));
      row.field("c_instant" + precision, DataTypes.TIMESTAMP_LTZ(precision));
    }
    return row.field("c_array", DataTypes.ARRAY(DataTypes.INT()))
        .field("c_map", DataTypes.MAP(DataTypes.STRING().copy(false), DataTypes.DOUBLE()))
        .field("c_row", pair())
        .field("c_rows", DataTypes.ARRAY(pair()))
        .field(
            "c_arrays",
            DataTypes.MAP(DataTypes.INT().copy(false), DataTypes.ARRAY(DataTypes.STRING())))
        .build();
  }

  private static RowType pair() {
    return DataTypes.ROW(
        DataTypes.FIELD("x", DataTypes.BIGINT()), DataTypes.FIELD("y", DataTypes.STRING()));
  }

  public RowType rowType() {
    return struct(1 + random.nextInt(8), 0);
  }

  public List<GenericRow> rows(RowType type, int count) {
    return IntStream.range(0, count).mapToObj(i -> row(type)).toList();
  }

  public GenericRow row(RowType type) {
    GenericRow row = new GenericRow(type.getFieldCount());
    for (int i = 0; i < type.getFieldCount(); i++) {
      row.setField(i, value(type.getTypeAt(i)));
    }
    return row;
  }

  private RowType struct(int width, int depth) {
    List<DataField> fields = new ArrayList<>();
    for (int i = 0; i < width; i++) {
      fields.add(DataTypes.FIELD("f" + i, type(depth)));
    }
    return new RowType(fields);
  }

  private DataType type(int depth) {
    DataType type =
        switch (depth < MAX_DEPTH ? random.nextInt(9) : -1) {
          case 0 -> DataTypes.ARRAY(type(depth + 1));
          case 1 -> DataTypes.MAP(keyType().copy(false), type(depth + 1));
          case 2 -> struct(1 + random.nextInt(3), depth + 1);
          default -> primitiveType();
        };
    return type.copy(random.nextInt(4) > 0);
  }

  /** Readers disagree on which floats are equal, so those are never keys. */
  private DataType keyType() {
    DataType type = primitiveType();
    return type.isAnyOf(DataTypeRoot.FLOAT, DataTypeRoot.DOUBLE) ? DataTypes.STRING() : type;
  }

  private DataType primitiveType() {
    int digits = 1 + random.nextInt(38);
    return switch (random.nextInt(16)) {
      case 0 -> DataTypes.BOOLEAN();
      case 1 -> DataTypes.TINYINT();
      case 2 -> DataTypes.SMALLINT();
      case 3 -> DataTypes.INT();
      case 4 -> DataTypes.BIGINT();
      case 5 -> DataTypes.FLOAT();
      case 6 -> DataTypes.DOUBLE();
      case 7 -> DataTypes.CHAR(1 + random.nextInt(10));
      case 8 -> DataTypes.STRING();
      case 9 -> DataTypes.BINARY(1 + random.nextInt(20));
      case 10 -> DataTypes.BYTES();
      case 11 -> DataTypes.DECIMAL(digits, random.nextInt(digits + 1));
      case 12 -> DataTypes.DATE();
      case 13 -> DataTypes.TIME(random.nextInt(10));
      case 14 -> DataTypes.TIMESTAMP(random.nextInt(10));
      default -> DataTypes.TIMESTAMP_LTZ(random.nextInt(10));
    };
  }

  /** A value as a {@link GenericRow} holds it; null at times, if the type allows. */
  public Object value(DataType type) {
    if (type.isNullable() && random.nextInt(6) == 0) {
      return null;
    }
    return switch (type.getTypeRoot()) {
      case BOOLEAN -> random.nextBoolean();
      case TINYINT -> (byte) between(Byte.MIN_VALUE, Byte.MAX_VALUE);
      case SMALLINT -> (short) between(Short.MIN_VALUE, Short.MAX_VALUE);
      case INTEGER -> (int) between(Integer.MIN_VALUE, Integer.MAX_VALUE);
      case BIGINT -> between(Long.MIN_VALUE, Long.MAX_VALUE);
      case FLOAT -> (float) real(Float.MIN_VALUE, Float.MAX_VALUE);
      case DOUBLE -> real(Double.MIN_VALUE, Double.MAX_VALUE);
      case CHAR -> letters(DataTypeChecks.getLength(type));
      case STRING -> text(length());
      case BINARY -> bytes(DataTypeChecks.getLength(type));
      case BYTES -> bytes(length());
      case DECIMAL -> decimal(DataTypeChecks.getPrecision(type), DataTypeChecks.getScale(type));
      case DATE -> (int) between(MIN_DAY, MAX_DAY);
      case TIME_WITHOUT_TIME_ZONE ->
          (int) between(0, 86_399) * 1_000 + nanos(DataTypeChecks.getPrecision(type)) / 1_000_000;
      case TIMESTAMP_WITHOUT_TIME_ZONE -> timestamp(DataTypeChecks.getPrecision(type));
      case TIMESTAMP_WITH_LOCAL_TIME_ZONE -> {
        TimestampNtz time = timestamp(DataTypeChecks.getPrecision(type));
        yield TimestampLtz.fromEpochMillis(time.getMillisecond(), time.getNanoOfMillisecond());
      }
      case ARRAY ->
          new GenericArray(
              IntStream.range(0, random.nextInt(4))
                  .mapToObj(i -> value(((ArrayType) type).getElementType()))
                  .toArray());
      case MAP -> map((MapType) type);
      case ROW -> row((RowType) type);
    };
  }

  private long between(long min, long max) {
    return switch (random.nextInt(8)) {
      case 0 -> min;
      case 1 -> max;
      case 2, 3, 4 -> Math.max(min, random.nextInt(7) - 3);
      default -> random.nextLong(min, max);
    };
  }

  private double real(double tiny, double huge) {
    double[] special = {
      Double.NaN, 0.0, -0.0, Double.POSITIVE_INFINITY, Double.NEGATIVE_INFINITY, tiny, huge, -huge
    };
    return random.nextInt(4) == 0
        ? special[random.nextInt(special.length)]
        : random.nextGaussian() * 1_000;
  }

  private int length() {
    return random.nextInt(40) == 0 ? 100 + random.nextInt(400) : random.nextInt(12);
  }

  private BinaryString text(int length) {
    StringBuilder text = new StringBuilder();
    for (int i = 0; i < length; i++) {
      text.append(LETTERS[random.nextInt(LETTERS.length)]);
    }
    return BinaryString.fromString(text.toString());
  }

  /** Fluss's indexed rows give a CHAR one byte for each character. */
  private BinaryString letters(int length) {
    char[] letters = new char[length];
    for (int i = 0; i < length; i++) {
      letters[i] = (char) ('a' + random.nextInt(26));
    }
    return BinaryString.fromString(new String(letters));
  }

  private byte[] bytes(int length) {
    byte[] bytes = new byte[length];
    boolean highest = random.nextInt(10) == 0;
    for (int i = 0; i < length; i++) {
      bytes[i] = (byte) (highest ? 0xFF : random.nextInt(256));
    }
    return bytes;
  }

  private Decimal decimal(int precision, int scale) {
    BigInteger limit = BigInteger.TEN.pow(precision);
    BigInteger size =
        switch (random.nextInt(4)) {
          case 0 -> limit.subtract(BigInteger.ONE);
          case 1 -> BigInteger.valueOf(random.nextInt(3));
          default -> new BigInteger(1 + random.nextInt(127), random).mod(limit);
        };
    BigInteger unscaled = random.nextBoolean() ? size : size.negate();
    return Decimal.fromBigDecimal(new BigDecimal(unscaled, scale), precision, scale);
  }

  private TimestampNtz timestamp(int precision) {
    long seconds =
        precision > 6
            ? between(-MAX_NANO_SECOND, MAX_NANO_SECOND)
            : between(MIN_DAY * 86_400L, MAX_DAY * 86_400L + 86_399);
    int nanos = nanos(precision);
    return TimestampNtz.fromMillis(seconds * 1_000 + nanos / 1_000_000, nanos % 1_000_000);
  }

  private int nanos(int precision) {
    int nanos = (int) between(0, 999_999_999);
    return nanos - nanos % BigInteger.TEN.pow(9 - precision).intValue();
  }

  private GenericMap map(MapType type) {
    DataType keyType = type.getKeyType().copy(false);
    Map<Object, Object> entries = new LinkedHashMap<>();
    Set<Object> seen = new HashSet<>();
    for (int i = random.nextInt(4); i > 0; i--) {
      Object key = value(keyType);
      if (seen.add(Values.of(keyType, GenericRow.of(key), 0))) {
        entries.put(key, value(type.getValueType()));
      }
    }
    return new GenericMap(entries);
  }
}
