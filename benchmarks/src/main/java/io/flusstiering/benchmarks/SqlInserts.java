package io.flusstiering.benchmarks;

import io.flusstiering.playground.Loopback;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.core.memory.DataInputDeserializer;
import org.apache.flink.core.memory.DataInputViewStreamWrapper;
import org.apache.flink.core.memory.DataOutputSerializer;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.api.bridge.java.StreamTableEnvironment;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.binary.BinaryRowData;
import org.apache.flink.table.runtime.typeutils.BinaryRowDataSerializer;
import org.apache.flink.table.runtime.typeutils.InternalTypeInfo;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.logical.utils.LogicalTypeParser;
import org.apache.flink.util.Collector;

/**
 * Runs a script of Flink SQL and times each INSERT, from its first row to its job's end. The view
 * {@code items} has rows from memory, as they come out of a shuffle, so that the time is the
 * sink's.
 */
final class SqlInserts {
  /** Leads a line with an INSERT's CPU time and wall time, in nanoseconds. */
  static final String TIMED = "timed ";

  static final int WRITERS = 2;

  private record Clocks(Duration cpu, long nanos) {
    static Clocks now() {
      return new Clocks(
          ProcessHandle.current().info().totalCpuDuration().orElseThrow(), System.nanoTime());
    }
  }

  /** Each writer's rows in one array, which gives the collector no work. */
  private static final List<DataOutputSerializer> PARTS = new ArrayList<>();

  private static final AtomicReference<Clocks> FIRST_ROW = new AtomicReference<>();

  private SqlInserts() {}

  /** Takes the rows' columns, a file that {@link FlinkRows} wrote, and the statements. */
  public static void main(String[] args) throws Exception {
    RowType type = rowType(args[0]);
    int columns = type.getFieldCount();
    load(columns, Path.of(args[1]));
    Configuration flink = Configuration.fromMap(Loopback.FLINK_SETTINGS);
    flink.setString("rest.bind-port", "0");
    flink.setString("parallelism.default", Integer.toString(WRITERS));
    flink.setString("pipeline.object-reuse", "true");
    flink.setString("heartbeat.timeout", "3600000");
    // Only the final checkpoint is taken, so a slower sink makes no more commits than a faster one.
    flink.setString("execution.checkpointing.interval", "1000 d");
    StreamExecutionEnvironment env = StreamExecutionEnvironment.getExecutionEnvironment(flink);
    StreamTableEnvironment sql = StreamTableEnvironment.create(env);
    sql.createTemporaryView(
        "items",
        env.fromSequence(0, WRITERS - 1)
            .flatMap(
                (part, out) -> emit(PARTS.get(part.intValue()), columns, out),
                InternalTypeInfo.of(type)));
    for (String statement : List.of(args).subList(2, args.length)) {
      sql.executeSql(statement).await();
      Clocks start = FIRST_ROW.getAndSet(null);
      if (start != null) {
        Clocks end = Clocks.now();
        System.out.println(
            TIMED + end.cpu().minus(start.cpu()).toNanos() + " " + (end.nanos() - start.nanos()));
      }
    }
    // The lakes leave thread pools running.
    System.exit(0);
  }

  private static void emit(DataOutputSerializer part, int columns, Collector<RowData> out)
      throws IOException {
    FIRST_ROW.compareAndSet(null, Clocks.now());
    BinaryRowDataSerializer serializer = new BinaryRowDataSerializer(columns);
    BinaryRowData row = serializer.createInstance();
    var in = new DataInputDeserializer(part.getSharedBuffer(), 0, part.length());
    while (in.available() > 0) {
      out.collect(serializer.deserialize(row, in));
    }
  }

  private static void load(int columns, Path file) throws IOException {
    BinaryRowDataSerializer serializer = new BinaryRowDataSerializer(columns);
    BinaryRowData row = serializer.createInstance();
    long size = Files.size(file);
    try (var in =
        new DataInputViewStreamWrapper(new BufferedInputStream(Files.newInputStream(file)))) {
      for (long read = 0; PARTS.size() < WRITERS; ) {
        DataOutputSerializer part = new DataOutputSerializer(1 << 20);
        while (part.length() < size / WRITERS + 1 && read + part.length() < size) {
          serializer.serialize(serializer.deserialize(row, in), part);
        }
        read += part.length();
        PARTS.add(part);
      }
    }
  }

  static RowType rowType(String columns) {
    return (RowType)
        LogicalTypeParser.parse("ROW(" + columns + ")", SqlInserts.class.getClassLoader());
  }
}
