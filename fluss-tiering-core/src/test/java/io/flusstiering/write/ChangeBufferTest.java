package io.flusstiering.write;

import static org.assertj.core.api.Assertions.assertThat;

import io.flusstiering.arrow.RecordBatch;
import io.flusstiering.arrow.RowBatcher;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.fluss.record.ChangeType;
import org.apache.fluss.row.BinaryString;
import org.apache.fluss.row.GenericRow;
import org.apache.fluss.types.DataTypes;
import org.apache.fluss.types.RowType;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ChangeBufferTest {
  private static final RowType TYPE =
      RowType.of(DataTypes.INT(), DataTypes.BIGINT(), DataTypes.STRING());
  private static final int[] KEY = {2, 1};
  private static final List<ChangeType> KINDS =
      List.of(
          ChangeType.INSERT, ChangeType.UPDATE_BEFORE, ChangeType.UPDATE_AFTER, ChangeType.DELETE);

  private record Change(ChangeType type, int serial, long number, String text) {}

  @ParameterizedTest
  @CsvSource({"true, 3", "true, 5000", "false, 3", "false, 5000"})
  void passesOnTheLastChangeOfEachKey(boolean sorted, int spread) throws IOException {
    Random random = new Random(spread);
    Collector runs = new Collector();
    List<List<Change>> expected = new ArrayList<>();
    try (BufferAllocator allocator = new RootAllocator();
        RowBatcher rows = new RowBatcher(TYPE, allocator);
        ChangeBuffer<List<Change>> buffer =
            sorted
                ? ChangeBuffer.sorted(TYPE, KEY, allocator, runs)
                : ChangeBuffer.inArrivalOrder(TYPE, KEY, allocator, runs)) {
      for (int size : new int[] {12_000, 5, 700}) {
        buffer.flush();
        assertThat(buffer.memory()).isZero();
        List<Change> changes = new ArrayList<>();
        rows.clear();
        for (int i = 0; i < size; i++) {
          // Texts that differ late, or only in how many zero bytes they end in.
          String text =
              "a long prefix".substring(random.nextInt(3) * 6) + "\0".repeat(random.nextInt(9));
          Change change =
              new Change(KINDS.get(random.nextInt(4)), i, random.nextLong(-spread, spread), text);
          changes.add(change);
          rows.add(change.type, GenericRow.of(i, change.number, BinaryString.fromString(text)));
        }
        buffer.write(rows.batch().rows(0, 3));
        buffer.write(rows.batch().rows(3, size));
        expected.add(survivors(changes, sorted));
      }
      assertThat(buffer.finish()).isEqualTo(expected);
    }
  }

  private static List<Change> survivors(List<Change> changes, boolean sorted) {
    Map<List<Object>, Change> last = new LinkedHashMap<>();
    for (Change change : changes) {
      if (change.type != ChangeType.UPDATE_BEFORE) {
        List<Object> key = List.of(change.text, change.number);
        boolean replaces = last.remove(key) != null && change.type == ChangeType.INSERT;
        ChangeType type = replaces ? ChangeType.UPDATE_AFTER : change.type;
        last.put(key, new Change(type, change.serial, change.number, change.text));
      }
    }
    List<Change> survivors = new ArrayList<>(last.values());
    if (sorted) {
      survivors.sort(Comparator.comparing(Change::text).thenComparing(Change::number));
    }
    return survivors;
  }

  private static final class Collector implements ChangeBuffer.Runs<List<Change>> {
    private final List<List<Change>> runs = new ArrayList<>();
    private List<Change> run = new ArrayList<>();

    @Override
    public void write(RecordBatch batch) {
      for (int row = batch.from(); row < batch.to(); row++) {
        run.add(
            new Change(
                batch.change(row),
                (Integer) batch.columns().get(0).getObject(row),
                (Long) batch.columns().get(1).getObject(row),
                batch.columns().get(2).getObject(row).toString()));
      }
    }

    @Override
    public void endRun() {
      runs.add(run);
      run = new ArrayList<>();
    }

    @Override
    public long memory() {
      return 0;
    }

    @Override
    public void flush() {}

    @Override
    public List<List<Change>> finish() {
      return runs;
    }

    @Override
    public void close() {}
  }
}
