package io.flusstiering.engine.tiering;

import io.flusstiering.engine.columns.ColumnMapping;
import io.flusstiering.engine.snapshot.Marks;
import io.flusstiering.engine.targets.Lineage;
import io.flusstiering.engine.targets.Targets;
import io.flusstiering.fluss.FlussCatalog;
import io.flusstiering.fluss.FlussClient;
import io.flusstiering.fluss.LakeRegistry;
import io.flusstiering.fluss.Leases;
import io.flusstiering.lake.Ancestry;
import io.flusstiering.lake.LakeSnapshot;
import io.flusstiering.lake.LakeTable;
import io.flusstiering.lake.TableUpkeep;
import io.flusstiering.round.Bucket;
import io.flusstiering.round.Recovery;
import io.flusstiering.round.Round;
import io.flusstiering.round.SourceTable;
import io.flusstiering.round.Target;
import io.flusstiering.round.TieringException;
import io.flusstiering.round.Written;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.apache.flink.util.IterableUtils;
import org.apache.fluss.config.TableConfig;
import org.apache.fluss.exception.ApiException;
import org.apache.fluss.metadata.TableInfo;
import org.apache.fluss.metadata.TablePath;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Tiers the tables that the Fluss coordinator leases out, and reports each commit to it. */
public final class ServiceRole implements Role {
  private static final Logger LOG = LoggerFactory.getLogger(ServiceRole.class);

  /** The stock job's name, so that each job takes up where the other stopped. */
  public static final String USER = "__fluss_lake_tiering";

  private final FlussCatalog catalog;
  private final LakeRegistry registry;
  private final Leases leases;
  private final Targets targets;

  public ServiceRole(FlussClient fluss, Targets targets) {
    catalog = new FlussCatalog(fluss);
    registry = new LakeRegistry(fluss);
    leases = new Leases(fluss);
    this.targets = targets;
  }

  @Override
  public Set<SourceTable> tables() throws IOException {
    return leases.heartbeat();
  }

  /**
   * A killed job's leases last two minutes. Ending one early is safe if its holder's commits are
   * fenced, and a lease that is recorded in a snapshot of ours has such a holder.
   */
  @Override
  public void takeOver() throws IOException {
    for (TableInfo info : catalog.listTables()) {
      if (info.getTableConfig().isDataLakeEnabled()) {
        try {
          takeOver(info);
        } catch (IOException | RuntimeException e) {
          LOG.info("{} has to wait for its lease to lapse", info.getTablePath());
        }
      }
    }
  }

  private void takeOver(TableInfo info) throws IOException {
    SourceTable table = FlussCatalog.identify(info);
    if (leases.epoch(table).isEmpty()) {
      Optional<String> lease =
          Marks.newest(load(info), USER).map(mark -> mark.properties().get(Marks.LEASE));
      if (lease.isPresent()) {
        leases.revoke(table, Leases.Epoch.parse(lease.get()));
      }
    }
  }

  @Override
  public Optional<Standing> standing(TableInfo info) throws IOException {
    checkFormat(info);
    // Fluss is asked first. It never runs ahead of the lake, so neither will its answer.
    LakeRegistry.Entry known = askFluss(info);
    LakeTable lake = load(info);
    LakeSnapshot newest = Marks.newest(lake, USER).orElse(null);
    Long knownId = known == null ? null : known.snapshotId();
    SourceTable table = FlussCatalog.identify(info);
    if (Reconciliation.isLakeAhead(lake, newest, knownId, table, Targets.source(info))
        && newest != null) {
      LOG.info("Fluss has missed lake snapshot {} of {}, and is told now", newest.id(), table);
      known = adopt(table, lake, newest, knownId);
    }
    return Optional.of(describe(info, lake, known, newest));
  }

  @Override
  public Standing findUnverifiedStanding(TableInfo info) throws IOException {
    checkFormat(info);
    SourceTable table = FlussCatalog.identify(info);
    LakeRegistry.Entry known = null;
    try {
      known = registry.latest(table).orElse(null);
    } catch (ApiException e) {
      if (!isOffsetsFileMissing(e)) {
        throw e;
      }
    }
    LakeTable lake = load(info);
    LakeSnapshot newest = Marks.newest(lake, USER).orElse(null);
    // The rows of an unreported commit would be tiered twice.
    if (known != null
        && newest != null
        && Long.toString(known.snapshotId()).equals(newest.properties().get(Marks.FOLLOWS))
        && Targets.source(info).equals(newest.properties().get(Marks.SOURCE))
        && Lineage.findAncestry(lake, newest) == Ancestry.UNKNOWN) {
      known = adopt(table, lake, newest, known.snapshotId());
    }
    return describe(info, lake, known, newest);
  }

  private Standing describe(
      TableInfo info,
      LakeTable lake,
      LakeRegistry.@Nullable Entry known,
      @Nullable LakeSnapshot newest)
      throws IOException {
    ColumnMapping.checkSameKey(info.getPrimaryKeys(), info.getRowType(), lake);
    TablePath path = info.getLakeTablePath();
    Target target = Lineage.createTarget(path.getDatabaseName(), path.getTableName(), lake);
    Map<String, String> properties = new HashMap<>();
    leases
        .epoch(FlussCatalog.identify(info))
        .ifPresent(epoch -> properties.put(Marks.LEASE, epoch.toString()));
    if (known == null) {
      return new Standing(lake, target, null, Map.of(), null, false, properties);
    }
    long knownId = known.snapshotId();
    properties.put(Marks.FOLLOWS, Long.toString(knownId));
    Map<String, String> recorded =
        newest != null && newest.id() == knownId ? newest.properties() : Map.of();
    // A snapshot that has reused the id of its predecessor cannot be told from it in Fluss's
    // record.
    boolean reusesId = Long.toString(knownId).equals(recorded.get(Marks.FOLLOWS));
    return new Standing(
        lake,
        target,
        known.offsets(),
        recorded,
        knownId,
        reusesId || !isReadable(lake, knownId),
        properties);
  }

  private static boolean isOffsetsFileMissing(ApiException failure) {
    return String.valueOf(failure.getMessage()).contains(".offsets");
  }

  @Override
  public String getUser(TableInfo table) {
    return USER;
  }

  @Override
  public Map<String, String> recordOffsets(Round round) throws IOException {
    return Map.of(Marks.OFFSETS_FILE, registry.prepare(round.table(), round.offsets()));
  }

  @Override
  public void committed(Round round, List<Written> written, LakeTable lake, long snapshotId)
      throws IOException {
    // Fluss takes any report as the latest, so one that has been overtaken must stay unsent.
    Long known = registry.latest(round.table()).map(LakeRegistry.Entry::snapshotId).orElse(null);
    if (!Objects.equals(known, round.flussSnapshot())) {
      return;
    }
    Map<Bucket, Long> advanced = new HashMap<>();
    Map<Bucket, Long> timestamps = new HashMap<>();
    for (Written split : written) {
      Bucket bucket = split.split().slice().bucket();
      advanced.merge(bucket, split.split().slice().stop(), Math::max);
      if (split.maxTimestamp() >= 0) {
        timestamps.merge(bucket, split.maxTimestamp(), Math::max);
      }
    }
    LakeSnapshot snapshot = find(lake, snapshotId).orElseThrow();
    registry.register(round.table(), report(lake, snapshot, known), advanced, timestamps);
  }

  @Override
  public TableUpkeep.Policy switches(TableInfo table) {
    TableConfig config = table.getTableConfig();
    return new TableUpkeep.Policy(
        config.isDataLakeAutoCompaction(), config.isDataLakeAutoExpireSnapshot());
  }

  @Override
  public void release() throws IOException {
    leases.release();
  }

  private LakeRegistry.@Nullable Entry askFluss(TableInfo info) throws IOException {
    SourceTable table = FlussCatalog.identify(info);
    try {
      return registry.latest(table).orElse(null);
    } catch (ApiException unreadable) {
      // A very late report leaves Fluss pointing at an offsets file that it has deleted.
      LakeTable lake = load(info);
      LakeSnapshot newest =
          Marks.newest(lake, USER)
              .filter(mark -> Targets.source(info).equals(mark.properties().get(Marks.SOURCE)))
              .filter(mark -> isOffsetsFileMissing(unreadable))
              .orElseThrow(() -> unreadable);
      return adopt(table, lake, newest, null);
    }
  }

  private LakeRegistry.Entry adopt(
      SourceTable table, LakeTable lake, LakeSnapshot snapshot, @Nullable Long follows)
      throws IOException {
    registry.register(table, report(lake, snapshot, follows), Map.of(), Map.of());
    return registry
        .latest(table)
        .filter(entry -> entry.snapshotId() == snapshot.id())
        .orElseThrow(() -> TieringException.passing("Another job is tiering this table."));
  }

  private static LakeRegistry.Report report(
      LakeTable lake, LakeSnapshot snapshot, @Nullable Long follows) throws IOException {
    String file = snapshot.properties().get(Marks.OFFSETS_FILE);
    if (file == null || file.stripLeading().startsWith("{")) {
      throw TieringException.permanent(
          ("Lake snapshot %d was made by Fluss 0.8 and never reported. Let the stock job of that"
                  + " version tier the table once more.")
              .formatted(snapshot.id()));
    }
    return new LakeRegistry.Report(snapshot.id(), file, isReadable(lake, snapshot.id()), follows);
  }

  private static boolean isReadable(LakeTable lake, long snapshotId) throws IOException {
    Optional<LakeSnapshot> snapshot = find(lake, snapshotId);
    return snapshot.isPresent() && lake.showsAllRows(snapshot.get());
  }

  private static Optional<LakeSnapshot> find(LakeTable lake, long snapshotId) {
    return IterableUtils.toStream(lake.history()).filter(s -> s.id() == snapshotId).findFirst();
  }

  public void checkFormat(TableInfo info) {
    String format = info.getTableConfig().getDataLakeFormat().map(Object::toString).orElse("");
    if (!format.isEmpty() && !format.equals(targets.factory().format())) {
      throw TieringException.permanent(
          "Fluss keeps this table in %s. Set 'datalake.format' to that.".formatted(format));
    }
  }

  public LakeTable load(TableInfo info) throws IOException {
    TablePath path = info.getLakeTablePath();
    return targets
        .find(path.getDatabaseName(), path.getTableName())
        .orElseThrow(
            () ->
                TieringException.permanent(
                    ("The lake has no table %s. Restore it, or check that the 'datalake.%s.*'"
                            + " options are those of the Fluss cluster. If it is lost, switch"
                            + " 'table.datalake.enabled' off and on for Fluss to create it, and run '%s'.")
                        .formatted(
                            path,
                            targets.factory().format(),
                            Recovery.getCommand(FlussCatalog.identify(info)))));
  }
}
