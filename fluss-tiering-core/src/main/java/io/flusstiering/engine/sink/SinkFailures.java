package io.flusstiering.engine.sink;

import io.flusstiering.engine.failure.Failures;
import io.flusstiering.options.JobOptions;
import io.flusstiering.round.TieringException;
import java.io.IOException;
import org.apache.flink.util.TemporaryClassLoaderContext;
import org.apache.flink.util.function.SupplierWithException;

/** Names the sink's table in whatever goes wrong with it. */
public final class SinkFailures {
  private final Failures failures;
  private final String table;

  public SinkFailures(JobOptions options) {
    failures = new Failures(options);
    table = options.redact(SinkTarget.address(options).toString());
  }

  /** Runs a step for one of Flink's threads, through which the libraries look for their plugins. */
  @SuppressWarnings("try") // The context is a resource only to be closed.
  public <T> T explained(SupplierWithException<T, IOException> step) {
    try (var context = TemporaryClassLoaderContext.of(SinkFailures.class.getClassLoader())) {
      return step.get();
    } catch (IOException | RuntimeException | LinkageError | AssertionError e) {
      throw explain(e);
    }
  }

  public TieringException explain(Throwable failure) {
    TieringException reason = failures.explain(failure);
    String message = "Table %s: %s".formatted(table, reason.getMessage());
    return reason.isPermanent()
        ? TieringException.permanent(message)
        : TieringException.passing(message);
  }
}
