package io.flusstiering.flink.source;

import io.flusstiering.flink.Job;
import org.apache.flink.api.connector.source.Boundedness;
import org.apache.flink.api.connector.source.Source;
import org.apache.flink.api.connector.source.SourceReader;
import org.apache.flink.api.connector.source.SourceReaderContext;
import org.apache.flink.api.connector.source.SplitEnumerator;
import org.apache.flink.api.connector.source.SplitEnumeratorContext;
import org.apache.flink.core.io.SimpleVersionedSerializer;

/** Writes Fluss's buckets to lake files, and emits {@link Message}s about them. */
final class TieringSource implements Source<byte[], Stateless, Stateless> {
  private static final long serialVersionUID = 1L;

  private final Job job;

  TieringSource(Job job) {
    this.job = job;
  }

  @Override
  public Boundedness getBoundedness() {
    return job.options().isExport() ? Boundedness.BOUNDED : Boundedness.CONTINUOUS_UNBOUNDED;
  }

  @Override
  public SourceReader<byte[], Stateless> createReader(SourceReaderContext context) {
    return new SplitReader(job, context);
  }

  @Override
  public SplitEnumerator<Stateless, Stateless> createEnumerator(
      SplitEnumeratorContext<Stateless> context) {
    return job.options().isExport()
        ? new ExportEnumerator(job.namedAsIn(context.metricGroup()), context)
        : new ContinuousEnumerator(job, context);
  }

  @Override
  public SplitEnumerator<Stateless, Stateless> restoreEnumerator(
      SplitEnumeratorContext<Stateless> context, Stateless state) {
    return createEnumerator(context);
  }

  @Override
  public SimpleVersionedSerializer<Stateless> getSplitSerializer() {
    return new Stateless.Serializer();
  }

  @Override
  public SimpleVersionedSerializer<Stateless> getEnumeratorCheckpointSerializer() {
    return new Stateless.Serializer();
  }
}
