package io.flusstiering.cli;

import static org.apache.flink.configuration.ConfigOptions.key;

import io.flusstiering.isolation.Engines;
import io.flusstiering.options.JobOptions;
import io.flusstiering.round.StatusReader;
import io.flusstiering.round.TableStatus;
import io.flusstiering.round.TieringException;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.Configuration;

/** Shows how each table stands. It asks Fluss and the lake, so it needs no running job. */
final class StatusCommand implements Command {
  private static final Duration WATCH_INTERVAL = Duration.ofSeconds(5);
  private static final String CLEAR_SCREEN = "\u001b[H\u001b[2J";

  private static final ConfigOption<Boolean> WATCH =
      key("watch")
          .booleanType()
          .defaultValue(false)
          .withDescription("Ask again every 5 s, until interrupted.");
  private static final ConfigOption<Boolean> JSON =
      key("json")
          .booleanType()
          .defaultValue(false)
          .withDescription("Print a JSON array of the tables, on one line.");

  @Override
  public String name() {
    return "status";
  }

  @Override
  public String summary() {
    return "Shows each table's lag, last commit and last error. Takes the flags of the job or sink.";
  }

  @Override
  public List<ConfigOption<?>> options() {
    return Stream.concat(Inspections.OPTIONS.stream(), Stream.of(WATCH, JSON)).toList();
  }

  @Override
  public Execution prepare(Map<String, String> given, Configuration flink) {
    Map<String, String> rest = new HashMap<>(given);
    boolean watch = Arguments.takeSwitch(rest, WATCH);
    boolean json = Arguments.takeSwitch(rest, JSON);
    JobOptions options = JobOptions.ofAnyJob(rest);
    return () -> {
      try (StatusReader engine =
          options.isSink() ? Engines.createSinkInspector(options) : Inspections.connect(options)) {
        if (watch) {
          watch(engine, json);
        } else {
          System.out.println(ask(engine, json));
        }
      }
    };
  }

  private static void watch(StatusReader engine, boolean json) throws InterruptedException {
    String between = Terminal.isPresent() && !json ? CLEAR_SCREEN : "";
    while (!System.out.checkError()) {
      try {
        System.out.println(between + ask(engine, json) + (json ? "" : "\n"));
      } catch (TieringException outage) {
        System.err.println("fluss-tiering: " + outage.getMessage());
      }
      Thread.sleep(WATCH_INTERVAL.toMillis());
    }
  }

  private static String ask(StatusReader engine, boolean json) {
    List<TableStatus> tables = engine.status();
    return json ? StatusText.json(tables) : StatusText.table(tables, Instant.now());
  }
}
