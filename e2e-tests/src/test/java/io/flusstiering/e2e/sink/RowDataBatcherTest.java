package io.flusstiering.e2e.sink;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.flusstiering.arrow.FlinkTypes;
import io.flusstiering.arrow.RecordBatch;
import io.flusstiering.arrow.RowDataBatcher;
import io.flusstiering.arrow.ValueReader;
import io.flusstiering.testing.Values;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.flink.table.data.DecimalData;
import org.apache.flink.table.data.GenericMapData;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.conversion.DataStructureConverters;
import org.apache.flink.table.runtime.typeutils.RowDataSerializer;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.utils.LogicalTypeChecks;
import org.apache.flink.table.types.logical.utils.LogicalTypeParser;
import org.apache.flink.table.types.utils.TypeConversions;
import org.apache.flink.types.Row;
import org.apache.flink.types.RowKind;
import org.apache.fluss.types.RowType;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** Here, because making Flink's binary rows takes its table runtime. */
class RowDataBatcherTest {
  private final BufferAllocator allocator = new RootAllocator();
  private final Random random = new Random(6);

  @AfterEach
  void nothingLeaks() {
    allocator.close();
  }

  @Test
  void plainAndBinaryRowsKeepTheirValuesOverManyBatches() {
    LogicalType type =
        parse(
            "ROW<a BOOLEAN, b INT, c STRING, d BYTES, e DECIMAL(18, 2), f DECIMAL(38, 5),"
                + " g TIMESTAMP(3), h TIMESTAMP(9), i ARRAY<ROW<x STRING, y ARRAY<BOOLEAN>>>,"
                + " j MAP<STRING, DECIMAL(5, 1)>, k ROW<t TIMESTAMP(6), m MAP<INT, BYTES>>>");
    var converter =
        DataStructureConverters.getConverter(TypeConversions.fromLogicalToDataType(type));
    converter.open(getClass().getClassLoader());
    var serializer = new RowDataSerializer(type.getChildren().toArray(LogicalType[]::new));
    RowType columns = FlinkTypes.columns(type, List.of());
    try (RowDataBatcher batcher = new RowDataBatcher(columns, columns, List.of(), allocator)) {
      for (int size : new int[] {1, 4096, 63, 64, 65, 1000}) {
        List<Object> expected = new ArrayList<>();
        for (int i = 0; i < size; i++) {
          Object row = present(type);
          expected.add(plain(row));
          RowData data = (RowData) converter.toInternal(row);
          batcher.add(random.nextBoolean() ? data : serializer.toBinaryRow(data));
        }
        assertThat(batcher.isFull()).isEqualTo(size == 4096);
        assertThat(values(columns, batcher.take())).isEqualTo(expected);
      }
    }
  }

  @Test
  void hugeValuesFillABatchEarly() {
    RowType columns = FlinkTypes.columns(parse("ROW<a BYTES>"), List.of());
    try (RowDataBatcher batcher = new RowDataBatcher(columns, columns, List.of(), allocator)) {
      batcher.add(GenericRowData.of((Object) new byte[9 << 20]));
      assertThat(batcher.isFull()).isTrue();
      assertThat(batcher.take().size()).isOne();
      batcher.add(GenericRowData.of((Object) new byte[] {7}));
      assertThat(values(columns, batcher.take()))
          .containsExactly(List.of(ByteBuffer.wrap(new byte[] {7})));
    }
  }

  @Test
  void wideRowsSettleOnOneBatchLengthAndNarrowOnesRegainTheLongest() {
    RowType columns = FlinkTypes.columns(parse("ROW<a BYTES>"), List.of());
    try (RowDataBatcher batcher = new RowDataBatcher(columns, columns, List.of(), allocator)) {
      int first = fill(batcher, 10_000);
      int settled = fill(batcher, 10_000);
      assertThat(settled).isBetween(first / 4, first / 2);
      assertThat(fill(batcher, 10_000)).isEqualTo(settled);

      fill(batcher, 9 << 20);
      for (int batch = 0; batch < 12; batch++) {
        fill(batcher, 1);
      }
      assertThat(fill(batcher, 1)).isEqualTo(4096);
    }
  }

  private static int fill(RowDataBatcher batcher, int rowBytes) {
    RowData row = GenericRowData.of((Object) new byte[rowBytes]);
    while (!batcher.isFull()) {
      batcher.add(row);
    }
    return batcher.take().size();
  }

  @Test
  void aDecimalOfAnotherScaleKeepsItsValue() {
    assertThat(add("DECIMAL(6, 2)", RowKind.INSERT, 1, DecimalData.fromUnscaledLong(15, 3, 1)))
        .containsExactly(List.of(1, new BigDecimal("1.50")));
  }

  @Test
  void aDeleteNeedsOnlyItsKey() {
    assertThat(add("INT NOT NULL", RowKind.DELETE, 1, null)).containsExactly(List.of(1, 0));
    assertThatThrownBy(() -> add("INT", RowKind.DELETE, null, 1))
        .hasMessageContaining("'id' holds a null, but is in the primary key");
  }

  @Test
  void aValueThatDoesNotFitNamesItsColumn() {
    Map<Object, Object> nullKey = new HashMap<>();
    nullKey.put(null, 1);
    Map<String, Object> misfits = new HashMap<>();
    misfits.put("INT NOT NULL", null);
    misfits.put("BINARY(1)", new byte[2]);
    misfits.put("DECIMAL(2, 0)", DecimalData.fromUnscaledLong(100, 3, 0));
    misfits.put("MAP<INT, INT>", new GenericMapData(nullKey));
    misfits.forEach(
        (type, value) ->
            assertThatThrownBy(() -> add(type, RowKind.INSERT, 1, value))
                .hasMessageStartingWith("Column 'v' holds"));
  }

  private List<Object> add(String type, RowKind kind, Integer id, Object value) {
    RowType columns = FlinkTypes.columns(parse("ROW<id INT, v " + type + ">"), List.of("id"));
    try (RowDataBatcher batcher = new RowDataBatcher(columns, columns, List.of("id"), allocator)) {
      batcher.add(GenericRowData.ofKind(kind, id, value));
      return values(columns, batcher.take());
    }
  }

  private static List<Object> values(RowType columns, RecordBatch batch) {
    ValueReader.Rows reader = ValueReader.rows(columns);
    return IntStream.range(0, batch.size())
        .<Object>mapToObj(i -> Values.of(columns, reader.read(batch.columns(), i)))
        .toList();
  }

  private Object value(LogicalType type) {
    return random.nextInt(5) == 0 ? null : present(type);
  }

  private Object present(LogicalType type) {
    List<LogicalType> children = type.getChildren();
    int length = random.nextInt(children.isEmpty() ? 20 : 4);
    return switch (type.getTypeRoot()) {
      case BOOLEAN -> random.nextBoolean();
      case INTEGER -> random.nextInt();
      case VARCHAR -> "sevenéighteen".repeat(2).substring(0, length);
      case VARBINARY -> Arrays.copyOf(BigInteger.valueOf(random.nextLong()).toByteArray(), length);
      case DECIMAL ->
          new BigDecimal(
                  new BigInteger(3 * LogicalTypeChecks.getPrecision(type), random),
                  LogicalTypeChecks.getScale(type))
              .multiply(BigDecimal.valueOf(random.nextBoolean() ? 1 : -1));
      case TIMESTAMP_WITHOUT_TIME_ZONE -> {
        long unit = (long) Math.pow(10, 9 - LogicalTypeChecks.getPrecision(type));
        Instant time = Instant.EPOCH.plusNanos(random.nextLong() / 2 / unit * unit);
        yield LocalDateTime.ofInstant(time, ZoneOffset.UTC);
      }
      case ARRAY -> Stream.generate(() -> value(children.get(0))).limit(length).toArray();
      case MAP -> {
        Map<Object, Object> map = new HashMap<>();
        for (int i = 0; i < length; i++) {
          map.put(present(children.get(0)), value(children.get(1)));
        }
        yield map;
      }
      default -> Row.of(children.stream().map(this::value).toArray());
    };
  }

  private static Object plain(Object value) {
    if (value instanceof Row row) {
      return plain(IntStream.range(0, row.getArity()).mapToObj(row::getField).toArray());
    }
    if (value instanceof Object[] array) {
      return Arrays.stream(array).map(RowDataBatcherTest::plain).toList();
    }
    if (value instanceof Map<?, ?> map) {
      Map<Object, Object> entries = new HashMap<>();
      map.forEach((key, each) -> entries.put(key, plain(each)));
      return entries;
    }
    return value instanceof byte[] bytes ? ByteBuffer.wrap(bytes) : value;
  }

  private static LogicalType parse(String type) {
    return LogicalTypeParser.parse(type, RowDataBatcherTest.class.getClassLoader());
  }
}
