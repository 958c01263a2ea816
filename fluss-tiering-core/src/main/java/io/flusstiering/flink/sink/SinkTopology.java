package io.flusstiering.flink.sink;

import io.flusstiering.flink.FinalCommit;
import io.flusstiering.flink.Job;
import io.flusstiering.options.JobOptions;
import io.flusstiering.options.Options;
import io.flusstiering.options.SaveMode;
import io.flusstiering.round.Run;
import io.flusstiering.round.SinkInput;
import io.flusstiering.round.TieringException;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Function;
import org.apache.flink.api.common.RuntimeExecutionMode;
import org.apache.flink.api.common.typeinfo.PrimitiveArrayTypeInfo;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.connector.source.Boundedness;
import org.apache.flink.api.dag.Transformation;
import org.apache.flink.configuration.CheckpointingOptions;
import org.apache.flink.configuration.ExecutionOptions;
import org.apache.flink.configuration.PipelineOptions;
import org.apache.flink.core.execution.CheckpointingMode;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.DataStreamSink;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.functions.sink.v2.DiscardingSink;
import org.apache.flink.streaming.api.operators.AbstractUdfStreamOperator;
import org.apache.flink.streaming.api.operators.ChainingStrategy;
import org.apache.flink.streaming.api.transformations.LegacySourceTransformation;
import org.apache.flink.streaming.api.transformations.PartitionTransformation;
import org.apache.flink.streaming.api.transformations.PhysicalTransformation;
import org.apache.flink.streaming.api.transformations.WithBoundedness;
import org.apache.flink.streaming.runtime.partitioner.GlobalPartitioner;
import org.apache.flink.streaming.runtime.partitioner.StreamPartitioner;
import org.apache.flink.table.data.RowData;
import org.jspecify.annotations.Nullable;

/**
 * Adds the sink's operators to a Flink program. Nothing is started or reached.
 *
 * <p>They are plain operators, because Flink's Sink API commits neither once for all writers nor
 * after the whole job.
 *
 * @param parallelism of the writers; by default that of their input
 * @param uids gives the uid, if any, for an operator's name
 */
public record SinkTopology(
    JobOptions options,
    SinkInput input,
    @Nullable Integer parallelism,
    Function<String, Optional<String>> uids) {
  private static final TypeInformation<byte[]> BYTES =
      PrimitiveArrayTypeInfo.BYTE_PRIMITIVE_ARRAY_TYPE_INFO;

  public DataStreamSink<?> attachTo(DataStream<RowData> rows) {
    StreamExecutionEnvironment env = rows.getExecutionEnvironment();
    String jobName = env.getConfiguration().getOptional(PipelineOptions.NAME).orElse("");
    Job job =
        new Job(
            options, new Run(UUID.randomUUID().toString(), jobName, System.currentTimeMillis()));
    DataStream<RowData> routed = input.key().isEmpty() ? rows : route(rows, new KeyHash(input));
    return isRun(rows) ? commitAtEnd(job, routed) : commitEachCheckpoint(job, routed);
  }

  @SuppressWarnings("deprecation") // Flink has no other hook for the end of the whole job.
  private DataStreamSink<?> commitAtEnd(Job job, DataStream<RowData> rows) {
    DataStream<byte[]> writers =
        rows.transform(name("Writer"), BYTES, new RunWriter.Factory(job, input));
    follow(rows, writers.getTransformation(), "writer");
    DataStreamSink<?> end =
        writers.writeUsingOutputFormat(new FinalCommit(job)).name(name("Committer"));
    follow(rows, end.getTransformation(), "end");
    return end;
  }

  private DataStreamSink<?> commitEachCheckpoint(Job job, DataStream<RowData> rows) {
    checkStreaming(rows.getExecutionEnvironment());
    DataStream<byte[]> writers =
        rows.transform(name("Writer"), BYTES, new CheckpointWriter(job, input));
    follow(rows, writers.getTransformation(), "writer");
    DataStream<byte[]> committer =
        route(writers, new GlobalPartitioner<>())
            .transform(name("Committer"), BYTES, new CheckpointCommitter(job, input))
            .forceNonParallel();
    uids.apply("committer").ifPresent(committer.getTransformation()::setUid);
    DataStreamSink<?> end = committer.sinkTo(new DiscardingSink<>()).name("End").setParallelism(1);
    uids.apply("end").ifPresent(end::uid);
    return end;
  }

  /**
   * A barrier that overtook files would commit a part of its checkpoint. One that overtook changes
   * would leave their order to Flink's rescaling.
   */
  private static <T> DataStream<T> route(DataStream<T> stream, StreamPartitioner<T> partitioner) {
    partitioner.disableUnalignedCheckpoints();
    return new DataStream<>(
        stream.getExecutionEnvironment(),
        new PartitionTransformation<>(stream.getTransformation(), partitioner));
  }

  /** Lets an operator run in the task that makes its rows. */
  private void follow(DataStream<RowData> rows, Transformation<?> operator, String uid) {
    operator.setParallelism(
        parallelism == null ? rows.getParallelism() : parallelism,
        parallelism != null || rows.getTransformation().isParallelismConfigured());
    // In Flink 1.20 an operator starts a chain of its own by default.
    ((PhysicalTransformation<?>) operator).setChainingStrategy(ChainingStrategy.ALWAYS);
    uids.apply(uid).ifPresent(operator::setUid);
  }

  /** A job that ends and takes no checkpoints can commit at its end, whatever its mode. */
  private static boolean isRun(DataStream<RowData> rows) {
    StreamExecutionEnvironment env = rows.getExecutionEnvironment();
    RuntimeExecutionMode mode = env.getConfiguration().get(ExecutionOptions.RUNTIME_MODE);
    boolean ends =
        ends(rows.getTransformation())
            && env.getTransformations().stream().allMatch(SinkTopology::ends);
    return mode == RuntimeExecutionMode.BATCH
        || (ends
            && (mode == RuntimeExecutionMode.AUTOMATIC
                || !env.getCheckpointConfig().isCheckpointingEnabled()));
  }

  private static boolean ends(Transformation<?> stream) {
    return stream.getTransitivePredecessors().stream()
        .allMatch(
            step ->
                !(step instanceof WithBoundedness source)
                    || source.getBoundedness() == Boundedness.BOUNDED
                    || readsInputFormat(step));
  }

  /** As SQL's VALUES does, which Flink calls unbounded. The class moved in Flink 2. */
  private static boolean readsInputFormat(Transformation<?> step) {
    return step instanceof LegacySourceTransformation<?> source
        && ((AbstractUdfStreamOperator<?, ?>) source.getOperator())
            .getUserFunction()
            .getClass()
            .getSimpleName()
            .equals("InputFormatSourceFunction");
  }

  private void checkStreaming(StreamExecutionEnvironment env) {
    refuseIf(
        options.get(Options.SAVE_MODE) != SaveMode.APPEND,
        "INSERT OVERWRITE and 'save-mode' are for batch jobs. Set 'execution.runtime-mode' to"
            + " batch, or append.");
    refuseIf(
        !env.getCheckpointConfig().isCheckpointingEnabled(),
        "The sink commits at checkpoints, and this job takes none, so no row would ever show. Set"
            + " 'execution.checkpointing.interval' before the sink is added.");
    refuseIf(
        env.getCheckpointConfig().getCheckpointingConsistencyMode()
            != CheckpointingMode.EXACTLY_ONCE,
        "With at-least-once checkpoints the sink would double rows. Set"
            + " 'execution.checkpointing.mode' to EXACTLY_ONCE.");
    refuseIf(
        !env.getConfiguration().get(CheckpointingOptions.ENABLE_CHECKPOINTS_AFTER_TASKS_FINISH),
        "Without a final checkpoint the sink would lose its last rows. Set '%s' to true."
            .formatted(CheckpointingOptions.ENABLE_CHECKPOINTS_AFTER_TASKS_FINISH.key()));
  }

  private void refuseIf(boolean wrong, String message) {
    if (wrong) {
      throw TieringException.permanent("Table %s: %s".formatted(target(), message));
    }
  }

  private String name(String role) {
    return role + ": " + target();
  }

  private String target() {
    return options.redact(
        options
            .find(Options.PATH)
            .orElse(
                options.get(Options.TARGET_DATABASE) + "." + options.get(Options.TARGET_TABLE)));
  }
}
