package io.flusstiering.arrow;

import static org.assertj.core.api.Assertions.assertThat;

import io.flusstiering.testing.RandomData;
import io.flusstiering.testing.Values;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.fluss.record.ChangeType;
import org.apache.fluss.row.GenericRow;
import org.apache.fluss.types.RowType;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class ColumnCopierTest {
  static IntStream seeds() {
    return IntStream.range(0, 20);
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void copiesRangesAndPicksIntoReusedColumns(int seed) {
    RandomData data = new RandomData(seed);
    RowType type = seed == 0 ? RandomData.everyType() : data.rowType();
    List<GenericRow> rows = data.rows(type, 200);
    Random random = new Random(seed);
    try (BufferAllocator allocator = new RootAllocator();
        RowBatcher source = new RowBatcher(type, allocator);
        ColumnCopier copier = new ColumnCopier(type, allocator)) {
      rows.forEach(row -> source.add(ChangeType.INSERT, row));
      for (int use = 0; use < 4; use++) {
        List<GenericRow> expected = new ArrayList<>();
        for (int step = random.nextInt(8); step >= 0; step--) {
          int from = random.nextInt(200);
          int to = random.nextInt(from, 201);
          if (random.nextBoolean()) {
            copier.append(source.batch().columns(), from, to);
            expected.addAll(rows.subList(from, to));
          } else {
            int[] index = random.ints(200, 0, 200).toArray();
            copier.gather(source.batch().columns(), index, from, to);
            IntStream.range(from, to).forEach(i -> expected.add(rows.get(index[i])));
          }
        }
        assertThat(copier.size()).isEqualTo(expected.size());
        ValueReader.Rows reader = ValueReader.rows(type);
        for (int i = 0; i < expected.size(); i++) {
          assertThat(Values.of(type, reader.read(copier.columns(), i)))
              .isEqualTo(Values.of(type, expected.get(i)));
        }
        copier.clear();
        if (use == 1) {
          copier.release();
          assertThat(copier.memory()).isZero();
        }
      }
    }
  }
}
