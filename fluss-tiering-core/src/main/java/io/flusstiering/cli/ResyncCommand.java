package io.flusstiering.cli;

import static org.apache.flink.configuration.ConfigOptions.key;

import io.flusstiering.options.JobOptions;
import io.flusstiering.options.Options;
import io.flusstiering.options.Startup;
import io.flusstiering.round.Engine;
import io.flusstiering.round.ResyncMode;
import io.flusstiering.round.SourceTable;
import io.flusstiering.round.TieringException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.Configuration;

/** Rebuilds lake tables from Fluss, or accepts their gaps, one after the other in this process. */
final class ResyncCommand implements Command {
  private static final ConfigOption<Boolean> CONFIRM =
      key("confirm")
          .booleanType()
          .defaultValue(false)
          .withDescription("Rebuild even if the lake table has rows that Fluss does not.");
  private static final ConfigOption<Boolean> ACCEPT_GAP =
      key("accept-gap")
          .booleanType()
          .defaultValue(false)
          .withDescription(
              "Do not rebuild: keep the lake table's rows, and go on without what is lost.");
  private static final ConfigOption<Boolean> DRY_RUN =
      key("dry-run")
          .booleanType()
          .defaultValue(false)
          .withDescription("Say what a rebuild would replace, and change nothing.");

  @Override
  public String name() {
    return "resync";
  }

  @Override
  public String summary() {
    return "Rebuilds lake tables from Fluss and ends their pause. Takes --tables and the job's flags.";
  }

  @Override
  public List<ConfigOption<?>> options() {
    return Stream.concat(Inspections.OPTIONS.stream(), Stream.of(CONFIRM, ACCEPT_GAP, DRY_RUN))
        .toList();
  }

  @Override
  public Execution prepare(Map<String, String> given, Configuration flink) {
    Map<String, String> rest = new HashMap<>(given);
    ResyncMode mode = takeMode(rest);
    // An export's flags name its table too. At 'latest', a rebuild would leave the table empty.
    rest.remove(Options.BOUNDED.key());
    rest.remove(Options.SAVE_MODE.key());
    if (Startup.parse(rest.getOrDefault(Options.STARTUP.key(), "earliest"))
        instanceof Startup.Latest) {
      rest.remove(Options.STARTUP.key());
    }
    if (!rest.containsKey(Options.TABLES.key())) {
      throw TieringException.permanent(
          "Option 'tables' is missing. Name the tables to resync, as in shop.orders.");
    }
    JobOptions options = new JobOptions(rest);
    return () -> {
      try (Engine engine = Inspections.connect(options)) {
        resyncAll(engine, mode);
      }
    };
  }

  private static ResyncMode takeMode(Map<String, String> options) {
    boolean confirms = Arguments.takeSwitch(options, CONFIRM);
    boolean acceptsGap = Arguments.takeSwitch(options, ACCEPT_GAP);
    boolean isDryRun = Arguments.takeSwitch(options, DRY_RUN);
    if (acceptsGap && (confirms || isDryRun)) {
      throw TieringException.permanent(
          "Options 'confirm' and 'dry-run' are for a rebuild, which 'accept-gap' does not make. Give one or the other.");
    }
    if (acceptsGap) {
      return ResyncMode.ACCEPT_GAP;
    }
    if (isDryRun) {
      return ResyncMode.DRY_RUN;
    }
    return confirms ? ResyncMode.REBUILD_CONFIRMED : ResyncMode.REBUILD;
  }

  private static void resyncAll(Engine engine, ResyncMode mode) {
    List<SourceTable> tables = engine.tiered();
    int failureCount = 0;
    for (SourceTable table : tables) {
      try {
        engine.resync(table, mode, line -> System.out.println(table + ": " + line));
      } catch (TieringException e) {
        System.out.println(table + ": " + e.getMessage());
        failureCount++;
      }
    }
    if (failureCount > 0) {
      throw TieringException.permanent(
          "%d of %d tables were not resynced.".formatted(failureCount, tables.size()));
    }
  }
}
