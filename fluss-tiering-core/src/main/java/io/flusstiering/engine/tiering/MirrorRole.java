package io.flusstiering.engine.tiering;

import io.flusstiering.engine.columns.ColumnMapping;
import io.flusstiering.engine.snapshot.Marks;
import io.flusstiering.engine.targets.Lineage;
import io.flusstiering.engine.targets.Targets;
import io.flusstiering.fluss.FlussCatalog;
import io.flusstiering.lake.LakeSnapshot;
import io.flusstiering.lake.LakeTable;
import io.flusstiering.merge.MergedTable;
import io.flusstiering.options.JobOptions;
import io.flusstiering.options.Options;
import io.flusstiering.options.SaveMode;
import io.flusstiering.round.Bucket;
import io.flusstiering.round.Recovery;
import io.flusstiering.round.Round;
import io.flusstiering.round.SinkStatement;
import io.flusstiering.round.SourceTable;
import io.flusstiering.round.Target;
import io.flusstiering.round.TieringException;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.flink.util.IterableUtils;
import org.apache.fluss.metadata.TableInfo;
import org.apache.fluss.types.RowType;

/** Tiers the tables that the user chose into targets of its own, which alone hold its progress. */
public final class MirrorRole implements Role {
  private static final String USER_PREFIX = "fluss-tiering-mirror-";

  private final JobOptions options;
  private final FlussCatalog catalog;
  private final Targets targets;
  private final TableFinder finder;

  public MirrorRole(JobOptions options, FlussCatalog catalog, Targets targets) {
    this.options = options;
    this.targets = targets;
    this.catalog = catalog;
    finder = new TableFinder(catalog, options.tables(), options.isExport());
  }

  @Override
  public Set<SourceTable> tables() throws IOException {
    Set<SourceTable> tables = finder.find();
    if (options.isExport() && options.find(Options.TARGET_DATABASE).isPresent()) {
      checkNamesDiffer(tables);
    }
    return tables;
  }

  @Override
  public void endRound(SourceTable table) {
    finder.lookAgain(table);
  }

  @Override
  public Optional<Standing> standing(TableInfo info) throws IOException {
    Optional<Standing> standing = findStanding(info);
    if (standing.isPresent() && getEffect() == Effect.APPEND) {
      checkLineage(info, standing.get().lake());
    }
    return standing;
  }

  @Override
  public Standing findUnverifiedStanding(TableInfo info) throws IOException {
    return findStanding(info).orElseThrow();
  }

  @Override
  public Effect getEffect() {
    return switch (options.get(Options.SAVE_MODE)) {
      case OVERWRITE -> Effect.OVERWRITE;
      case OVERWRITE_PARTITIONS -> Effect.OVERWRITE_PARTITIONS;
      default -> Effect.APPEND;
    };
  }

  /**
   * Pauses the table unless {@code lake} descends from this mirror's last commit, or is new to it.
   */
  public void checkLineage(TableInfo info, LakeTable lake) throws IOException {
    SourceTable source = FlussCatalog.identify(info);
    Optional<LakeSnapshot> newest = Marks.newest(lake, user(info));
    if (newest.isPresent()) {
      Lineage.checkAncestry(lake, newest.get(), source);
    } else if (info.hasPrimaryKey()) {
      for (LakeSnapshot commit : lake.listLastCommits()) {
        if (isOfPredecessor(commit, info)) {
          throw Recovery.pause(
              source,
              "The lake table holds the rows of an earlier Fluss table of this name, whose keys no change would ever delete.");
        }
      }
    }
  }

  private boolean isOfPredecessor(LakeSnapshot commit, TableInfo info) throws IOException {
    if (!commit.user().startsWith(USER_PREFIX)) {
      return false;
    }
    String[] idAndCreationTime = commit.user().substring(USER_PREFIX.length()).split("-", 2);
    long id = Long.parseLong(idAndCreationTime[0]);
    if (id >= info.getTableId() || Long.parseLong(idAndCreationTime[1]) > info.getCreatedTime()) {
      return false;
    }
    String name = commit.properties().get(Marks.SOURCE_NAME);
    // Format version 1 has no name, so any source that no longer exists may be the predecessor.
    return name == null
        ? catalog.listTables().stream().noneMatch(table -> table.getTableId() == id)
        : name.equals(info.getTablePath().toString());
  }

  private Optional<Standing> findStanding(TableInfo info) throws IOException {
    Map<String, String> properties = Map.of(Marks.SOURCE_NAME, info.getTablePath().toString());
    SourceTable source = FlussCatalog.identify(info);
    String database = database(options, source);
    String name = name(options, source);
    RowType columns = ColumnMapping.selected(info.getRowType(), options);
    checkKeyIsSelected(info, columns);
    Optional<Targets.Prepared> prepared = targets.prepare(database, name, describe(info, columns));
    if (prepared.isEmpty()) {
      return Optional.empty();
    }
    LakeTable lake = prepared.get().table();
    Target target = prepared.get().target();
    if (target.draft() != null) {
      return Optional.of(new Standing(lake, target, null, Map.of(), null, true, properties));
    }
    SaveMode mode = options.get(Options.SAVE_MODE);
    Optional<LakeSnapshot> newest =
        mode.isOverwrite() ? Optional.empty() : Marks.newest(lake, user(info));
    Map<Bucket, Long> offsets =
        newest
            .map(mark -> Bucket.parse(mark.properties().getOrDefault(Marks.OFFSETS, "")))
            .orElse(null);
    boolean needsCommit = newest.isEmpty() || hidesRows(lake);
    return Optional.of(
        new Standing(
            lake,
            target,
            offsets,
            newest.map(LakeSnapshot::properties).orElse(Map.of()),
            null,
            needsCommit,
            properties));
  }

  @Override
  public String getUser(TableInfo table) {
    return user(table);
  }

  @Override
  public Map<String, String> recordOffsets(Round round) {
    return Map.of(Marks.OFFSETS, Bucket.format(round.offsets()));
  }

  /** Unmerged rows would wipe the columns of a writer that has joined during the round. */
  @Override
  public void checkTarget(TableInfo source, Target target, List<byte[]> results)
      throws IOException {
    if (!source.hasPrimaryKey() || MergedTable.areStaged(results)) {
      return;
    }
    LakeTable now = targets.find(target.database(), target.name()).orElse(null);
    RowType columns = ColumnMapping.selected(source.getRowType(), options);
    if (now instanceof MergedTable
        || (now != null && ColumnMapping.lacksSome(columns, now.columns()))) {
      throw MergedTable.notStaged();
    }
  }

  /** The database of a source's target, which is empty for a table by path. */
  public static String database(JobOptions options, SourceTable source) {
    return options.find(Options.PATH).isPresent()
        ? ""
        : options.find(Options.TARGET_DATABASE).orElse(source.database());
  }

  public static String name(JobOptions options, SourceTable source) {
    return options
        .find(Options.PATH)
        .or(() -> options.find(Options.TARGET_TABLE))
        .orElse(source.name());
  }

  public static String user(TableInfo source) {
    return USER_PREFIX + Targets.source(source);
  }

  private static Targets.Source describe(TableInfo info, RowType columns) {
    return new Targets.Source(
        columns,
        info.getPrimaryKeys(),
        info.getPartitionKeys().stream().filter(columns.getFieldNames()::contains).toList(),
        Targets.bucketing(info, info.getNumBuckets(), columns),
        info.hasPrimaryKey(),
        key -> info.hasPrimaryKey() || keepsInOneBucket(info, key),
        SinkStatement.NONE);
  }

  /** Fluss orders the records of a bucket, but not those of different buckets. */
  private static boolean keepsInOneBucket(TableInfo info, List<String> key) {
    boolean oneInPartition =
        info.getNumBuckets() == 1
            || (info.hasBucketKey() && ColumnMapping.includes(key, info.getBucketKeys()));
    return oneInPartition && ColumnMapping.includes(key, info.getPartitionKeys());
  }

  private static boolean hidesRows(LakeTable lake) throws IOException {
    Optional<LakeSnapshot> head = IterableUtils.toStream(lake.history()).findFirst();
    return head.isPresent() && !lake.showsAllRows(head.get());
  }

  /** The second commit to a shared target would be refused, with the first already in. */
  private static void checkNamesDiffer(Set<SourceTable> tables) {
    Map<String, SourceTable> byName = new HashMap<>();
    for (SourceTable table : tables) {
      SourceTable other = byName.put(table.name(), table);
      if (other != null) {
        throw TieringException.permanent(
            "Option 'target.database' sends %s and %s to one table. Export them one by one."
                .formatted(other, table));
      }
    }
  }

  private static void checkKeyIsSelected(TableInfo info, RowType columns) {
    if (!columns.getFieldNames().containsAll(info.getPrimaryKeys())) {
      throw TieringException.permanent(
          "Option 'columns' must include the primary key %s.".formatted(info.getPrimaryKeys()));
    }
  }
}
