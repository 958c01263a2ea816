package io.flusstiering.e2e.sink;

import static org.assertj.core.api.Assertions.assertThat;

import io.flusstiering.e2e.harness.RunningJob;
import io.flusstiering.e2e.harness.TestLake;
import io.flusstiering.testing.Pairs;
import java.io.IOException;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.stream.LongStream;
import org.apache.flink.api.common.io.FinalizeOnMaster;
import org.apache.flink.api.common.io.OutputFormat;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.runtime.typeutils.InternalTypeInfo;
import org.apache.flink.types.RowKind;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The sink beside other sinks in one batch job. */
class BatchJobTest {
  private static final Set<String> FAILED_FINALIZERS = ConcurrentHashMap.newKeySet();

  @Test
  void sinksWithDifferentKeysGetTheirOwnShuffle() throws Exception {
    SinkTable byId = SinkTable.of(TestLake.PAIMON);
    SinkTable byA = SinkTable.of(TestLake.ICEBERG);
    runBatchJob(
        environment -> {
          DataStream<RowData> rows = createRows(environment, 1000);
          byId.sink().uid("id").primaryKey("id").attachTo(rows);
          byA.sink().uid("a").primaryKey("a").attachTo(rows);
        });
    byId.assertHolds(LongStream.range(1000 - 13, 1000).mapToObj(BatchJobTest::getValues).toList());
    byA.assertHolds(LongStream.range(1000 - 17, 1000).mapToObj(BatchJobTest::getValues).toList());
  }

  @ParameterizedTest
  @EnumSource
  @SuppressWarnings("deprecation") // Only an output format has a finalizer.
  void commitsOnceIfAnotherFinalizerFails(TestLake lake) throws Exception {
    SinkTable table = SinkTable.of(lake);
    String key = table.dir().toString();
    new SqlSession(SqlSession.Mode.BATCH, 1)
        .declareSink(table, "(id BIGINT, a STRING, b STRING)")
        .execute("INSERT INTO t VALUES (0, 'a', 'b')");
    runBatchJob(
        environment -> {
          DataStream<RowData> rows = createRows(environment, 10);
          table.sink().attachTo(rows);
          rows.rebalance()
              .map(row -> row, rows.getType())
              .rebalance()
              .writeUsingOutputFormat(new FailingFinalizer(key));
        });
    assertThat(FAILED_FINALIZERS).contains(key);
    assertThat(table.rows()).hasSize(11);
    assertThat(lake.unreferencedFiles(table.dir())).isEmpty();
  }

  private static void runBatchJob(Consumer<StreamExecutionEnvironment> program) throws Exception {
    Configuration config = RunningJob.loopback();
    Pairs.parse(
            "execution.runtime-mode=batch restart-strategy.type=fixed-delay restart-strategy.fixed-delay.delay=10ms")
        .forEach(config::setString);
    try (RunningJob job = RunningJob.start(program, config)) {
      job.awaitEnd();
    }
  }

  private static DataStream<RowData> createRows(
      StreamExecutionEnvironment environment, long rowCount) {
    return environment
        .fromSequence(0, rowCount - 1)
        .setParallelism(1)
        .map(
            i -> Feed.row(RowKind.INSERT, i % 13, "a" + i % 17, "b" + i),
            InternalTypeInfo.<RowData>of(Feed.TYPE.getLogicalType()))
        .setParallelism(1);
  }

  private static List<Object> getValues(long i) {
    return List.of(i % 13, "a" + i % 17, "b" + i);
  }

  /** Fails the first time that it is finalized. */
  private record FailingFinalizer(String key) implements OutputFormat<RowData>, FinalizeOnMaster {
    @Override
    public void finalizeGlobal(FinalizationContext context) throws IOException {
      if (FAILED_FINALIZERS.add(key)) {
        throw new IOException("First finalization");
      }
    }

    @Override
    public void configure(Configuration parameters) {}

    @Override
    public void open(InitializationContext context) {}

    @Override
    public void writeRecord(RowData row) {}

    @Override
    public void close() {}
  }
}
