package io.flusstiering.fluss;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.flusstiering.arrow.RecordBatch;
import io.flusstiering.arrow.ValueReader;
import io.flusstiering.testing.RandomData;
import io.flusstiering.testing.Values;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.fluss.compression.ArrowCompressionInfo;
import org.apache.fluss.memory.UnmanagedPagedOutputView;
import org.apache.fluss.metadata.LogFormat;
import org.apache.fluss.record.ChangeType;
import org.apache.fluss.record.LogRecordBatchStatisticsCollector;
import org.apache.fluss.record.MemoryLogRecordsArrowBuilder;
import org.apache.fluss.row.GenericRow;
import org.apache.fluss.row.InternalRow;
import org.apache.fluss.row.arrow.ArrowWriterPool;
import org.apache.fluss.types.RowType;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Batches of every format version, as the Fluss 1.0 client builds them. */
class LogDecoderTest {
  private static final RowType COLUMNS = RandomData.everyType();
  private static final List<GenericRow> ROWS = new RandomData(1).rows(COLUMNS, 40);

  private final ByteBuffer log = ByteBuffer.allocateDirect(1 << 20).order(ByteOrder.LITTLE_ENDIAN);
  private final List<List<Object>> decoded = new ArrayList<>();

  @ParameterizedTest
  @ValueSource(bytes = {0, 1, 2})
  void decodesFromInsideOneBatchToInsideTheNext(byte magic) throws Exception {
    append(magic, 0, 20);
    append(magic, 20, 40);

    assertThat(decode(log.position(), 7, 33)).isEqualTo(33);
    assertThat(decoded)
        .isEqualTo(IntStream.range(7, 33).mapToObj(i -> entry(i, change(i), ROWS.get(i))).toList());
  }

  @Test
  void leavesABatchThatIsCutShortForTheNextFetch() throws Exception {
    append((byte) 1, 0, 20);
    append((byte) 1, 20, 40);

    assertThat(decode(log.position() - 1, 0, 40)).isEqualTo(20);
    assertThat(decoded).hasSize(20);
  }

  @Test
  void refusesAHoleBetweenBatches() throws Exception {
    append((byte) 0, 0, 20);
    append((byte) 0, 21, 40);

    assertThatThrownBy(() -> decode(log.position(), 0, 40)).isInstanceOf(LogGapException.class);
  }

  @Test
  void refusesADamagedBatch() throws Exception {
    append((byte) 0, 0, 20);
    log.put(500, (byte) ~log.get(500));

    assertThatThrownBy(() -> decode(log.position(), 0, 20)).hasMessageContaining("corrupt");
    assertThat(decoded).isEmpty();
  }

  private void append(byte magic, int from, int to) throws Exception {
    int[] measured = {3, 4, 8};
    try (var memory = new org.apache.fluss.shaded.arrow.org.apache.arrow.memory.RootAllocator();
        ArrowWriterPool writers = new ArrowWriterPool(memory)) {
      MemoryLogRecordsArrowBuilder batch =
          MemoryLogRecordsArrowBuilder.builder(
              from,
              magic,
              1,
              writers.getOrCreateWriter(
                  1, 1, 1 << 20, COLUMNS, ArrowCompressionInfo.DEFAULT_COMPRESSION),
              new UnmanagedPagedOutputView(1 << 16),
              magic == 0 ? null : new LogRecordBatchStatisticsCollector(COLUMNS, measured));
      for (int i = from; i < to; i++) {
        batch.append(change(i), ROWS.get(i));
      }
      batch.close();
      log.put(batch.build().getByteBuf().nioBuffer());
    }
  }

  private long decode(int length, long from, long to) throws IOException {
    try (BufferAllocator allocator = new RootAllocator();
        LogDecoder decoder =
            new LogDecoder(LogFormat.ARROW, id -> COLUMNS, new Collector(), allocator)) {
      return decoder.decode(LogChunk.of(log.clear(), length), from, to);
    }
  }

  private static ChangeType change(int offset) {
    return ChangeType.fromByteValue((byte) (1 + offset % 4));
  }

  private static List<Object> entry(long offset, ChangeType change, InternalRow row) {
    return List.of(offset, change, Values.of(COLUMNS, row));
  }

  private final class Collector implements ChangeHandler {
    @Override
    public void schema(RowType columns) {}

    @Override
    public void batch(RecordBatch batch, long baseOffset, long timestamp) {
      ValueReader.Rows reader = ValueReader.rows(COLUMNS);
      for (int i = batch.from(); i < batch.to(); i++) {
        row(batch.change(i), reader.read(batch.columns(), i), baseOffset + i, timestamp);
      }
    }

    @Override
    public void row(ChangeType change, InternalRow row, long offset, long timestamp) {
      decoded.add(entry(offset, change, row));
    }

    @Override
    public void alive() {}
  }
}
