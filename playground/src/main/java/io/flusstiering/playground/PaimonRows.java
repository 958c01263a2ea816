package io.flusstiering.playground;

import java.io.IOException;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.IntFunction;
import org.apache.paimon.data.DataGetters;
import org.apache.paimon.data.Decimal;
import org.apache.paimon.data.InternalArray;
import org.apache.paimon.data.InternalMap;
import org.apache.paimon.data.InternalRow;
import org.apache.paimon.data.Timestamp;
import org.apache.paimon.fs.Path;
import org.apache.paimon.fs.local.LocalFileIO;
import org.apache.paimon.table.FileStoreTableFactory;
import org.apache.paimon.table.Table;
import org.apache.paimon.table.source.ReadBuilder;
import org.apache.paimon.types.ArrayType;
import org.apache.paimon.types.DataType;
import org.apache.paimon.types.MapType;
import org.apache.paimon.types.RowType;
import org.apache.paimon.utils.InternalRowUtils;
import org.jspecify.annotations.Nullable;

/** Reads a local Paimon table as rows of the plain values that {@link Digest} takes. */
final class PaimonRows {
  private PaimonRows() {}

  static void forEach(String dir, List<String> columns, Consumer<List<?>> action)
      throws IOException {
    Table table = FileStoreTableFactory.create(LocalFileIO.create(), new Path(dir));
    RowType type = table.rowType().project(columns);
    ReadBuilder read = table.newReadBuilder().withReadType(type);
    read.newRead()
        .createReader(read.newScan().plan())
        .forEachRemaining(row -> action.accept(list(row, columns.size(), type::getTypeAt)));
  }

  private static List<?> list(DataGetters values, int count, IntFunction<DataType> types) {
    List<@Nullable Object> list = new ArrayList<>(count);
    for (int i = 0; i < count; i++) {
      Object value = InternalRowUtils.get(values, i, types.apply(i));
      list.add(value == null ? null : plain(value, types.apply(i)));
    }
    return list;
  }

  private static Object plain(Object value, DataType type) {
    return switch (type.getTypeRoot()) {
      case VARCHAR -> value.toString();
      case DECIMAL -> ((Decimal) value).toBigDecimal();
      case DATE -> LocalDate.ofEpochDay((int) value);
      case TIMESTAMP_WITHOUT_TIME_ZONE -> ((Timestamp) value).toLocalDateTime();
      case ARRAY -> array((InternalArray) value, ((ArrayType) type).getElementType());
      case MAP -> map((InternalMap) value, (MapType) type);
      case ROW ->
          list((InternalRow) value, ((RowType) type).getFieldCount(), ((RowType) type)::getTypeAt);
      default -> value;
    };
  }

  private static List<?> array(InternalArray array, DataType element) {
    return list(array, array.size(), i -> element);
  }

  private static Map<?, ?> map(InternalMap map, MapType type) {
    List<?> keys = array(map.keyArray(), type.getKeyType());
    List<?> values = array(map.valueArray(), type.getValueType());
    Map<Object, @Nullable Object> plain = new HashMap<>();
    for (int i = 0; i < keys.size(); i++) {
      plain.put(keys.get(i), values.get(i));
    }
    return plain;
  }
}
