package io.flusstiering.cli;

import io.flusstiering.flink.source.Message;
import java.io.IOException;
import java.util.List;
import org.apache.flink.api.common.JobExecutionResult;
import org.apache.flink.api.common.accumulators.ListAccumulator;
import org.apache.flink.api.common.functions.OpenContext;
import org.apache.flink.api.common.functions.RichFlatMapFunction;
import org.apache.flink.util.Collector;
import org.jspecify.annotations.Nullable;

/**
 * Shows an export's progress from within a job in this JVM. Its cluster is gone as soon as the job
 * ends, and a client that was still collecting its messages would log that data may be lost.
 */
final class LocalExport extends RichFlatMapFunction<byte[], String> {
  private static final long serialVersionUID = 1;
  private static final String FINISHED = "fluss-tiering-finished";

  private final ListAccumulator<byte[]> finished = new ListAccumulator<>();
  private transient @Nullable ExportProgress progress;

  static void summarize(JobExecutionResult result) throws IOException, ClassNotFoundException {
    ExportProgress summary = ExportProgress.onConsole();
    List<byte[]> messages = result.getAccumulatorResult(FINISHED);
    for (byte[] message : messages) {
      summary.show(Message.fromBytes(message));
    }
    summary.summarize();
  }

  @Override
  public void open(OpenContext context) {
    getRuntimeContext().addAccumulator(FINISHED, finished);
    progress = ExportProgress.onConsole();
  }

  @Override
  public void flatMap(byte[] bytes, Collector<String> unused) throws Exception {
    Message message = Message.fromBytes(bytes);
    if (message instanceof Message.Finished) {
      finished.add(bytes);
    } else if (progress != null) {
      progress.show(message);
    }
  }

  @Override
  public void close() {
    if (progress != null) {
      progress.end();
    }
  }
}
