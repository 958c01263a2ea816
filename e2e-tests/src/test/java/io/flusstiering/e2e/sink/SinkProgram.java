package io.flusstiering.e2e.sink;

import io.flusstiering.FlussTieringSink;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.api.DataTypes;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.runtime.typeutils.InternalTypeInfo;
import org.apache.flink.table.types.DataType;

/** A user's program that needs only Flink and a bundle. */
public final class SinkProgram {
  static final int ROWS = 400_000;

  private SinkProgram() {}

  /**
   * Takes {@code sql}, {@code slowly} or {@code quickly}, then options as {@code key=value} and
   * Flink's settings as {@code -Dkey=value}.
   */
  public static void main(String[] args) throws Exception {
    Map<String, String> options = new HashMap<>();
    Configuration flink = new Configuration();
    for (int i = 1; i < args.length; i++) {
      String[] pair = args[i].split("=", 2);
      if (pair[0].startsWith("-D")) {
        flink.setString(pair[0].substring(2), pair[1]);
      } else {
        options.put(pair[0], pair[1]);
      }
    }
    if (args[0].equals("sql")) {
      insert(flink, options);
    } else {
      stream(flink, options, args[0].equals("slowly") ? 1_000_000 : 0);
    }
  }

  private static void insert(Configuration flink, Map<String, String> options) throws Exception {
    StringBuilder with = new StringBuilder("'connector' = 'fluss-tiering-sink'");
    options.forEach((key, value) -> with.append(", '%s' = '%s'".formatted(key, value)));
    TableEnvironment sql = TableEnvironment.create(flink);
    sql.executeSql(
        "CREATE TABLE t (id BIGINT PRIMARY KEY NOT ENFORCED, a STRING, b ARRAY<INT>) WITH (%s)"
            .formatted(with));
    sql.executeSql("INSERT INTO t (id, a) VALUES (1, 'streaming')").await();
    flink.setString("execution.runtime-mode", "batch");
    sql = TableEnvironment.create(flink);
    sql.executeSql(
        "CREATE TABLE t (id BIGINT PRIMARY KEY NOT ENFORCED, a STRING, b ARRAY<INT>) WITH (%s)"
            .formatted(with));
    sql.executeSql("INSERT INTO t (id, b) VALUES (1, ARRAY[2, 3])").await();
  }

  private static void stream(Configuration flink, Map<String, String> options, long pauseNanos)
      throws Exception {
    DataType type = DataTypes.ROW(DataTypes.FIELD("id", DataTypes.BIGINT()));
    var env = StreamExecutionEnvironment.getExecutionEnvironment(flink);
    FlussTieringSink.forRows(type)
        .options(options)
        .uid("sink")
        .attachTo(
            env.fromSequence(0, ROWS - 1)
                .uid("numbers")
                .map(
                    id -> {
                      LockSupport.parkNanos(pauseNanos);
                      return (RowData) GenericRowData.of(id);
                    },
                    InternalTypeInfo.<RowData>of(type.getLogicalType())));
    env.execute();
  }
}
