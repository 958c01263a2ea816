package io.flusstiering.e2e.mirrors;

import io.flusstiering.CommitReport;
import io.flusstiering.FlussTiering;
import java.util.HashMap;
import java.util.Map;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.types.Row;
import org.apache.flink.util.CloseableIterator;

/** Copies one table in every way that a program can. It needs only Flink and the bundles. */
public final class UserProgram {
  private UserProgram() {}

  /** Takes options as {@code key=value}, and Flink's settings as {@code -Dkey=value}. */
  public static void main(String[] args) throws Exception {
    Map<String, String> options = new HashMap<>();
    Configuration flink = new Configuration();
    for (String arg : args) {
      String[] pair = arg.split("=", 2);
      if (arg.startsWith("-D")) {
        flink.setString(pair[0].substring(2), pair[1]);
      } else {
        options.put(pair[0], pair[1]);
      }
    }
    options.put("target.table", "sql_mirror");
    try (CloseableIterator<Row> reports = query(flink, options)) {
      System.out.println("sql_mirror " + reports.next());
    }
    options.put("bounded", "true");
    for (String mode : new String[] {"streaming", "batch"}) {
      flink.setString("execution.runtime-mode", mode);
      options.put("target.table", "sql_" + mode);
      query(flink, options).forEachRemaining(row -> System.out.println("sql_" + mode + " " + row));
    }
    var env = StreamExecutionEnvironment.getExecutionEnvironment(flink);
    for (CommitReport report :
        FlussTiering.mirror(options.get("tables"))
            .options(options)
            .option("target.table", "datastream")
            .attachTo(env)
            .rebalance()
            .filter(report -> report.commitTime() != null)
            .executeAndCollect(2)) {
      System.out.println("datastream " + Row.of(report.rowCount(), report.writePath()));
    }
  }

  private static CloseableIterator<Row> query(Configuration flink, Map<String, String> options) {
    StringBuilder with = new StringBuilder("'connector' = 'fluss-tiering'");
    options.forEach((key, value) -> with.append(", '%s' = '%s'".formatted(key, value)));
    TableEnvironment sql = TableEnvironment.create(flink);
    sql.executeSql(
        "CREATE TABLE commits (row_count BIGINT, write_path STRING) WITH (" + with + ")");
    return sql.executeSql("SELECT * FROM commits").collect();
  }
}
