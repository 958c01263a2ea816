package io.flusstiering.engine.targets;

import io.flusstiering.engine.failure.Failures;
import io.flusstiering.lake.Bucketing;
import io.flusstiering.lake.Lake;
import io.flusstiering.lake.LakeTable;
import io.flusstiering.lake.LakeTieringFactory;
import io.flusstiering.lake.LakeTieringFactory.Addressing;
import io.flusstiering.lake.TableAddress;
import io.flusstiering.lake.TableDefinition;
import io.flusstiering.merge.MergeProperties;
import io.flusstiering.merge.MergedTable;
import io.flusstiering.merge.Merging;
import io.flusstiering.options.JobOptions;
import io.flusstiering.options.Options;
import io.flusstiering.round.SinkStatement;
import io.flusstiering.round.Target;
import io.flusstiering.round.TieringException;
import io.flusstiering.upkeep.Upkeep;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import org.apache.flink.configuration.MemorySize;
import org.apache.fluss.metadata.TableInfo;
import org.apache.fluss.types.RowType;

/** The job's lake, and the tables in it that rounds write to. */
public final class Targets implements Closeable {
  private static final long MOST_MERGE_MEMORY = 256 << 20;

  /**
   * What is to be written to a target.
   *
   * @param key the source's own primary key, if it has one
   * @param partitionBy how a new table is partitioned unless an option says otherwise
   * @param keysByBucket whether the source's changes come as whole rows, each key's through one
   *     writer that has no other commit between its start and its own
   * @param ordersRecordsOf whether the records of each key, by these columns, come in order
   */
  public record Source(
      RowType columns,
      List<String> key,
      List<String> partitionBy,
      Bucketing bucketing,
      boolean keysByBucket,
      Predicate<List<String>> ordersRecordsOf,
      SinkStatement statement) {}

  public record Prepared(Target target, LakeTable table) {}

  private final JobOptions options;
  private final Path tempDirectory;
  private final Merging merging;
  private final LakeTieringFactory factory;
  private final Lake lake;

  public Targets(JobOptions options) throws IOException {
    this(options, Path.of(System.getProperty("java.io.tmpdir")));
  }

  public Targets(JobOptions options, Path tempDirectory) throws IOException {
    this.options = options;
    this.tempDirectory = tempDirectory;
    long memory =
        options
            .find(Options.READER_MEMORY)
            .map(MemorySize::getBytes)
            .orElse(Math.min(MOST_MERGE_MEMORY, Runtime.getRuntime().maxMemory() / 8));
    merging = new Merging(tempDirectory, memory);
    factory = LakeFactories.of(options.format());
    Addressing mirrored =
        options.find(Options.PATH).isPresent() ? Addressing.PATH : Addressing.CATALOG;
    lake =
        factory.open(
            options.lakeOptions(), options.isService() ? Addressing.EXISTING_CATALOG : mirrored);
  }

  public LakeTieringFactory factory() {
    return factory;
  }

  public Path tempDirectory() {
    return tempDirectory;
  }

  /** It shares this lake, which can then fit a round's files to a compaction that overtakes it. */
  public Upkeep newUpkeep() {
    return new Upkeep(options, this::find, new Failures(options)::describe, tempDirectory);
  }

  public Optional<LakeTable> find(String database, String name) throws IOException {
    TableAddress address = address(database, name);
    return lake.load(address).map(table -> mergedIfAsked(table, address));
  }

  /** Drafts or adapts a mirror's or a sink's target. Empty if it is to be left alone. */
  public Optional<Prepared> prepare(String database, String name, Source source)
      throws IOException {
    return new TargetSetup(options, this, database, name, source).prepare();
  }

  public static boolean takesBatches(LakeTieringFactory factory, LakeTable table) {
    return table instanceof MergedTable || factory.supportsRecordBatchWrite(table);
  }

  byte[] draft(String database, String name, TableDefinition definition) throws IOException {
    return lake.draft(address(database, name), definition);
  }

  /** The very table that the round was planned for, as it stands now. */
  public LakeTable open(Target target) throws IOException {
    if (target.draft() != null) {
      return mergedIfAsked(
          lake.openDraft(target.draft()), address(target.database(), target.name()));
    }
    Optional<LakeTable> table = find(target.database(), target.name());
    if (table.isEmpty() || !table.get().id().equals(target.tableId())) {
      throw TieringException.passing("The lake table has been dropped during the round.");
    }
    return table.get();
  }

  /** Fluss copies its table's properties to the lake table that it makes. */
  public static boolean isManagedByFluss(LakeTable lake) {
    return lake.options().keySet().stream().anyMatch(key -> key.startsWith("fluss.table."));
  }

  /** A table without a database is one by path. */
  public static TableAddress address(String database, String name) {
    return database.isEmpty()
        ? new TableAddress.AtPath(name)
        : new TableAddress.InCatalog(database, name);
  }

  /** Names a Fluss table among those of all clusters, whose ids alone may be equal. */
  public static String source(TableInfo table) {
    return table.getTableId() + "-" + table.getCreatedTime();
  }

  /** A bucket key is of no use to a table that lacks some of its columns. */
  public static Bucketing bucketing(TableInfo table, int bucketCount, RowType columns) {
    List<String> keys = table.getBucketKeys();
    return new Bucketing(
        columns.getFieldNames().containsAll(keys) ? keys : List.of(),
        bucketCount,
        table.getTableConfig().getDataLakeFormat().map(Object::toString).orElse(""));
  }

  private LakeTable mergedIfAsked(LakeTable table, TableAddress address) {
    MergeProperties properties = new MergeProperties(table.options());
    if (options.isService()) {
      properties.checkNoneFor(address);
    }
    return properties.isMerged()
        ? merging.of(table, address.toString(), () -> lake.load(address))
        : table;
  }

  @Override
  public void close() throws IOException {
    try (merging) {
      lake.close();
    }
  }
}
