package io.flusstiering.arrow;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.flusstiering.testing.RandomData;
import io.flusstiering.testing.Values;
import java.time.LocalDateTime;
import java.util.List;
import java.util.stream.LongStream;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.fluss.metadata.KvFormat;
import org.apache.fluss.record.ChangeType;
import org.apache.fluss.row.GenericRow;
import org.apache.fluss.row.TimestampNtz;
import org.apache.fluss.row.encode.RowEncoder;
import org.apache.fluss.types.DataTypes;
import org.apache.fluss.types.RowType;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;

class RowBatcherTest {
  private final BufferAllocator allocator = new RootAllocator();

  @AfterEach
  void checkForLeaks() {
    allocator.close();
  }

  static LongStream seeds() {
    return LongStream.range(0, 60);
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void rowsComeBackOutOfReusedColumns(long seed) {
    RandomData data = new RandomData(seed);
    RowType type = seed == 0 ? RandomData.everyType() : data.rowType();
    ChangeType[] changes = ChangeType.values();
    try (RowBatcher batcher = new RowBatcher(type, allocator)) {
      for (int size : new int[] {70, 0, 1_100, 1, 300}) {
        List<GenericRow> rows = data.rows(type, size);
        for (int i = 0; i < size; i++) {
          batcher.add(changes[i % changes.length], rows.get(i));
        }
        assertHolds(batcher, type, rows);
        RecordBatch batch = batcher.batch();
        for (int i = 0; i < size; i++) {
          assertThat(batch.change(i)).isEqualTo(changes[i % changes.length]);
        }
        batcher.clear();
      }
    }
  }

  @ParameterizedTest
  @EnumSource(KvFormat.class)
  void binaryRowsAreCopiedOutOfTheirReusedBytes(KvFormat format) throws Exception {
    RowType type = RandomData.everyType();
    List<GenericRow> rows = new RandomData(1).rows(type, 300);
    try (RowEncoder encoder = RowEncoder.create(format, type);
        RowBatcher batcher = new RowBatcher(type, allocator)) {
      for (GenericRow row : rows) {
        encoder.startNewRow();
        for (int i = 0; i < type.getFieldCount(); i++) {
          encoder.encodeField(i, row.getField(i));
        }
        batcher.add(ChangeType.INSERT, encoder.finishRow());
      }

      assertHolds(batcher, type, rows);
    }
  }

  @Test
  void hugeRowsFillABatchAndTheirMemoryIsGivenBack() {
    RowType type = RandomData.everyType();
    RandomData data = new RandomData(1);
    GenericRow huge = data.row(type);
    huge.setField(type.getFieldIndex("c_bytes"), new byte[5 << 20]);
    try (RowBatcher batcher = new RowBatcher(type, allocator)) {
      batcher.add(ChangeType.INSERT, huge);
      assertThat(batcher.isFull()).isTrue();
      batcher.batch();
      batcher.clear();
      List<GenericRow> rows = data.rows(type, 100);
      rows.forEach(row -> batcher.add(ChangeType.INSERT, row));

      assertThat(allocator.getAllocatedMemory()).isLessThan(1 << 20);
      assertHolds(batcher, type, rows);
    }
  }

  @Test
  void aTimestampBeyondNanosecondsIsRefused() {
    RowType type = RowType.builder().field("due", DataTypes.TIMESTAMP(9)).build();
    TimestampNtz far = TimestampNtz.fromLocalDateTime(LocalDateTime.parse("9999-01-01T00:00"));
    try (RowBatcher batcher = new RowBatcher(type, allocator)) {
      assertThatThrownBy(() -> batcher.add(ChangeType.INSERT, GenericRow.of(far)))
          .hasMessageContainingAll("'due'", "2262");
    }
  }

  private static void assertHolds(RowBatcher batcher, RowType type, List<GenericRow> rows) {
    RecordBatch batch = batcher.batch();
    ValueReader.Rows reader = ValueReader.rows(type);
    assertThat(batch.size()).isEqualTo(rows.size());
    for (int i = 0; i < rows.size(); i++) {
      List<Object> expected = Values.of(type, rows.get(i));
      // The text shows the order of map entries.
      assertThat(Values.of(type, reader.read(batch.columns(), i)))
          .isEqualTo(expected)
          .hasToString(expected.toString());
    }
  }
}
