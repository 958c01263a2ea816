package io.flusstiering.engine.tiering;

import io.flusstiering.completion.Forecast;
import io.flusstiering.completion.TableSettings;
import io.flusstiering.engine.columns.ColumnMapping;
import io.flusstiering.engine.failure.Failures;
import io.flusstiering.engine.snapshot.Marks;
import io.flusstiering.engine.targets.Targets;
import io.flusstiering.fluss.FlussCatalog;
import io.flusstiering.fluss.FlussCatalog.Partition;
import io.flusstiering.fluss.FlussClient;
import io.flusstiering.fluss.KvSnapshots;
import io.flusstiering.fluss.LogOffsets;
import io.flusstiering.lake.LakeTable;
import io.flusstiering.lake.LakeTieringFactory;
import io.flusstiering.lake.TableUpkeep;
import io.flusstiering.options.CompletionSettings;
import io.flusstiering.options.JobOptions;
import io.flusstiering.options.Options;
import io.flusstiering.options.Startup;
import io.flusstiering.round.Bucket;
import io.flusstiering.round.Outlook;
import io.flusstiering.round.Plan;
import io.flusstiering.round.Round;
import io.flusstiering.round.Slice;
import io.flusstiering.round.SourceTable;
import io.flusstiering.round.WritePath;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import org.apache.flink.util.IterableUtils;
import org.apache.fluss.metadata.LogFormat;
import org.apache.fluss.metadata.TableInfo;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Works out what the lake lacks of a table, and makes a round of it. */
public final class Planner {
  /** Where the work on a bucket begins. */
  private record Start(long offset, @Nullable Long kvSnapshotId) {}

  /**
   * The log ends at which a table was last found whole. While they hold the lake is spared, until
   * the table is altered or a watermark or mark falls due.
   */
  private record Settled(Map<Bucket, Long> ends, long modifiedMillis, long untilMillis) {
    boolean holds(Map<Bucket, Long> endsNow, TableInfo info, long nowMillis) {
      return ends.equals(endsNow)
          && modifiedMillis == info.getModifiedTime()
          && nowMillis < untilMillis;
    }
  }

  private static final Logger LOG = LoggerFactory.getLogger(Planner.class);

  /**
   * An idle table's lineage is checked this often, well within the lakes' default snapshot
   * retention.
   */
  private static final Duration IDLE_CHECK_INTERVAL = Duration.ofMinutes(5);

  /** What a round may take beyond twice the freshness before an observation is outdated. */
  private static final Duration OBSERVATION_TOLERANCE = Duration.ofSeconds(30);

  private final JobOptions options;
  private final FlussClient fluss;
  private final Role role;
  private final Targets targets;
  private final FlussCatalog catalog;
  private final LogOffsets logs;
  private final KvSnapshots kvSnapshots;
  private final TableSettings settings;
  private final Map<SourceTable, Settled> settled = new ConcurrentHashMap<>();

  private final Map<SourceTable, DroppedPartitions.Observation> observations =
      new ConcurrentHashMap<>();

  public Planner(
      JobOptions options, FlussClient fluss, Role role, Targets targets, KvSnapshots kv) {
    this.options = options;
    this.fluss = fluss;
    this.role = role;
    this.targets = targets;
    catalog = new FlussCatalog(fluss);
    logs = new LogOffsets(fluss);
    kvSnapshots = kv;
    settings = new TableSettings(options, targets.factory());
  }

  public void keepOnly(Set<SourceTable> tables) {
    settled.keySet().retainAll(tables);
    observations.keySet().retainAll(tables);
  }

  public Plan plan(SourceTable table, int readers) throws IOException {
    TableInfo info = catalog.info(table);
    Duration freshness =
        options.find(Options.FRESHNESS).orElse(info.getTableConfig().getDataLakeFreshness());
    long asOf = System.currentTimeMillis();
    Map<Bucket, Partition> buckets = catalog.buckets(info);
    Map<Bucket, Long> ends = logs.latest(table, buckets.keySet());
    var observation =
        new DroppedPartitions.Observation(
            buckets, ends, asOf + freshness.multipliedBy(2).plus(OBSERVATION_TOLERANCE).toMillis());
    Settled known = settled.get(table);
    if (known != null && known.holds(ends, info, asOf)) {
      observations.put(table, observation);
      return Plan.idle(freshness);
    }
    // Asked for after the ends, the schema covers every batch before them.
    info = catalog.info(table);
    Optional<Role.Standing> found = role.standing(info);
    if (found.isEmpty()) {
      return Plan.idle(freshness);
    }
    Role.Standing standing = found.get();
    Map<Bucket, Long> tiered = Objects.requireNonNullElse(standing.offsets(), Map.of());
    if (!buckets.keySet().containsAll(tiered.keySet()) && !catalog.buckets(info).equals(buckets)) {
      // Another job may have tiered a partition that is newer than the listing.
      return plan(table, readers);
    }
    new DroppedPartitions(info, standing.lake())
        .record(
            buckets.keySet(),
            tiered,
            standing.recorded(),
            observations.getOrDefault(table, DroppedPartitions.Observation.NONE));
    observations.put(table, observation);
    ColumnMapping.of(ColumnMapping.selected(info.getRowType(), options), standing.lake().columns());
    CompletionSettings completion = settings.of(info, standing.lake());
    Map<Bucket, Start> starts = starts(info, buckets, ends, standing.offsets());
    if (starts.values().stream().anyMatch(start -> start.kvSnapshotId() != null)
        && catalog.info(table).getSchemaId() != info.getSchemaId()) {
      // A snapshot that was taken just now may hold the new column.
      return plan(table, readers);
    }
    return planRound(info, standing, completion, observation, starts, readers, freshness, asOf);
  }

  private Plan planRound(
      TableInfo info,
      Role.Standing standing,
      CompletionSettings completion,
      DroppedPartitions.Observation observation,
      Map<Bucket, Start> starts,
      int readers,
      Duration freshness,
      long asOf)
      throws IOException {
    SourceTable table = FlussCatalog.identify(info);
    Map<Bucket, Partition> buckets = observation.buckets();
    Map<Bucket, Long> ends = observation.ends();
    List<Slice> backlog = backlog(buckets, starts, ends);
    List<Slice> step =
        options.isExport() || role.getEffect() != Role.Effect.APPEND
            ? backlog
            : Slicer.limit(
                backlog,
                options.get(Options.ROUND_MAX_ROWS),
                PartitionRetention.findExpiring(info, buckets, Instant.ofEpochMilli(asOf)));
    List<Slice> slices = info.hasPrimaryKey() ? step : Slicer.spread(step, readers);
    Round round = round(info, standing, observation, starts, slices);
    Forecast forecast =
        new Forecast(
            info,
            standing.lake(),
            () -> Marks.newest(standing.lake(), role.getUser(info)),
            completion);
    boolean idle = backlog.isEmpty() && !standing.needsCommit();
    Outlook outlook =
        forecast.outlook(
            asOf, behind(backlog, round), !options.isExport() && ends.containsValue(0L), idle);
    if (idle && !(options.isExport() && forecast.owesMarksAtEnd())) {
      long next = forecast.nextRound(outlook);
      if (next > asOf) {
        recordAncestry(info, standing.lake());
        settled.put(
            table,
            new Settled(
                ends,
                info.getModifiedTime(),
                Math.min(next, asOf + IDLE_CHECK_INTERVAL.toMillis())));
        return Plan.idle(freshness);
      }
    }
    settled.remove(table);
    return new Plan(
        round.with(outlook, forecast.properties()),
        slices,
        info.hasPrimaryKey(),
        Slicer.offsets(step) < Slicer.offsets(backlog),
        freshness);
  }

  /**
   * Other writers' expiry would otherwise remove the snapshots that prove an idle table's lineage.
   */
  private void recordAncestry(TableInfo info, LakeTable lake) {
    String user = role.getUser(info);
    try {
      if (IterableUtils.toStream(lake.history())
          .takeWhile(snapshot -> !Marks.isBy(snapshot, user))
          .anyMatch(snapshot -> !Marks.isBy(snapshot, TableUpkeep.USER))) {
        lake.recordAncestry(user);
      }
    } catch (IOException | RuntimeException e) {
      LOG.info(
          "The lineage of {} will be recorded at the next check: {}",
          info.getTablePath(),
          new Failures(options).describe(e));
    }
  }

  private static Set<Bucket> behind(List<Slice> backlog, Round round) {
    return backlog.stream()
        .filter(slice -> slice.stop() > round.offsets().getOrDefault(slice.bucket(), 0L))
        .map(Slice::bucket)
        .collect(Collectors.toSet());
  }

  private static List<Slice> backlog(
      Map<Bucket, Partition> buckets, Map<Bucket, Start> starts, Map<Bucket, Long> ends) {
    List<Slice> backlog = new ArrayList<>();
    buckets.forEach(
        (bucket, partition) -> {
          Start start = starts.getOrDefault(bucket, new Start(0, null));
          long stop = Math.max(start.offset(), ends.getOrDefault(bucket, 0L));
          if (stop > start.offset() || start.kvSnapshotId() != null) {
            backlog.add(
                new Slice(
                    bucket,
                    partition.bucketCount(),
                    !partition.isHistorical(),
                    start.kvSnapshotId(),
                    start.offset(),
                    stop));
          }
        });
    return backlog;
  }

  /** A bucket that is left out starts at offset 0. */
  private Map<Bucket, Start> starts(
      TableInfo info,
      Map<Bucket, Partition> buckets,
      Map<Bucket, Long> ends,
      @Nullable Map<Bucket, Long> inLake)
      throws IOException {
    SourceTable table = FlussCatalog.identify(info);
    Map<Bucket, Long> offsets = new HashMap<>(inLake == null ? Map.of() : inLake);
    Map<Bucket, Partition> untiered = new LinkedHashMap<>(buckets);
    untiered.keySet().removeIf(b -> offsets.containsKey(b) || ends.getOrDefault(b, 0L) == 0);
    offsets.keySet().retainAll(buckets.keySet());
    Map<Bucket, Start> starts = new HashMap<>();
    Startup startup = inLake == null ? options.startup() : new Startup.Earliest();
    if (startup instanceof Startup.Latest) {
      offsets.putAll(ends);
    } else if (startup instanceof Startup.At at) {
      offsets.putAll(logs.at(table, untiered.keySet(), at.time()));
    } else if (info.hasPrimaryKey()) {
      untiered.values().removeIf(Partition::isHistorical);
      kvSnapshots
          .acquire(table, untiered)
          .forEach((bucket, kv) -> starts.put(bucket, new Start(kv.logOffset(), kv.id())));
    } else if (inLake == null || options.isService()) {
      // For a mirror that is under way, a log that has lost its start is a gap.
      offsets.putAll(logs.earliest(table, untiered.keySet()));
    }
    offsets.forEach((bucket, offset) -> starts.put(bucket, new Start(offset, null)));
    return starts;
  }

  private Round round(
      TableInfo info,
      Role.Standing standing,
      DroppedPartitions.Observation observation,
      Map<Bucket, Start> starts,
      List<Slice> slices)
      throws IOException {
    Map<Bucket, Long> offsets = new HashMap<>();
    starts.forEach(
        (bucket, start) -> {
          // The offset of a kv snapshot holds only once its rows are in the lake.
          if (start.kvSnapshotId() == null) {
            offsets.put(bucket, start.offset());
          }
        });
    slices.forEach(slice -> offsets.merge(slice.bucket(), slice.stop(), Math::max));
    offsets.values().removeIf(offset -> offset == 0);
    Map<String, String> properties = new HashMap<>(standing.properties());
    properties.put(Marks.SOURCE, Targets.source(info));
    LogContinuity continuity =
        new LogContinuity(
            fluss,
            FlussCatalog.identify(info),
            observation.buckets(),
            observation.ends(),
            standing.offsets(),
            standing.recorded());
    properties.put(Marks.CHECKSUMS, continuity.readChecksums(offsets));
    continuity.check();
    properties.put(Marks.PARTITIONS, DroppedPartitions.formatNames(observation.buckets(), offsets));
    properties.values().removeIf(String::isEmpty);
    return new Round(
        Round.newId(),
        FlussCatalog.identify(info),
        info.getSchemaId(),
        standing.target(),
        writePath(targets.factory(), info, standing.lake()),
        slices.size(),
        offsets,
        standing.flussSnapshot(),
        properties);
  }

  public static WritePath writePath(LakeTieringFactory factory, TableInfo info, LakeTable lake) {
    LogFormat format = info.getTableConfig().getLogFormat();
    if (format != LogFormat.ARROW) {
      return WritePath.rowsBecause("the log's format is " + format);
    }
    return Targets.takesBatches(factory, lake)
        ? WritePath.BATCHES
        : WritePath.rowsBecause(factory.format() + " takes no batches for this table");
  }
}
