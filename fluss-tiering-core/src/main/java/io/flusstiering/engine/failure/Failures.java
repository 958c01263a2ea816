package io.flusstiering.engine.failure;

import io.flusstiering.lake.CommitRefusedException;
import io.flusstiering.lake.LakeException;
import io.flusstiering.options.JobOptions;
import io.flusstiering.round.TieringException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.apache.flink.util.ExceptionUtils;
import org.apache.fluss.exception.AuthenticationException;
import org.apache.fluss.exception.AuthorizationException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Puts whatever a library has thrown into one line without secrets. */
public final class Failures {
  private static final Logger LOG = LoggerFactory.getLogger(Failures.class);
  private static final int MOST_CAUSES = 8;

  private final JobOptions options;

  public Failures(JobOptions options) {
    this.options = options;
  }

  public TieringException explain(Throwable failure) {
    if (LOG.isDebugEnabled()) {
      LOG.debug("{}", options.redact(ExceptionUtils.stringifyException(failure)));
    }
    // First, because a lake may have wrapped it in words of its own.
    for (Throwable cause : chain(failure)) {
      Optional<String> advice = Jars.advice(cause);
      if (advice.isPresent()) {
        return TieringException.permanent(options.redact(advice.get()));
      }
    }
    for (Throwable cause : chain(failure)) {
      String message = options.redact(String.valueOf(cause.getMessage()));
      if (cause instanceof TieringException known) {
        return known.isPermanent()
            ? TieringException.permanent(message)
            : TieringException.passing(message);
      }
      if (cause instanceof LakeException) {
        return TieringException.permanent(message);
      }
      if (cause instanceof CommitRefusedException) {
        return TieringException.passing(message.endsWith(".") ? message : message + ".");
      }
      if (cause instanceof AuthenticationException || cause instanceof AuthorizationException) {
        return TieringException.permanent(
            "Fluss refuses this job: %s. Check the 'fluss.client.security.*' options and the ACLs."
                .formatted(message));
      }
      if (message.contains("--add-opens")) {
        return TieringException.permanent(
            "Arrow needs the JVM flag --add-opens=java.base/java.nio=ALL-UNNAMED. Add it to Flink's"
                + " 'env.java.opts.all'.");
      }
    }
    return TieringException.passing(summary(failure));
  }

  public String describe(Throwable failure) {
    return String.valueOf(explain(failure).getMessage());
  }

  private String summary(Throwable failure) {
    List<String> parts = new ArrayList<>();
    for (Throwable cause : chain(failure)) {
      // A wrapper's message is often just its cause again.
      if (cause.getCause() == null || !cause.getCause().toString().equals(cause.getMessage())) {
        String message = String.valueOf(cause.getMessage()).lines().findFirst().orElse("");
        parts.add(cause.getClass().getSimpleName() + ": " + message.strip());
      }
    }
    return options.redact(String.join(", from ", parts));
  }

  private static List<Throwable> chain(Throwable failure) {
    List<Throwable> chain = new ArrayList<>();
    for (Throwable t = failure; t != null && chain.size() < MOST_CAUSES; t = t.getCause()) {
      chain.add(t);
    }
    return chain;
  }
}
