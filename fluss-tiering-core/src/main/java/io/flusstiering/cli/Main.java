package io.flusstiering.cli;

import io.flusstiering.round.TieringException;
import java.util.Optional;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.runtime.client.JobCancellationException;
import org.apache.flink.util.ExceptionUtils;
import org.apache.flink.util.SerializedThrowable;

/** The service, or the command that the first word names. */
public final class Main {
  private Main() {}

  private static final int FAILED = 1;
  private static final int WRONG_OPTIONS = 2;

  public static void main(String[] words) throws Exception {
    Command.Execution execution;
    try {
      Arguments arguments = Arguments.parse(words);
      if (arguments.help()) {
        System.out.println(Help.text(arguments.command()));
        return;
      }
      execution =
          arguments
              .command()
              .prepare(arguments.options(), Configuration.fromMap(arguments.flink()));
    } catch (TieringException e) {
      exit(WRONG_OPTIONS, e);
      return;
    }
    try {
      execution.run();
    } catch (Exception e) {
      exit(FAILED, explanation(e).orElseThrow(() -> e));
    }
  }

  private static Optional<TieringException> explanation(Exception failure) {
    if (failure.getCause() instanceof JobCancellationException) {
      return Optional.of(TieringException.permanent("The job was cancelled."));
    }
    Throwable cause =
        ExceptionUtils.findThrowable(failure, SerializedThrowable.class)
            .map(remote -> remote.deserializeError(Main.class.getClassLoader()))
            .orElse(failure);
    return ExceptionUtils.findThrowable(failure, TieringException.class)
        .or(() -> ExceptionUtils.findThrowable(cause, TieringException.class));
  }

  private static void exit(int status, TieringException reason) {
    System.err.println("fluss-tiering: " + reason.getMessage());
    // Exiting inside a JobManager would end the cluster, so there the failure is thrown.
    if (StackWalker.getInstance()
        .walk(
            frames ->
                frames.anyMatch(f -> f.getClassName().contains(".deployment.application.")))) {
      throw reason;
    }
    System.exit(status);
  }
}
