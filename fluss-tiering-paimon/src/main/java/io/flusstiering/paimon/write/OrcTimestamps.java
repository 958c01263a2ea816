package io.flusstiering.paimon.write;

import io.flusstiering.lake.LakeException;
import java.time.Instant;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.paimon.CoreOptions;
import org.apache.paimon.data.GenericArray;
import org.apache.paimon.data.GenericMap;
import org.apache.paimon.data.GenericRow;
import org.apache.paimon.data.Timestamp;
import org.jspecify.annotations.Nullable;

/** Rejects the timestamps that Paimon's ORC files would return with another value. */
final class OrcTimestamps {
  /**
   * The writer converts earlier dates to the Julian calendar, and the reader does not convert back.
   */
  private static final long GREGORIAN_START_MILLIS =
      Instant.parse("1582-10-15T00:00:00Z").toEpochMilli();

  private OrcTimestamps() {}

  static boolean appliesTo(CoreOptions options) {
    return options.fileFormatString().equals("orc")
        || options.fileFormatPerLevel().containsValue("orc");
  }

  static void check(GenericRow row, List<String> columnNames) {
    for (int i = 0; i < row.getFieldCount(); i++) {
      check(row.getField(i), columnNames.get(i));
    }
  }

  private static void check(@Nullable Object value, String columnName) {
    if (value instanceof Timestamp time && time.getMillisecond() < GREGORIAN_START_MILLIS) {
      throw new LakeException(
          "Column '%s' has a timestamp before 1582-10-15, which Paimon's ORC files shift by several days. Set the table's 'file.format' to parquet or avro."
              .formatted(columnName));
    } else if (value instanceof GenericRow row) {
      IntStream.range(0, row.getFieldCount()).forEach(i -> check(row.getField(i), columnName));
    } else if (value instanceof GenericArray array) {
      Stream.of(array.toObjectArray()).forEach(element -> check(element, columnName));
    } else if (value instanceof GenericMap map) {
      check(map.keyArray(), columnName);
      check(map.valueArray(), columnName);
    }
  }
}
