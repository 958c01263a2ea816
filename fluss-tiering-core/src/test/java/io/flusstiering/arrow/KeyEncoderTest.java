package io.flusstiering.arrow;

import static org.assertj.core.api.Assertions.assertThat;

import io.flusstiering.testing.RandomData;
import io.flusstiering.testing.Values;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.fluss.record.ChangeType;
import org.apache.fluss.row.GenericArray;
import org.apache.fluss.row.GenericRow;
import org.apache.fluss.types.DataField;
import org.apache.fluss.types.DataTypes;
import org.apache.fluss.types.RowType;
import org.junit.jupiter.api.Test;

class KeyEncoderTest {

  @Test
  void keysOfEveryTypeAreEqualExactlyIfTheirValuesAre() {
    for (DataField column : RandomData.everyType().getFields()) {
      RowType type = new RowType(List.of(column));
      List<GenericRow> rows = new RandomData(1).rows(type, 200);
      List<String> keys = keys(type, rows);
      List<List<Object>> values = rows.stream().map(row -> Values.of(type, row)).toList();

      assertThat(keys.stream().map(keys::indexOf))
          .as("the first row with the same %s", column.getName())
          .containsExactlyElementsOf(values.stream().map(values::indexOf).toList());
    }
  }

  @Test
  void anElementCannotPassForOneOfTheNextArray() {
    RowType type = RowType.of(DataTypes.ARRAY(DataTypes.INT()), DataTypes.ARRAY(DataTypes.INT()));
    GenericArray empty = new GenericArray(new Object[0]);
    GenericArray ofNull = new GenericArray(new Object[1]);
    List<GenericRow> rows =
        List.of(
            GenericRow.of(ofNull, empty),
            GenericRow.of(empty, ofNull),
            GenericRow.of(empty, null),
            GenericRow.of(null, empty));

    assertThat(keys(type, rows)).doesNotHaveDuplicates();
  }

  private static List<String> keys(RowType type, List<GenericRow> rows) {
    KeyEncoder encoder = new KeyEncoder(type, type.getFieldNames());
    List<String> keys = new ArrayList<>();
    try (BufferAllocator allocator = new RootAllocator();
        RowBatcher batcher = new RowBatcher(type, allocator)) {
      rows.forEach(row -> batcher.add(ChangeType.INSERT, row));
      RecordBatch batch = batcher.batch();
      for (int row = 0; row < rows.size(); row++) {
        encoder.encode(batch.columns(), row);
        keys.add(HexFormat.of().formatHex(encoder.bytes(), 0, encoder.length()));
      }
    }
    return keys;
  }
}
