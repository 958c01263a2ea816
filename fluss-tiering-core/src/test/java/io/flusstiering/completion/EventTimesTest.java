package io.flusstiering.completion;

import static org.assertj.core.api.Assertions.assertThat;

import io.flusstiering.arrow.RecordBatch;
import io.flusstiering.arrow.RowBatcher;
import io.flusstiering.fluss.ChangeHandler;
import java.io.IOException;
import java.time.Duration;
import java.util.function.LongFunction;
import java.util.stream.Stream;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.fluss.record.ChangeType;
import org.apache.fluss.row.GenericRow;
import org.apache.fluss.row.InternalRow;
import org.apache.fluss.row.TimestampLtz;
import org.apache.fluss.row.TimestampNtz;
import org.apache.fluss.types.DataType;
import org.apache.fluss.types.DataTypes;
import org.apache.fluss.types.RowType;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

class EventTimesTest {
  private static final long DAY = Duration.ofDays(1).toMillis();

  private static final ChangeHandler NOWHERE =
      new ChangeHandler() {
        @Override
        public void schema(RowType columns) {}

        @Override
        public void batch(RecordBatch batch, long baseOffset, long timestamp) {}

        @Override
        public void row(ChangeType change, InternalRow row, long offset, long timestamp) {}

        @Override
        public void alive() {}
      };

  static Stream<Arguments> types() {
    return Stream.of(
        type(DataTypes.BIGINT(), millis -> millis),
        type(DataTypes.DATE(), millis -> (int) (millis / DAY)),
        type(DataTypes.TIMESTAMP(0), TimestampNtz::fromMillis),
        type(DataTypes.TIMESTAMP(6), millis -> TimestampNtz.fromMillis(millis, 999_000)),
        type(DataTypes.TIMESTAMP_LTZ(3), TimestampLtz::fromEpochMillis),
        type(DataTypes.TIMESTAMP_LTZ(9), millis -> TimestampLtz.fromEpochMillis(millis, 999_999)));
  }

  /** The days lie before 1970, where the zero of a null's slot would win. */
  @ParameterizedTest(name = "{0}")
  @MethodSource("types")
  void batchesAndRowsGiveTheLatestTimeThatIsNeitherNullNorFarAhead(
      DataType type, LongFunction<Object> value) throws IOException {
    RowType columns = RowType.builder().field("id", DataTypes.INT()).field("ts", type).build();
    EventTimes ofRows = new EventTimes("ts", 0);
    EventTimes ofBatch = new EventTimes("ts", 0);
    ChangeHandler rows = ofRows.watching(NOWHERE);
    ChangeHandler batches = ofBatch.watching(NOWHERE);
    rows.schema(columns);
    batches.schema(columns);
    try (BufferAllocator allocator = new RootAllocator();
        RowBatcher batcher = new RowBatcher(columns, allocator)) {
      // The batch's first row lies before the split.
      batcher.add(ChangeType.INSERT, GenericRow.of(0, value.apply(DAY)));
      for (Long day : new Long[] {-9L, -3L, null, 2L, -5L}) {
        GenericRow row = GenericRow.of(0, day == null ? null : value.apply(day * DAY));
        rows.row(ChangeType.INSERT, row, 0, 0);
        batcher.add(ChangeType.INSERT, row);
      }
      batches.batch(batcher.batch().rows(1, 6), 0, 0);
    }
    assertThat(ofBatch.latest()).isEqualTo(ofRows.latest()).isEqualTo(-3 * DAY);
    assertThat(ofBatch.sawFuture()).isEqualTo(ofRows.sawFuture()).isTrue();
  }

  private static Arguments type(DataType type, LongFunction<Object> value) {
    return Arguments.of(type, value);
  }
}
