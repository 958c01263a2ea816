package io.flusstiering.round;

import java.io.Serializable;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** One log of a Fluss table. */
public record Bucket(@Nullable Long partitionId, int id) implements Serializable {
  /**
   * As snapshots store a number for each bucket: {@code [<partition id>/]<bucket>=<number>,...}.
   */
  public static String format(Map<Bucket, Long> numbers) {
    return numbers.entrySet().stream()
        .map(
            entry -> {
              Bucket bucket = entry.getKey();
              String partition = bucket.partitionId() == null ? "" : bucket.partitionId() + "/";
              return partition + bucket.id() + "=" + entry.getValue();
            })
        .sorted()
        .collect(Collectors.joining(","));
  }

  public static Map<Bucket, Long> parse(String text) {
    Map<Bucket, Long> numbers = new HashMap<>();
    for (String entry : text.isEmpty() ? new String[0] : text.split(",", -1)) {
      int slash = entry.indexOf('/');
      int equals = entry.indexOf('=');
      numbers.put(
          new Bucket(
              slash < 0 ? null : Long.valueOf(entry.substring(0, slash)),
              Integer.parseInt(entry.substring(slash + 1, equals))),
          Long.valueOf(entry.substring(equals + 1)));
    }
    return numbers;
  }

  @Override
  public String toString() {
    return partitionId == null ? "bucket " + id : "bucket " + id + " of partition " + partitionId;
  }
}
