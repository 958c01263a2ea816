package io.flusstiering.e2e.lifecycle;

import java.math.BigDecimal;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.apache.fluss.row.BinaryString;
import org.apache.fluss.row.Decimal;
import org.apache.fluss.row.TimestampLtz;
import org.apache.fluss.row.TimestampNtz;
import org.apache.fluss.types.DataType;
import org.apache.fluss.types.DataTypeFamily;
import org.apache.fluss.types.DataTypeRoot;
import org.apache.fluss.types.DataTypes;

/**
 * A key type with values that a careless conversion or comparison would merge, split or reorder.
 */
record AwkwardKeys(DataType type, List<?> values) {
  static final List<String> COLUMN_NAMES =
      List.of(
          "id",
          "user.id",
          "a b",
          "select",
          "schlüssel",
          "ID",
          "a-b",
          "1st",
          "x`y",
          "a[0]",
          "_key",
          "a,b");

  private static final List<Long> MILLIS = List.of(0L, -1L, 1L, -1_000L, 999L, 1_700_000_000_123L);

  static final List<AwkwardKeys> ALL =
      List.of(
          new AwkwardKeys(DataTypes.BOOLEAN(), List.of(false, true)),
          new AwkwardKeys(
              DataTypes.TINYINT(),
              List.of(Byte.MIN_VALUE, (byte) -1, (byte) 0, (byte) 1, Byte.MAX_VALUE)),
          new AwkwardKeys(
              DataTypes.SMALLINT(),
              List.of(Short.MIN_VALUE, (short) -1, (short) 0, (short) 256, Short.MAX_VALUE)),
          new AwkwardKeys(
              DataTypes.INT(), List.of(Integer.MIN_VALUE, -1, 0, 128, 65_536, Integer.MAX_VALUE)),
          new AwkwardKeys(
              DataTypes.BIGINT(),
              List.of(Long.MIN_VALUE, -1L, 0L, 1L << 32, 1L << 53, (1L << 53) + 1, Long.MAX_VALUE)),
          new AwkwardKeys(
              DataTypes.FLOAT(),
              List.of(Float.NaN, Float.NEGATIVE_INFINITY, -0f, 0f, Float.MIN_VALUE, 0.1f)),
          new AwkwardKeys(
              DataTypes.DOUBLE(),
              List.of(Double.NaN, Double.POSITIVE_INFINITY, -0d, 0d, -Double.MIN_VALUE, 0.1)),
          new AwkwardKeys(DataTypes.CHAR(3), toStrings("", "a", "a ", "a  ", " a", "A", "abc")),
          new AwkwardKeys(
              DataTypes.STRING(),
              toStrings(
                  "",
                  " ",
                  "a",
                  "A",
                  "a\0",
                  "null",
                  "\u00e9",
                  "e\u0301",
                  "\uffff",
                  "\ud83d\ude00",
                  "k".repeat(200),
                  "k".repeat(200) + "1")),
          new AwkwardKeys(
              DataTypes.BINARY(2),
              List.of(
                  new byte[2],
                  new byte[] {0, 1},
                  new byte[] {127, 0},
                  new byte[] {-128, 0},
                  new byte[] {-1, -1})),
          new AwkwardKeys(
              DataTypes.BYTES(),
              List.of(
                  new byte[0],
                  new byte[1],
                  new byte[2],
                  new byte[8],
                  new byte[] {127},
                  new byte[] {-128},
                  new byte[] {-1})),
          createDecimals(5, "0.00", "-0.01", "0.01", "1.28", "999.99", "-999.99"),
          createDecimals(
              30,
              "0.00",
              "-0.01",
              "92233720368547758.08",
              "184467440737095516.16",
              "-184467440737095516.16"),
          new AwkwardKeys(DataTypes.DATE(), List.of(0, -1, -141_428, -719_162, 2_932_896)),
          new AwkwardKeys(DataTypes.TIME(3), List.of(0, 1, 999, 1_000, 86_399_999)),
          new AwkwardKeys(
              DataTypes.TIMESTAMP(3), MILLIS.stream().map(TimestampNtz::fromMillis).toList()),
          new AwkwardKeys(
              DataTypes.TIMESTAMP(6),
              MILLIS.stream()
                  .map(millis -> TimestampNtz.fromMillis(millis / 2, 1_000 * (int) (millis & 7)))
                  .toList()),
          new AwkwardKeys(
              DataTypes.TIMESTAMP(9),
              MILLIS.stream()
                  .map(millis -> TimestampNtz.fromMillis(millis / 2, (int) (millis & 7)))
                  .toList()),
          new AwkwardKeys(
              DataTypes.TIMESTAMP_LTZ(6),
              MILLIS.stream()
                  .map(
                      millis ->
                          TimestampLtz.fromEpochMillis(millis / 2, 1_000 * (int) (millis & 7)))
                  .toList()));

  /** Iceberg has no floating-point keys, and our tables there hold microseconds. */
  boolean fitsIceberg() {
    return !type.is(DataTypeFamily.APPROXIMATE_NUMERIC) && !type.equals(DataTypes.TIMESTAMP(9));
  }

  /** Whether Fluss can create an Iceberg table that is bucketed by such a key. */
  boolean fitsIcebergService() {
    return fitsIceberg()
        && !type.isAnyOf(
            DataTypeRoot.BOOLEAN,
            DataTypeRoot.TINYINT,
            DataTypeRoot.SMALLINT,
            DataTypeRoot.TIMESTAMP_WITH_LOCAL_TIME_ZONE);
  }

  /** Fluss's Iceberg bucket function rejects an empty key. */
  AwkwardKeys withoutEmptyValues() {
    return new AwkwardKeys(
        type,
        values.stream()
            .filter(value -> !value.toString().isEmpty() && !Objects.deepEquals(value, new byte[0]))
            .toList());
  }

  private static List<BinaryString> toStrings(String... values) {
    return Stream.of(values).map(BinaryString::fromString).toList();
  }

  private static AwkwardKeys createDecimals(int precision, String... values) {
    return new AwkwardKeys(
        DataTypes.DECIMAL(precision, 2),
        Stream.of(values)
            .map(value -> Decimal.fromBigDecimal(new BigDecimal(value), precision, 2))
            .toList());
  }
}
