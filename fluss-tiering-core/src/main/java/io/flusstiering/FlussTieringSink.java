package io.flusstiering;

import io.flusstiering.flink.sink.SinkColumns;
import io.flusstiering.flink.sink.SinkTopology;
import io.flusstiering.options.JobOptions;
import io.flusstiering.options.MergeOptions;
import io.flusstiering.options.Options;
import io.flusstiering.round.SinkStatement;
import io.flusstiering.round.TieringException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.apache.flink.annotation.Internal;
import org.apache.flink.annotation.PublicEvolving;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.DataStreamSink;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.DataType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.RowType;
import org.jspecify.annotations.Nullable;

/**
 * Writes a stream of rows to a lake table: one snapshot a checkpoint, or in a batch job one a run.
 * {@link #option} sets any option, and some have a method of their name.
 */
@PublicEvolving
public final class FlussTieringSink {
  private final RowType type;
  private final Map<String, String> options = new HashMap<>();
  private @Nullable List<String> columnList;
  private SinkStatement statement = SinkStatement.NONE;
  private @Nullable Integer parallelism;
  private Function<String, Optional<String>> uids = operator -> Optional.empty();

  private FlussTieringSink(RowType type) {
    this.type = type;
  }

  /** For rows of this type, such as {@code ROW(FIELD("id", BIGINT()))}. */
  public static FlussTieringSink forRows(DataType type) {
    return forRows(type.getLogicalType());
  }

  public static FlussTieringSink forRows(LogicalType type) {
    if (type instanceof RowType row) {
      return new FlussTieringSink(row);
    }
    throw TieringException.permanent(
        "The sink takes a ROW type, not %s.".formatted(type.asSummaryString()));
  }

  /** Names the lake, and gives its catalog's options without their prefix. */
  public FlussTieringSink lake(String format, Map<String, String> catalogOptions) {
    return options(JobOptions.naming(format, catalogOptions));
  }

  /** Writes to this table of the catalog. */
  public FlussTieringSink table(String database, String table) {
    return option(Options.TARGET_DATABASE.key(), database)
        .option(Options.TARGET_TABLE.key(), table);
  }

  /** Writes to the table in this directory, and to no catalog. */
  public FlussTieringSink path(String path) {
    return option(Options.PATH.key(), path);
  }

  /** Makes the rows changes of a keyed table. */
  public FlussTieringSink primaryKey(String... columns) {
    return option(MergeOptions.PRIMARY_KEY.key(), String.join(",", columns));
  }

  /**
   * One of {@code append}, {@code overwrite}, {@code overwrite-partitions}, {@code error-if-exists}
   * and {@code ignore}.
   */
  public FlussTieringSink saveMode(String mode) {
    return option(Options.SAVE_MODE.key(), mode);
  }

  /**
   * Writes only these of the rows' columns. In a keyed table the others keep their values, also
   * when a row is retracted.
   */
  public FlussTieringSink onlyColumns(String... columns) {
    columnList = List.of(columns);
    return this;
  }

  /** The number of writers. By default it is the parallelism of the rows. */
  public FlussTieringSink parallelism(int writers) {
    parallelism = writers;
    return this;
  }

  /** Lets a savepoint find the sink's state after the program has been changed. */
  public FlussTieringSink uid(String prefix) {
    return uids(operator -> Optional.of(prefix + "-" + operator));
  }

  /** For SQL, whose planner hands out the uids. */
  @Internal
  public FlussTieringSink uids(Function<String, Optional<String>> ofOperator) {
    uids = ofOperator;
    return this;
  }

  /** For SQL, whose planner has shaped the rows. */
  @Internal
  public FlussTieringSink statement(
      boolean omitsBeforeImages,
      boolean isMaterialized,
      boolean isOverwrite,
      Map<String, String> staticPartition) {
    statement = new SinkStatement(omitsBeforeImages, isMaterialized, isOverwrite, staticPartition);
    return this;
  }

  public FlussTieringSink option(String key, String value) {
    options.put(key, value);
    return this;
  }

  public FlussTieringSink options(Map<String, String> more) {
    options.putAll(more);
    return this;
  }

  /**
   * Checks the options and adds the operators. The program's runtime mode and checkpointing must be
   * set by now.
   */
  public DataStreamSink<?> attachTo(DataStream<RowData> rows) {
    JobOptions checked = JobOptions.ofSink(options);
    List<String> key = checked.findList(MergeOptions.PRIMARY_KEY).orElse(List.of());
    return new SinkTopology(
            checked, SinkColumns.check(type, columnList, key, statement), parallelism, uids)
        .attachTo(rows);
  }
}
