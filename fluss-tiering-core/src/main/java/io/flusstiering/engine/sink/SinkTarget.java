package io.flusstiering.engine.sink;

import io.flusstiering.arrow.FlinkTypes;
import io.flusstiering.engine.targets.Lineage;
import io.flusstiering.engine.targets.Targets;
import io.flusstiering.lake.Bucketing;
import io.flusstiering.lake.LakeTable;
import io.flusstiering.lake.TableAddress;
import io.flusstiering.options.JobOptions;
import io.flusstiering.options.Options;
import io.flusstiering.round.SinkInput;
import io.flusstiering.round.Target;
import io.flusstiering.round.TieringException;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import org.apache.fluss.types.RowType;

/** The one lake table of a sink. */
public final class SinkTarget {

  private final Targets targets;
  private final String database;
  private final String name;

  public SinkTarget(JobOptions options, Targets targets) {
    this.targets = targets;
    database = database(options);
    name = name(options);
  }

  static TableAddress address(JobOptions options) {
    return Targets.address(database(options), name(options));
  }

  /** Drafts the table, or fits it to the rows. Empty if it is to be left alone. */
  Optional<Targets.Prepared> prepare(SinkInput input, int writers) throws IOException {
    RowType columns = FlinkTypes.columns(input.type(), input.key());
    Optional<LakeTable> existing = find();
    if (existing.isPresent() && input.key().isEmpty() && !existing.get().primaryKey().isEmpty()) {
      // The job is built by now, and does not send a key's changes to one writer.
      throw TieringException.permanent(
          "The lake table has the primary key %s, but the sink has none. Declare it."
              .formatted(existing.get().primaryKey()));
    }
    Bucketing buckets = new Bucketing(List.of(), writers, "");
    return targets.prepare(
        database,
        name,
        new Targets.Source(
            columns, List.of(), List.of(), buckets, false, key -> true, input.statement()));
  }

  public Optional<LakeTable> find() throws IOException {
    return targets.find(database, name);
  }

  /** The table as it was loaded. */
  Target at(LakeTable lake) throws IOException {
    return Lineage.createTarget(database, name, lake);
  }

  private static String database(JobOptions options) {
    return options.find(Options.TARGET_DATABASE).orElse("");
  }

  private static String name(JobOptions options) {
    return options.find(Options.PATH).orElseGet(() -> options.get(Options.TARGET_TABLE));
  }
}
