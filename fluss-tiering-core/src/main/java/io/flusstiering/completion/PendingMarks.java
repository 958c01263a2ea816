package io.flusstiering.completion;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.URLDecoder;
import java.net.URLEncoder;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * The partitions that were written and are not known to be marked since. They are stored with the
 * very snapshot that writes them, so no crash can lose one. docs/formats.md has the format.
 */
final class PendingMarks {
  private PendingMarks() {}

  static final String PROPERTY = "fluss-tiering.pending";

  /**
   * A partition's last write.
   *
   * @param watermark the table's before that write
   */
  record LastWrite(long millis, @Nullable Long watermark) {}

  static SortedMap<String, LastWrite> read(Map<String, String> properties) {
    SortedMap<String, LastWrite> pending = new TreeMap<>();
    for (String field : Fields.of(properties, PROPERTY)) {
      List<String> parts = List.of(field.split(",", -1));
      pending.put(
          URLDecoder.decode(parts.get(0), UTF_8),
          new LastWrite(
              Long.parseLong(parts.get(1)),
              parts.get(2).isEmpty() ? null : Long.valueOf(parts.get(2))));
    }
    return pending;
  }

  static String format(SortedMap<String, LastWrite> pending) {
    return Fields.join(
        pending.entrySet().stream()
            .map(
                entry -> {
                  LastWrite last = entry.getValue();
                  return URLEncoder.encode(entry.getKey(), UTF_8)
                      + ","
                      + last.millis()
                      + ","
                      + (last.watermark() == null ? "" : last.watermark());
                })
            .toArray(String[]::new));
  }
}
