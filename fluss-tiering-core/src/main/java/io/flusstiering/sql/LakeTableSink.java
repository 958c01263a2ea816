package io.flusstiering.sql;

import io.flusstiering.FlussTieringSink;
import io.flusstiering.flink.sink.SinkColumns;
import io.flusstiering.isolation.Engines;
import io.flusstiering.options.JobOptions;
import io.flusstiering.options.Options;
import io.flusstiering.options.SaveMode;
import io.flusstiering.round.SinkInput;
import io.flusstiering.round.SinkInspector;
import io.flusstiering.round.SinkInspector.ChangeSupport;
import io.flusstiering.round.SinkStatement;
import io.flusstiering.round.TieringException;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.flink.api.dag.Transformation;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.DataStreamSink;
import org.apache.flink.table.connector.ChangelogMode;
import org.apache.flink.table.connector.ProviderContext;
import org.apache.flink.table.connector.sink.DataStreamSinkProvider;
import org.apache.flink.table.connector.sink.DynamicTableSink;
import org.apache.flink.table.connector.sink.abilities.SupportsOverwrite;
import org.apache.flink.table.connector.sink.abilities.SupportsPartitioning;
import org.apache.flink.table.data.RowData;
import org.apache.flink.types.RowKind;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One INSERT into a lake table. Like {@link TieringTableSource}, it leaves the check of its options
 * until the factory has returned.
 */
final class LakeTableSink implements DynamicTableSink, SupportsOverwrite, SupportsPartitioning {
  private static final Logger LOG = LoggerFactory.getLogger(LakeTableSink.class);

  private final DeclaredTable declared;
  private final boolean createsTable;
  private boolean overwrite;
  private Map<String, String> staticPartition = Map.of();

  /** Null unless the query has updates or deletes. */
  private @Nullable ChangeSupport changeSupport;

  /**
   * Starts a sink.
   *
   * @param createsTable whether the statement is a {@code CREATE [OR REPLACE] TABLE … AS}
   */
  LakeTableSink(DeclaredTable declared, boolean createsTable) {
    this.declared = declared;
    this.createsTable = createsTable;
  }

  /** Flink reduces a change log to upserts only for a key that the table declares. */
  @Override
  public ChangelogMode getChangelogMode(ChangelogMode requested) {
    if (declared.primaryKey().isEmpty() || requested.containsOnly(RowKind.INSERT)) {
      return ChangelogMode.insertOnly();
    }
    if (changeSupport == null) {
      changeSupport = loadChangeSupport();
    }
    String retractionError = changeSupport.retractionError();
    if (retractionError != null
        && (requested.contains(RowKind.DELETE) || changeSupport.requiresBeforeImages())) {
      throw refusal("The query retracts rows. " + retractionError);
    }
    if (changeSupport.requiresBeforeImages()) {
      return ChangelogMode.all();
    }
    // Not ChangelogMode.upsert(), whose deletes may come without their ordering column.
    return ChangelogMode.newBuilder()
        .addContainedKind(RowKind.INSERT)
        .addContainedKind(RowKind.UPDATE_AFTER)
        .addContainedKind(RowKind.DELETE)
        .build();
  }

  @Override
  public void applyOverwrite(boolean replace) {
    overwrite = replace;
  }

  @Override
  public void applyStaticPartition(Map<String, String> partition) {
    staticPartition = Map.copyOf(partition);
  }

  @Override
  @SuppressWarnings("deprecation") // Flink 1.20 has no other way to learn the target columns.
  public SinkRuntimeProvider getSinkRuntimeProvider(Context context) {
    checkTargetIsNew();
    FlussTieringSink sink = FlussTieringSink.forRows(declared.rowType()).options(options());
    context
        .getTargetColumns()
        .filter(paths -> paths.length > 0)
        .ifPresent(paths -> sink.onlyColumns(carried(paths)));
    Optional<Integer> parallelism = declared.parallelism();
    parallelism.ifPresent(sink::parallelism);
    return new DataStreamSinkProvider() {
      @Override
      public DataStreamSink<?> consumeDataStream(
          ProviderContext planner, DataStream<RowData> rows) {
        List<Transformation<?>> program = rows.getExecutionEnvironment().getTransformations();
        int before = program.size();
        DataStreamSink<?> end =
            describeStatement(sink.uids(planner::generateUid), rows).attachTo(rows);
        // Left there, the operators would run again with the user's next env.execute().
        program.subList(before, program.size()).clear();
        return end;
      }

      @Override
      public Optional<Integer> getParallelism() {
        return parallelism;
      }
    };
  }

  /** A job that is planned without the table is checked against it before its first write. */
  private ChangeSupport loadChangeSupport() {
    JobOptions options = JobOptions.ofSink(declared.options());
    SinkInput input =
        SinkColumns.check(declared.rowType(), null, declared.primaryKey(), SinkStatement.NONE);
    try (SinkInspector inspector = Engines.createSinkInspector(options)) {
      return inspector.getChangeSupport(input);
    } catch (TieringException e) {
      LOG.warn(
          "The query is planned as upserts, because its target cannot be read here. {}",
          e.getMessage());
      return ChangeSupport.DEFAULT;
    }
  }

  private void checkTargetIsNew() {
    if (createsTable && !overwrite && declared.given(Options.SAVE_MODE).isEmpty()) {
      try (SinkInspector inspector =
          Engines.createSinkInspector(JobOptions.ofSink(declared.options()))) {
        if (inspector.targetExists()) {
          throw refusal(
              "The lake table exists, and creating or replacing its declaration does not remove its rows. Set 'save-mode' to overwrite to replace them, or to append to add to them.");
        }
      }
    }
  }

  private FlussTieringSink describeStatement(FlussTieringSink sink, DataStream<RowData> rows) {
    boolean isMaterialized = isMaterialized(rows.getTransformation());
    if (isMaterialized && changeSupport != null && changeSupport.retractionError() != null) {
      throw refusal("The query retracts rows. " + changeSupport.retractionError());
    }
    return sink.statement(
        changeSupport != null && !changeSupport.requiresBeforeImages(),
        isMaterialized,
        overwrite,
        staticPartition);
  }

  /**
   * Only the operator that sets record timestamps can lie between the materializer and the sink.
   */
  private static boolean isMaterialized(Transformation<?> input) {
    return Stream.concat(Stream.of(input), input.getInputs().stream())
        .anyMatch(step -> String.valueOf(step.getDescription()).contains("SinkMaterializer(pk="));
  }

  private Map<String, String> options() {
    Map<String, String> options = declared.options();
    SaveMode mode = JobOptions.ofSink(options).get(Options.SAVE_MODE);
    if (mode == SaveMode.OVERWRITE && !staticPartition.isEmpty()) {
      throw refusal(
          "'save-mode' = overwrite replaces all partitions, not one PARTITION. Use INSERT OVERWRITE without that option.");
    }
    if (overwrite && !mode.isOverwrite()) {
      if (mode != SaveMode.APPEND) {
        throw refusal("INSERT OVERWRITE goes against its 'save-mode'. Leave one out.");
      }
      options.keySet().removeIf(key -> Options.canonical(key).equals(Options.SAVE_MODE.key()));
      options.put(Options.SAVE_MODE.key(), SaveMode.OVERWRITE_PARTITIONS.toString());
    }
    return options;
  }

  private String[] carried(int[][] paths) {
    if (!declared.primaryKey().isEmpty() && Arrays.stream(paths).anyMatch(p -> p.length > 1)) {
      throw refusal("The sink updates whole columns, not fields within them. Name the column.");
    }
    List<String> columns = declared.rowType().getFieldNames();
    return Stream.concat(
            Arrays.stream(paths).map(path -> columns.get(path[0])),
            staticPartition.keySet().stream())
        .toArray(String[]::new);
  }

  private TieringException refusal(String message) {
    return TieringException.permanent(
        "Table %s: %s".formatted(declared.name().getObjectName(), message));
  }

  @Override
  public DynamicTableSink copy() {
    LakeTableSink copy = new LakeTableSink(declared, createsTable);
    copy.changeSupport = changeSupport;
    copy.overwrite = overwrite;
    copy.staticPartition = staticPartition;
    return copy;
  }

  @Override
  public String asSummaryString() {
    return SinkTableFactory.IDENTIFIER;
  }
}
