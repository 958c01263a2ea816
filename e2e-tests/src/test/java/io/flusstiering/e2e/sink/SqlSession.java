package io.flusstiering.e2e.sink;

import io.flusstiering.e2e.harness.RunningJob;
import io.flusstiering.playground.SqlClient;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.api.Schema;
import org.apache.flink.table.api.bridge.java.StreamTableEnvironment;
import org.apache.flink.table.connector.ChangelogMode;
import org.apache.flink.types.Row;
import org.apache.flink.util.CloseableIterator;

/** A Flink SQL session with Flink's default settings. */
final class SqlSession {
  /** How a statement runs. */
  enum Mode {
    BATCH,
    STREAMING,
    CHECKPOINTS
  }

  private final Mode mode;
  private final StreamExecutionEnvironment environment;
  private final StreamTableEnvironment sql;

  SqlSession(Mode mode, int parallelism) {
    this.mode = mode;
    Configuration config = RunningJob.loopback();
    config.setString("execution.runtime-mode", mode == Mode.BATCH ? "batch" : "streaming");
    config.setString("parallelism.default", Integer.toString(parallelism));
    config.setString("restart-strategy.type", "none");
    if (mode == Mode.CHECKPOINTS) {
      config.setString("execution.checkpointing.interval", "10 ms");
    }
    environment = StreamExecutionEnvironment.getExecutionEnvironment(config);
    sql = StreamTableEnvironment.create(environment);
  }

  /** Declares {@code table} as the sink {@code t}. Each of {@code options} is {@code key=value}. */
  SqlSession declareSink(SinkTable table, String columns, String... options) {
    sql.executeSql("DROP TEMPORARY TABLE IF EXISTS t");
    sql.executeSql(
        "CREATE TEMPORARY TABLE t %s WITH (%s)".formatted(columns, formatOptions(table, options)));
    return this;
  }

  static String formatOptions(SinkTable table, String... options) {
    Map<String, String> all = table.options();
    all.put("connector", "fluss-tiering-sink");
    Stream.of(options)
        .map(option -> option.split("=", 2))
        .forEach(option -> all.put(option[0], option[1]));
    return SqlClient.options(all);
  }

  /** Declares a view of INT columns over {@code changes}, whose key is the first column. */
  SqlSession declareChangelog(String name, List<Row> changes, String... columns) {
    TypeInformation<Row> type =
        Types.ROW_NAMED(
            columns,
            Collections.nCopies(columns.length, Types.INT).toArray(TypeInformation<?>[]::new));
    // The delay lets checkpoints fall between any two changes.
    long delayNanos = mode == Mode.CHECKPOINTS ? 5_000_000 : 0;
    DataStream<Row> stream =
        environment
            .fromData(changes, type)
            .setParallelism(1)
            .map(
                row -> {
                  LockSupport.parkNanos(delayNanos);
                  return row;
                },
                type)
            .setParallelism(1);
    Schema.Builder schema = Schema.newBuilder().primaryKey(columns[0]);
    Stream.of(columns).forEach(column -> schema.column(column, "INT NOT NULL"));
    sql.createTemporaryView(
        name,
        sql.fromChangelogStream(
            stream,
            schema.build(),
            mode == Mode.BATCH ? ChangelogMode.insertOnly() : ChangelogMode.all()));
    return this;
  }

  SqlSession set(String key, String value) {
    sql.getConfig().set(key, value);
    return this;
  }

  /** Plans and submits {@code statement}, and does not wait for it. */
  void submit(String statement) {
    sql.executeSql(statement);
  }

  void execute(String... statements) throws Exception {
    for (String statement : statements) {
      sql.executeSql(statement).await(2, TimeUnit.MINUTES);
    }
  }

  List<List<Object>> query(String query) throws Exception {
    List<List<Object>> rows = new ArrayList<>();
    try (CloseableIterator<Row> result = sql.executeSql(query).collect()) {
      result.forEachRemaining(
          row -> rows.add(IntStream.range(0, row.getArity()).mapToObj(row::getField).toList()));
    }
    return rows;
  }
}
