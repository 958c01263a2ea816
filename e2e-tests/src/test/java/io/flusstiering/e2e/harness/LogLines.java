package io.flusstiering.e2e.harness;

import java.util.ArrayList;
import java.util.List;
import org.apache.logging.log4j.LogManager;
import org.apache.logging.log4j.core.LogEvent;
import org.apache.logging.log4j.core.LoggerContext;
import org.apache.logging.log4j.core.appender.AbstractAppender;
import org.apache.logging.log4j.core.config.Property;

/** What the product has logged in this JVM, each event with the causes of its exception. */
public final class LogLines extends AbstractAppender {
  private static final int TAIL = 15;
  private static final List<String> LINES = new ArrayList<>();

  static {
    LogLines appender = new LogLines();
    appender.start();
    LoggerContext context = (LoggerContext) LogManager.getContext(false);
    context.getConfiguration().getLoggerConfig("io.flusstiering").addAppender(appender, null, null);
    context.updateLoggers();
  }

  private LogLines() {
    super("lines", null, null, true, Property.EMPTY_ARRAY);
  }

  /** A position to pass to {@link #since}. */
  public static synchronized int mark() {
    return LINES.size();
  }

  public static synchronized List<String> since(int mark) {
    return List.copyOf(LINES.subList(mark, LINES.size()));
  }

  public static String tail() {
    return String.join("\n", since(Math.max(0, mark() - TAIL)));
  }

  @Override
  public void append(LogEvent event) {
    StringBuilder line = new StringBuilder(event.getLevel() + " ");
    line.append(event.getMessage().getFormattedMessage());
    for (Throwable cause = event.getThrown(); cause != null; cause = cause.getCause()) {
      line.append(" <- ").append(cause);
    }
    synchronized (LogLines.class) {
      LINES.add(line.toString());
    }
  }
}
